package rule

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestAMistakeNamesFileLineAndKey(t *testing.T) {
	w := newWorld(t)
	for keys, want := range map[string]string{
		`command: tool, optoins: []`:                                    "rules[0].optoins: unknown key; did you mean options?",
		`command: missing`:                                              "rules[0].command: missing is not on the guard's PATH",
		`command: "tool {x}"`:                                           "rules[0].command: {x} has no type",
		`command: "{x} a", args: {x: {text: true}}`:                     "the program must be a fixed word",
		`command: tool a ...`:                                           "belongs to allowlist entries",
		`command: "tool --x={x}", args: {x: {text: true}}`:              "a placeholder is a whole argument",
		`command: "tool {x}...", args: {x: {text: true}}`:               "would admit any use of tool",
		`command: "tool -- {x}...", args: {x: {text: true}}`:            "would admit any use of tool",
		`command: "tool {x}", args: {x: {}}`:                            "rules[0].args.x: give exactly one of",
		`command: "tool {x}", args: {x: {text: true, path: true}}`:      "give exactly one of",
		`command: "tool {x}", args: {x: {pattern: "a)|(b"}}`:            "rules[0].args.x: pattern is not in RE2 syntax",
		`command: "tool {x}", args: {x: {range: [2, 1]}}`:               "a range is [least, greatest]",
		`command: tool, options: [verbose]`:                             "rules[0].options[0]: verbose is not an option",
		`command: tool, options: [-a|--all, -a|--any]`:                  "rules[0].options[1]: -a is already declared",
		`command: tool, option_sets: [x]`:                               "no option set named x",
		`command: tool, global_options: [-a]`:                           "this command has none",
		`command: tool, parsing: posix`:                                 "rules[0].parsing: use getopt",
		`command: tool, consequence: bad`:                               "rules[0].consequence: bad is not a consequence",
		`command: tool, approvals: 2`:                                   "rules[0].approvals: a reversible command is never held",
		`command: tool, consequence: recoverable, approvals: 2`:         "make it irreversible",
		`command: tool, timeout: 0s`:                                    "rules[0].timeout: must be more than zero",
		`command: tool, timeout: 30`:                                    "rules[0].timeout: expected a duration",
		`command: tool, workspace: nowhere`:                             "rules[0].workspace: ",
		`command: tool, env: {A-B: c}`:                                  "A-B cannot be set",
		`command: tool, sandbox: off`:                                   "rules[0].sandbox: use open, none",
		`command: tool, sandbox: {network: ["https://example.com"]}`:    "rules[0].sandbox.network[0]: ",
		`command: tool, sandbox: {exec: [missing]}`:                     "rules[0].sandbox.exec[0]: ",
		`command: tool, sandbox: {read: [~/x]}`:                         "~ is not expanded",
		`command: tool, lease: [{secret: s}]`:                           "rules[0].lease[0]: a lease needs secret, and one of",
		`command: tool, sandbox: none, lease: [{secret: s, env: S}]`:    "no secret is safe",
		`command: tool, env: {S: x}, lease: [{secret: s, env: S}]`:      "sets S twice",
		`command: tool, examples: {allow: [tool x]}`:                    "rules[0].examples.allow[0]: this example should be allowed",
		`command: tool, examples: {hold: [tool]}`:                       "should be held, but it is allowed",
		`command: tool, examples: {refuse: [tool]}`:                     "should be refused, but it is allowed",
		`command: tool, examples: {hold: [other]}`:                      "the program of rule r is tool",
		`command: tool}` + "\n  - {name: r, command: tool, stdin: true": "the name r is taken by guard.yaml:4",
	} {
		_, err := w.tryLoad(oneRule(keys))
		wantError(t, err, "guard.yaml:4: ", want)
	}
	for config, want := range map[string]string{
		"rules: [{name: r, command: tool, capability: c}]":           "needs a consequence",
		"rules: [{name: r, command: tool, consequence: reversible}]": "needs a capability",
		"include: [gti]":            "include[0]: there is no pack named gti (did you mean git?)",
		"include: [./missing.yaml]": "include[0]: cannot read",
		"include: [git]":            "include[0]: {file} of rule",
		"{workspace: work, include: [git], override: {git-psuh: {stdin: true}}}":  "did you mean git-push?",
		"{workspace: work, include: [git], disable: [kubectl-*]}":                 "disable[0]: no included rule or floor",
		"{allowlist: [tool], floors: [{match: tool}]}":                            "floors[0]: a floor needs match and at_least",
		"{allowlist: [tool], floors: [{match: tool a | b, at_least: forbidden}]}": "an alternative is empty",
	} {
		_, err := w.tryLoad(config)
		wantError(t, err, "guard.yaml:1: ", strings.Replace(want, "{file}", "{paths}", 1))
	}
}

func TestEmptyMeansNothing(t *testing.T) {
	w := newWorld(t)
	w.expect(w.rule(`command: "tool {x}", args: {x: {one_of: []}}`), "miss", "tool a", "tool ''")
	w.expect(w.rule(`command: "tool {x}", args: {x: {pattern: ""}}`), "miss", "tool a")
	set := w.rule("command: tool, options: [], sandbox: {exec: [], network: [], read: [], write: []}")
	w.expect(set, "miss", "tool -a")
	if diff := cmp.Diff(Sandbox{Kind: SandboxStrict, Exec: []string{}}, set.Rules()[0].Sandbox); diff != "" {
		t.Error(diff)
	}
}

func TestARuleCarriesHowItRuns(t *testing.T) {
	w := newWorld(t, "helper")
	r := w.load("env: {A: top, B: top}\n" + oneRule(`command: tool, env: {B: own}, timeout: 10m, stdin: true, run_as: deploy,
      sandbox: {read: [outside], exec: [helper], network: [Example.com:443], unix_sockets: true}`)).Rules()[0]
	want := Sandbox{Kind: SandboxStrict, Read: []string{w.root + "/outside"}, Exec: []string{w.bin + "/helper"}, Hosts: []string{"example.com:443"}, UnixSockets: true}
	if diff := cmp.Diff(want, r.Sandbox) + cmp.Diff(map[string]string{"A": "top", "B": "own"}, r.Env); diff != "" {
		t.Error(diff)
	}
	if r.Timeout != 10*time.Minute || !r.Stdin || r.RunAs != "deploy" || r.Workspace != w.work {
		t.Errorf("got %+v", r)
	}
}

func TestArbitraryCodeLeasesOnlyAsIrreversible(t *testing.T) {
	w := newWorld(t, "python3", "bash", "env")
	w.write("work/deploy.sh", "#!/bin/sh\n")
	for command, arbitrary := range map[string]bool{
		"python3 -c {x}": true, "bash -lc {x}": true, "env python3 -c {x}": true, "python3 {x}": true, "./deploy.sh": true,
		"python3 main.go": true, "tool -c {x}": false, "python3 $ROOT/outside/notes.txt {x}": false, "python3 -c pass": false,
	} {
		keys := `command: "` + command + `", args: {x: {text: true}}, lease: [{secret: s, env: S}]`
		if _, err := w.tryLoad(oneRule(keys)); (err != nil) != arbitrary {
			t.Errorf("%s: got %v", command, err)
		}
		if r := w.rule(keys + ", consequence: irreversible").Rules()[0]; r.ArbitraryCode != arbitrary {
			t.Errorf("%s: got %t", command, r.ArbitraryCode)
		}
	}
}

func TestTheDigestCoversWhatMattersAndNothingElse(t *testing.T) {
	w := newWorld(t)
	const base = `command: "tool {x}", options: [-a], args: {x: {one_of: [a]}}`
	digest := func(keys string) string { return w.rule(keys).Rules()[0].Digest }
	if digest(base) != digest(base+", description: d, examples: {allow: [tool a]}") {
		t.Error("a description changed the digest")
	}
	seen := map[string]string{}
	for _, keys := range []string{
		base, base + ", stdin: true", base + ", timeout: 1s", base + ", env: {A: b}", base + ", sandbox: open", base + ", run_as: x",
		base + ", sandbox: {network: true}", base + ", sandbox: {exec: []}", base + ", lease: [{secret: s, env: S}]", base + ", required: [-a]",
		base + ", parsing: whole_words", base + ", consequence: recoverable", base + ", workspace: outside",
		strings.Replace(base, "[a]", "[a, b]", 1), strings.Replace(base, "[-a]", "[-b]", 1), strings.Replace(base, "{x}", "{x}...", 1),
	} {
		if other, same := seen[digest(keys)]; same {
			t.Errorf("%s and %s have one digest", keys, other)
		}
		seen[digest(keys)] = keys
	}
}

func TestAFileLoadsTheSameHoweverItWasSaved(t *testing.T) {
	w := newWorld(t)
	const config = "allowlist:\n  - tool a\nrules:\n  - name: r\n    capability: c\n    consequence: reversible\n    command: |\n      tool\n      b\n"
	want := w.load(config).Digest()
	for _, saved := range []string{strings.ReplaceAll(config, "\n", "\r\n"), "\ufeff" + config, config + "\n\n  \n", "---\n" + config + "...\n"} {
		if w.load(saved).Digest() != want {
			t.Errorf("%q loads differently", saved)
		}
	}
}
