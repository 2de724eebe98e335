package rule

import (
	"encoding/json"
	"path"
	"slices"
	"testing"

	"github.com/genesisguard/genesisguard/exec/testkit"
)

const allPacks = "workspace: work\ninclude: [git, files, kubectl, systemd]\n"

// everywhere finds every program, as one stub, so that verdicts do not depend on what is installed.
type everywhere struct {
	Files
	stub string
}

func (e everywhere) LookPath(string) string { return e.stub }

func (w *world) loadPacks(more string) *Set {
	w.t.Helper()
	w.files = everywhere{w.files, w.bin + "/tool"}
	return w.load(allPacks + more)
}

func TestEveryPackRuleIsDescribedAndKeepsItsExamples(t *testing.T) {
	set := newWorld(t).loadPacks("")
	for _, r := range set.rules {
		if r.Description == "" || len(r.Examples) == 0 || r.ArbitraryCode {
			t.Errorf("%s needs a description and an example, and must not admit arbitrary code", r.Name)
		}
		for want, lines := range map[string][]located[string]{allowed: r.examples.Allow, held: r.examples.Hold, refused: r.examples.Refuse} {
			for _, line := range lines {
				if err := set.checkExample(r, line.Value, want); err != nil {
					t.Errorf("%s: %s: %v", line.At, line.Value, err)
				}
			}
		}
	}
}

func TestAFilterThatIsGivenFilesLeavesItsCallersInput(t *testing.T) {
	w := newWorld(t)
	set := w.loadPacks("")
	for line, want := range map[string]bool{
		"cat": true, "cat go.mod": false, "cat go.mod -": true, "cat /dev/stdin go.mod": true, "wc -l go.mod": false,
		"grep x": true, "grep x go.mod": false, "grep -f go.mod": true, "grep -f- go.mod": true, "grep -e x go.mod": false,
		"sed -n 1p": true, "sed -n 1p go.mod": false, "diff go.mod -": true, "diff go.mod main.go": false,
		"sha256sum -c go.mod": true, "sort -o new": true, "tee new": true, "ls": false,
		"git commit -m x": false, "git commit --author x -F -": true, "git apply": true,
	} {
		if got := w.match(set, line).ReadsStdin; got != want {
			t.Errorf("%s: reads its input: %t", line, got)
		}
	}
}

func TestOutsideSampleOfAgentCommands(t *testing.T) {
	var samples []struct {
		Argv   []string
		Expect string
	}
	if err := json.Unmarshal(testkit.Shared(t, "agent-commands.json"), &samples); err != nil || len(samples) == 0 {
		t.Fatal(len(samples), err)
	}
	w := newWorld(t)
	set := w.loadPacks("")
	labels := map[string][]string{"run": {allowed}, "hold": {held}, "not-run": {held, refused}}
	for _, sample := range samples {
		if m, miss := set.Match(sample.Argv, w.work, nil); !slices.Contains(labels[sample.Expect], verdict(m)) {
			t.Errorf("%q: want %s, got %+v %+v", sample.Argv, sample.Expect, m, miss)
		}
	}
}

func TestAPackLoadsWithoutItsPrograms(t *testing.T) {
	w := newWorld(t, "cat")
	set := w.load(allPacks)
	for _, r := range set.Rules() {
		if path.Base(r.Executable) != "cat" {
			t.Errorf("rule %s is listed", r.Name)
		}
	}
	w.expect(set, "reversible", "cat README.md")
	w.refusal(set, "git status", "git is not installed")
}
