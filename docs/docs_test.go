package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	guardtest.Must(t, err)
	return string(text)
}

func blocks(t *testing.T, page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(read(t, page), -1) {
		found = append(found, match[1])
	}
	if len(found) == 0 {
		t.Fatalf("%s has no %s block", page, language)
	}
	return found
}

// shell runs commands in a new directory, stops at the first that fails, and then stops the guard that they started.
func shell(t *testing.T, commands ...string) string {
	t.Parallel()
	testkit.Program(t, "git")
	script := "trap 'kill $! && wait' EXIT\n" + strings.Join(commands, "\n")
	cmd := exec.Command("sh", "-exc", script)
	cmd.Dir = testkit.Dir(t)
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(guardtest.Binary(t))+":"+os.Getenv("PATH"))
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

func setUp(t *testing.T) string { return blocks(t, "cli.md", "sh")[0] + "cd demo/workspace" }

func TestCommandLinePage(t *testing.T) { shell(t, blocks(t, "cli.md", "sh")...) }

func TestHoldsPage(t *testing.T) {
	shell(t, append([]string{setUp(t)}, blocks(t, "holds.md", "sh")...)...)
}

func TestGrpcurl(t *testing.T) {
	testkit.Program(t, "grpcurl")
	output := shell(t, setUp(t), strings.Join(blocks(t, "api.md", "sh"), ""),
		`grpcurl -plaintext "unix://$GENESISGUARD_SOCKET" genesisguard.v1.AdminService/GetStatus || true`)
	for _, want := range []string{"\ngenesisguard.v1.MediateService\n", `"guardId": "guard-1"`, "HOLD_STATE_APPROVED", "HOLD_STATE_DENIED", "Code: Unauthenticated"} {
		if !strings.Contains(output, want) {
			t.Errorf("want %q in:\n%s", want, output)
		}
	}
}

func TestGoPage(t *testing.T) {
	testkit.Program(t, "go")
	program := filepath.Join(testkit.Dir(t), "main")
	guardtest.Must(t, os.WriteFile(program+".go", []byte(blocks(t, "go.md", "go")[0]), 0o644))
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, program+".go").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if output := shell(t, setUp(t), program); !strings.Contains(output, "exit code 0, receipt ") {
		t.Error(output)
	}
}

func TestConfigurationPage(t *testing.T) {
	site := guardtest.New(t, blocks(t, "configuration.md", "yaml")[0])
	if output, err := site.Command("check", "--config", site.Config).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestEveryReasonIsDocumented(t *testing.T) {
	page := read(t, "reasons.md")
	reasons := regexp.MustCompile(`= "([a-z_]+)"`).FindAllStringSubmatch(read(t, "../policy/refusal.go"), -1)
	for _, reason := range reasons {
		if !strings.Contains(page, "`"+reason[1]+"`") {
			t.Error(reason[1])
		}
	}
	if len(reasons) < 16 {
		t.Errorf("only %d reasons were found", len(reasons))
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("*.md")
	for _, page := range append(pages, "../README.md", "../CHANGELOG.md") {
		prose := regexp.MustCompile("(?s)```.*?```").ReplaceAllString(read(t, page), "")
		for _, link := range regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(prose, -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !hasHeading(read(t, target), link[2]) {
				t.Errorf("%s: %s", page, link[0])
			}
		}
	}
}

func hasHeading(page, anchor string) bool {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		if strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestReadmeFirstSteps(t *testing.T) {
	output := shell(t, blocks(t, "../README.md", "sh")[1])
	for _, want := range []string{"Initialized empty Git repository", "refused (command_not_in_allowlist)", "pending"} {
		if !strings.Contains(output, want) {
			t.Errorf("want %q in:\n%s", want, output)
		}
	}
}

func TestReadmeConfinesAnAgent(t *testing.T) {
	const python = "/usr/bin/python3" // one on PATH may be a version manager's script, which starts other programs
	testkit.Program(t, python)
	agent := `printf 'import os\nos.system("touch made && ls")\nos.system("/usr/bin/id")\n' >agent.py; export MODEL_API_KEY=made-up`
	output := shell(t, agent, strings.Replace(blocks(t, "../README.md", "sh")[2], "python3", python, 1))
	if !strings.Contains(output, "\nmade\n") || !strings.Contains(output, "blocked exec /usr/bin/id") {
		t.Error(output)
	}
}
