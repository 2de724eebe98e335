package rule

import (
	"os"
	"strings"
	"testing"
)

// labelled is a command from testdata, with "allowed", "refused" or the consequence for which it is held.
type labelled struct{ line, label string }

func readLabelled(t testing.TB, names ...string) []labelled {
	t.Helper()
	var commands []labelled
	for _, name := range names {
		data, err := os.ReadFile("testdata/" + name + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		label := ""
		for line := range strings.Lines(string(data)) {
			switch line = strings.TrimSpace(line); {
			case line == "", line[0] == '#':
			case line[0] == '[':
				label = strings.Trim(line, "[]")
			default:
				commands = append(commands, labelled{line, label})
			}
		}
	}
	return commands
}

func labelOf(m *Match) string {
	if verdict(m) == held {
		return m.Consequence.String()
	}
	return verdict(m)
}

func TestAgentCommandsGetTheirLabels(t *testing.T) {
	w := newWorld(t)
	w.link("work/out", "../outside")
	set := w.loadPacks("")
	for _, c := range readLabelled(t, "git", "files", "services") {
		if m, _ := set.Match(w.argv(c.line), w.work, nil); labelOf(m) != c.label {
			got, why := w.outcome(set, w.argv(c.line))
			t.Errorf("%s: got %s (%s), want %s", c.line, got, why, c.label)
		}
	}
}

func TestAForcedPushIsIrreversibleByRulesAloneAndByFloorsAlone(t *testing.T) {
	w := newWorld(t)
	rules := w.loadPacks("disable: [git-floor-push-force, git-floor-push-delete]")
	floors := w.loadPacks("disable: [git-push*]\nallowlist: [git push ..., git -C ...]")
	w.expect(floors, "reversible", "git push -u origin main", "git push --follow-tags")
	w.expect(floors, "irreversible", "git push --forc", "git push --force-w", "git push --mi", "git push --del origin x", "git push -4f")
	for _, c := range readLabelled(t, "git") {
		if c.label == "irreversible" && strings.Contains(c.line, " push") {
			w.expect(rules, "irreversible", c.line)
			w.expect(floors, "irreversible", c.line)
		}
	}
}
