package rule

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/policy/strictyaml"
)

// manyRules are all for one program, which is the worst case for an index by program.
func manyRules(n int) string {
	var config strings.Builder
	config.WriteString("workspace: work\ndefaults: {capability: c, consequence: reversible, options: [-v], args: {file: {path: true}}}\nrules:\n")
	for i := range n {
		fmt.Fprintf(&config, "  - {name: r%d, command: 'tool run task%[1]d {file}...'}\n", i)
	}
	return config.String()
}

func benchmarkMatch(b *testing.B, name string, w *world, set *Set, argv []string, want string) {
	b.Run(name, func(b *testing.B) {
		if got, why := w.outcome(set, argv); got != want {
			b.Fatalf("got %s: %s", got, why)
		}
		for b.Loop() {
			set.Match(argv, w.work, nil)
		}
	})
}

func BenchmarkMatchByRules(b *testing.B) {
	w := newWorld(b)
	for _, n := range []int{10, 10_000} {
		set := w.load(manyRules(n))
		benchmarkMatch(b, fmt.Sprint("admitted/", n), w, set, w.argv("tool run task7 -v src/app.go"), "reversible")
		benchmarkMatch(b, fmt.Sprint("refused/", n), w, set, w.argv("tool run task7 -x src/app.go"), "miss")
	}
}

func BenchmarkMatchByArguments(b *testing.B) {
	w := newWorld(b)
	set := w.loadPacks("")
	for _, n := range []int{100, 1000, 10_000} {
		names := make([]string, n)
		for i := range names {
			names[i] = fmt.Sprint("file", i)
		}
		benchmarkMatch(b, fmt.Sprint("cp/", n), w, set, slices.Concat([]string{"cp"}, names, []string{"docs"}), "reversible")
		benchmarkMatch(b, fmt.Sprint("push/", n), w, set, slices.Concat([]string{"git", "push"}, names, []string{"+x"}), "irreversible")
	}
}

func BenchmarkMatchEveryday(b *testing.B) {
	w := newWorld(b)
	set := w.loadPacks("")
	for _, line := range []string{"git status -sb", "grep -rn TODO src", "sed -n 1,120p src/app.go"} {
		benchmarkMatch(b, line, w, set, w.argv(line), "reversible")
	}
	benchmarkMatch(b, "refused", w, set, w.argv("git log --output=x"), "miss")
}

func BenchmarkLoad(b *testing.B) {
	w := newWorld(b)
	files := everywhere{w.files, w.bin + "/tool"}
	for _, c := range [][2]string{{"git+files", "workspace: work\ninclude: [git, files]"}, {"all packs", allPacks}, {"10000 rules", manyRules(10_000)}} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				var doc Document
				if err := strictyaml.Decode("guard.yaml", []byte(c[1]), &doc); err != nil {
					b.Fatal(err)
				}
				if _, err := Load(doc, Options{Dir: w.root, WorkDir: w.work, Files: files}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
