package rule

import (
	"slices"
	"testing"
	"time"
)

func TestAnIncludedFileHasItsOwnDirectoryAndPositions(t *testing.T) {
	w := newWorld(t)
	w.write("rules/deploy", "#!/bin/sh\n")
	w.write("rules/a.yaml", "include: [./b.yaml]\nrules: [{name: deploy, command: ./deploy, capability: c, consequence: reversible}]")
	w.write("rules/b.yaml", "include: [./a.yaml]\nallowlist: [tool b]")
	set := w.load("workspace: work\ninclude: [rules/a.yaml]")
	if m := w.match(set, "$ROOT/rules/deploy"); m.Dir != w.work {
		t.Errorf("got %+v", m)
	}
	w.expect(set, "reversible", "tool b")
	if got := set.Included(); !slices.Equal(got, []string{w.root + "/rules/a.yaml", w.root + "/rules/b.yaml"}) {
		t.Errorf("got %q", got)
	}
	w.write("rules/b.yaml", "\nsecrets: {}")
	_, err := w.tryLoad("include: [rules/a.yaml]")
	wantError(t, err, "rules/b.yaml:2: secrets: unknown key")
}

func TestPrecedenceAmongEquallyGraveRules(t *testing.T) {
	w := newWorld(t)
	const own = `allowlist: [cat go.mod, cat main.go]
rules:
  - {name: first, command: cat go.mod, capability: one, consequence: reversible}
  - {name: second, command: cat go.mod, capability: two, consequence: reversible}
  - {name: light, command: rm go.mod, capability: one, consequence: reversible}`
	set := w.loadPacks(own)
	for _, c := range []struct{ line, capability, want string }{
		{"cat go.mod", "one", "first"}, {"cat go.mod", "two", "second"}, {"cat main.go", "files.read", "cat"},
		{"cat main.go", "one", "cat main.go"}, {"rm go.mod", "one", "rm"},
	} {
		if m, _ := set.Match(w.argv(c.line), w.work, []string{c.capability}); m.Rule.Name != c.want {
			t.Errorf("%+v: got %s", c, m.Rule.Name)
		}
	}
}

func TestOverrideChangesIncludedRules(t *testing.T) {
	w := newWorld(t)
	set := w.loadPacks(`override:
  git-push: {timeout: 1m}
  git-push*: {timeout: 2m, sandbox: {network: [example.com]}}
  git-status: {options: [--extra], env: {A: b}}
  rm: {consequence: reversible}
  git-commit: {consequence: recoverable}`)
	push, forced := w.match(set, "git push origin").Rule, w.match(set, "git push -f").Rule
	if push.Timeout != time.Minute || forced.Timeout != 2*time.Minute || !slices.Equal(push.Sandbox.Hosts, []string{"example.com"}) {
		t.Errorf("got %+v and %+v", push, forced)
	}
	if env := w.match(set, "git status -s --extra").Rule.Env; env["A"] != "b" || env["GIT_PAGER"] != "cat" {
		t.Errorf("got %v", env)
	}
	w.expect(set, "reversible", "rm go.mod")
	w.expect(set, "recoverable", "rm -r docs", "git commit -m x")
}

func TestDisableDropsRulesByPatternAndFloorsOnlyByName(t *testing.T) {
	w := newWorld(t)
	const entry = "allowlist: [git push ...]\n"
	set := w.loadPacks(entry + "disable: [git-*, rm]")
	w.expect(set, "miss", "git status", "rm go.mod")
	w.expect(set, "irreversible", "git push -f")
	w.expect(w.loadPacks(entry+"disable: [git-*, git-floor-push-force]"), "reversible", "git push -f")
}

func TestAForbiddenRuleNeedsNoProgramAndBeatsOtherRules(t *testing.T) {
	w := newWorld(t)
	set := w.load(`allowlist: [tool a ...]
defaults: {capability: c, consequence: forbidden, args: {any: {text: true}}}
rules: [{name: gone, command: "missing {any}..."}, {name: never, command: "tool a b {any}..."}]`)
	w.expect(set, "forbidden", "missing x", "tool a b c")
	w.expect(set, "reversible", "tool a c")
}

func TestNothingInTheWorkspaceCanFailALoad(t *testing.T) {
	w := newWorld(t)
	w.link("work/input", "../outside")
	set := w.rule(pathRule + ", examples: {allow: [tool input]}")
	w.expect(set, "miss", "tool input")
}

func TestOwnRuleMayHaveTheNameOfAPacksRule(t *testing.T) {
	w := newWorld(t, "cat")
	set := w.load("workspace: " + w.work + "\ninclude: [files]\nrules: [{name: cat, capability: c, command: cat /etc/hostname, consequence: reversible}]")
	if own, packs := w.match(set, "cat /etc/hostname").Rule.Name, w.match(set, "cat notes").Rule.Name; own != "cat" || packs != "files.cat" {
		t.Errorf("the rules are %s and %s", own, packs)
	}
}
