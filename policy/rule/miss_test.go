package rule

import (
	"strings"
	"testing"
)

func TestARefusalNamesTheRuleTheArgumentAndWhatIsAccepted(t *testing.T) {
	w := newWorld(t)
	set := w.load(`workspace: work
allowlist: [tool --version]
defaults: {capability: c, consequence: reversible}
rules:
  - {name: build, command: tool build}
  - name: deploy
    command: tool deploy {service} {files}...
    options: [--dry-run, "--replicas {count}"]
    required: [--replicas]
    args: {service: {one_of: [web, api]}, files: {path: true}, count: {range: [1, 20]}}`)
	for line, parts := range map[string][]string{
		"tool deploy db --replicas 1":       {"rule is deploy", "db is not accepted as {service}", "one of web, api"},
		"tool deploy web --replicas 50":     {"50 is not accepted as {count}", "from 1 to 20"},
		"tool deploy web --repl 3":          {"--repl is not admitted", "never abbreviated: did you mean --replicas?"},
		"tool deploy web --force":           {"--force is not admitted", "it takes --dry-run, --replicas {count}"},
		"tool deploy web --replicas":        {"lacks its value"},
		"tool deploy web":                   {"--replicas {count} is required"},
		"tool deploy --replicas 1":          {"{service} (one of web, api) is missing"},
		"tool deploy web ../x --replicas 1": {"../x is not accepted as {files}", "give a path beneath $ROOT/work"},
		"tool build now":                    {"rule is build", "now is one argument too many"},
		"tool --version x":                  {"allowlist entry is `tool --version`", "x is one argument too many"},
		"tool test":                         {"admitted with --version, build, deploy"},
		"make":                              {"no rule names make", "the programs admitted are tool"},
		"bash -c 'tool build'":              {"there is no shell"},
	} {
		w.refusal(set, line, parts...)
	}
}

func TestAPacksRefusalPointsAtTheRealFault(t *testing.T) {
	w := newWorld(t)
	set := w.loadPacks("")
	for line, parts := range map[string][]string{
		"git -c core.editor=./x commit":   {"git-commit", "core.editor=./x is not accepted", "color.ui=false"},
		"git --git-dir=x status":          {"git-status", "--git-dir is not admitted"},
		"git diff --output=x":             {"git-diff", "--output is not admitted", "--stat"},
		"git log -S --verbose":            {"attach it to -S"},
		"git rebase -i HEAD~2":            {"--autosquash is required"},
		"git push --forc":                 {"did you mean --force?"},
		"git filter-branch":               {"filter-branch", "is admitted with", "commit", "status"},
		"git comit -m x":                  {"no rule admits git comit", "the nearest rule is git-commit"},
		"git sparse-checkout list":        {"no rule admits git sparse-checkout; git is admitted with"},
		"git config core.pager less":      {"`git config [options] {harmless_key} {setting_value}`"},
		"grep -e NAME /etc/os-release":    {"/etc/os-release is not accepted", "outside the workspace"},
		"cp README.md /tmp":               {"/tmp is not accepted", "outside the workspace"},
		"find . -exec rm {} +":            {"-exec is not admitted"},
		"sed '1e id' README.md":           {"'1e id' is not accepted as {script}", "the commands p, d, q"},
		"kubectl exec web -- sh":          {"is admitted with", "logs"},
		"systemctl restart nginx -H host": {"systemd-control", "-H is not admitted"},
	} {
		w.refusal(set, line, parts...)
	}
}

func TestARefusalIsBoundedAndSafeToPrint(t *testing.T) {
	w := newWorld(t)
	set := w.loadPacks("")
	hostile := "\x1b[2J\u202e\n" + strings.Repeat("x", 1<<20)
	for _, argv := range [][]string{{hostile}, {"git", hostile}, {"git", "log", "--" + hostile}, {"cat", "/" + hostile}} {
		if _, miss := set.Match(argv, w.work, nil); miss == nil || len(miss.Detail) > 4096 || strings.ContainsAny(miss.Detail, "\x1b\u202e\n") {
			t.Errorf("got %.5000q", miss)
		}
	}
}
