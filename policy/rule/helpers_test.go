package rule

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/policy/strictyaml"
)

// world is a directory with stub programs in bin, a workspace in work, and a file outside it.
type world struct {
	t               testing.TB
	root, bin, work string
	files           Files
}

func newWorld(t testing.TB, programs ...string) *world {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := &world{t: t, root: root, bin: root + "/bin", work: root + "/work", files: Disk(root + "/bin")}
	for _, name := range append(programs, "tool") {
		w.write("bin/"+name, "#!/bin/sh\n")
	}
	for _, name := range []string{"README.md", "go.mod", "main.go", "src/app.go", "src/util.go", "docs/guide.md"} {
		w.write("work/"+name, name+"\n")
	}
	w.write("outside/notes.txt", "notes\n")
	return w
}

func (w *world) write(name, content string) {
	w.t.Helper()
	name = filepath.Join(w.root, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		w.t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o755); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) link(name, target string) {
	w.t.Helper()
	if err := os.Symlink(w.expand(target), filepath.Join(w.root, name)); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) expand(text string) string { return strings.ReplaceAll(text, "$ROOT", w.root) }

func (w *world) tryLoad(config string) (*Set, error) {
	var doc Document
	if err := strictyaml.Decode("guard.yaml", []byte(w.expand(config)), &doc); err != nil {
		return nil, err
	}
	return Load(doc, Options{Dir: w.root, WorkDir: w.work, Files: w.files})
}

func (w *world) load(config string) *Set {
	w.t.Helper()
	set, err := w.tryLoad(config)
	if err != nil {
		w.t.Fatal(err)
	}
	return set
}

// rule loads one reversible rule from its keys in flow style.
func (w *world) rule(keys string) *Set {
	w.t.Helper()
	return w.load(oneRule(keys))
}

func oneRule(keys string) string {
	return "workspace: work\ndefaults: {capability: c, consequence: reversible}\nrules:\n  - {name: r, " + keys + "}\n"
}

func (w *world) argv(line string) []string {
	w.t.Helper()
	argv, err := split(w.expand(line))
	if err != nil {
		w.t.Fatalf("%s: %v", line, err)
	}
	return argv
}

func (w *world) match(set *Set, line string) *Match {
	w.t.Helper()
	m, miss := set.Match(w.argv(line), w.work, nil)
	if miss != nil {
		w.t.Fatalf("%s: refused: %s", line, miss.Detail)
	}
	return m
}

// outcome is the command's consequence, or "miss", and the reason for it.
func (w *world) outcome(set *Set, argv []string) (got, why string) {
	m, miss := set.Match(argv, w.work, nil)
	if miss != nil {
		return "miss", miss.Detail
	}
	return m.Consequence.String(), m.Rule.Name + " " + m.Floor
}

func (w *world) expect(set *Set, want string, lines ...string) {
	w.t.Helper()
	for _, line := range lines {
		if got, why := w.outcome(set, w.argv(line)); got != want {
			w.t.Errorf("%s: got %s (%s), want %s", line, got, why, want)
		}
	}
}

// refusal expects a miss whose detail holds each of the parts.
func (w *world) refusal(set *Set, line string, parts ...string) {
	w.t.Helper()
	got, why := w.outcome(set, w.argv(line))
	for _, part := range parts {
		if got != "miss" || !strings.Contains(why, w.expand(part)) {
			w.t.Errorf("%s: got %s (%s), want a refusal with %q", line, got, why, part)
		}
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Errorf("no error; want one with %q", parts)
		return
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
}
