package rule

import (
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/genesisguard/genesisguard/policy/quote"
)

// TestMain fixes rapid's seed, which -rapid.seed still changes.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// use is an option as it is meant: a letter, a long name, and perhaps a value.
type use struct{ letter, long, value string }

// spell writes options and operands in some order, each option in one of its usual spellings.
func spell(t *rapid.T, uses []use, operands []string) []string {
	var args []string
	open := false // whether the last argument is a cluster that another letter may join
	for _, u := range rapid.Permutation(uses).Draw(t, "order") {
		for len(operands) > 0 && rapid.Bool().Draw(t, "operand first") {
			args, operands, open = append(args, operands[0]), operands[1:], false
		}
		short, joint := rapid.Bool().Draw(t, "short"), ""
		switch {
		case short && open && rapid.Bool().Draw(t, "cluster"):
			args[len(args)-1] += u.letter
		case short:
			args = append(args, "-"+u.letter)
		default:
			args, joint = append(args, "--"+u.long), "="
		}
		if open = short && u.value == ""; u.value != "" && rapid.Bool().Draw(t, "attach") {
			args[len(args)-1] += joint + u.value
		} else if u.value != "" {
			args = append(args, u.value)
		}
	}
	if rapid.Bool().Draw(t, "double dash") && len(operands) > 0 {
		args = append(args, "--")
	}
	return append(args, operands...)
}

func some[T any](t *rapid.T, items ...T) []T {
	return rapid.SliceOfN(rapid.SampledFrom(items), 0, 4).Draw(t, "some")
}

func TestSpellingsOfOptionsAgree(t *testing.T) {
	w := newWorld(t)
	set := w.rule(`command: "tool {files}...", options: [-a|--all, -b|--brief, "-n|--count {n}", "-m|--message {m}", "-f|--file {f}"],
      args: {files: {path: true}, f: {path: true}, n: {range: [1, 9]}, m: {text: true}}`)
	rapid.Check(t, func(t *rapid.T) {
		uses := some(t, use{"a", "all", ""}, use{"b", "brief", ""}, use{"z", "zero", ""}, use{"n", "count", "3"}, use{"n", "count", "30"},
			use{"m", "message", "-a b"}, use{"m", "message", "--"}, use{"f", "file", "go.mod"}, use{"f", "file", "../x"})
		operands := some(t, "main.go", "src", "new", "/etc")
		judge := func() *Match {
			m, _ := set.Match(append([]string{"tool"}, spell(t, uses, operands)...), w.work, nil)
			if m != nil {
				m.Rule, m.Paths = nil, nil
				for values := range maps.Values(m.Args) {
					slices.Sort(values)
				}
			}
			return m
		}
		if diff := cmp.Diff(judge(), judge()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestNoSpellingEscapesAFloor(t *testing.T) {
	w := newWorld(t)
	set := w.floor("tool push --force|-f --env|-e prod")
	rapid.Check(t, func(t *rapid.T) {
		force := use{"f", "force"[:rapid.IntRange(1, 5).Draw(t, "abbreviation")], ""}
		uses := append(some(t, use{"u", "up", ""}, use{"4", "ipv4", ""}, use{"m", "message", "x y"}), force, use{"e", "env", "prod"})
		operands := rapid.Permutation(append(some(t, "a", "b"), "push")).Draw(t, "operands")
		argv := append([]string{"tool", "do"}, spell(t, uses, operands)...)
		if got, why := w.outcome(set, argv); got != "irreversible" {
			t.Fatalf("%q: got %s (%s)", argv, got, why)
		}
	})
}

// Every held command of the tables gets its options moved, respelled and clustered, and others of its rule added.
func TestNoRespellingLowersAPacksConsequence(t *testing.T) {
	w := newWorld(t)
	set := w.loadPacks("")
	commands := slices.DeleteFunc(readLabelled(t, "git", "files", "services"), func(c labelled) bool { return c.label == allowed || c.label == refused })
	rapid.Check(t, func(t *rapid.T) {
		argv := w.argv(rapid.SampledFrom(commands).Draw(t, "command").line)
		before, _ := set.Match(argv, w.work, nil)
		again := respell(t, before.Rule.grammar, argv)
		if after, _ := set.Match(again, w.work, nil); after != nil && after.Consequence < before.Consequence {
			t.Fatalf("%q is %s, but %q is %s", argv, before.Consequence, again, after.Consequence)
		}
	})
}

func respell(t *rapid.T, g *grammar, argv []string) []string {
	var flags, rest []string
	for i, arg := range argv {
		if o := g.options.bySpelling[arg]; o != nil && len(o.values) == 0 && !slices.Contains(argv[:i], "--") {
			flags = append(flags, rapid.SampledFrom(o.spellings).Draw(t, "spelling"))
		} else {
			rest = append(rest, arg)
		}
	}
	for _, o := range g.options.list {
		if len(o.values) == 0 && rapid.IntRange(0, 5).Draw(t, "add") == 0 {
			flags = append(flags, o.spellings[0])
		}
	}
	for flags = rapid.Permutation(flags).Draw(t, "order"); len(flags) > 0; flags = flags[1:] {
		if len(flags) > 1 && len(flags[0]) == 2 && cluster(flags[1]) != "" && rapid.Bool().Draw(t, "cluster") {
			flags[1] += flags[0][1:]
			continue
		}
		// Anywhere but after an option, whose value it would become, or after --.
		at := rapid.IntRange(1, len(rest)).Draw(t, "position")
		for at > 1 && (isOption(rest[at-1]) || slices.Contains(rest[:at], "--")) {
			at--
		}
		rest = slices.Insert(rest, at, flags[0])
	}
	return rest
}

// checkVerdict holds for any argv whatever.
func checkVerdict(t *testing.T, w *world, set *Set, argv []string) {
	m, miss := set.Match(argv, w.work, nil)
	switch {
	case (m == nil) == (miss == nil):
		t.Fatalf("%q: got %+v and %+v", argv, m, miss)
	case miss != nil && (miss.Detail == "" || quote.Text(miss.Detail) != miss.Detail || strings.Contains(miss.Detail, "%!") && !strings.Contains(strings.Join(argv, ""), "%!")):
		t.Fatalf("%q: the refusal %q is not fit to print", argv, miss.Detail)
	case m != nil && (m.Consequence < m.Rule.Consequence || m.Consequence.held() != (m.Approvals > 0)):
		t.Fatalf("%q: got %+v", argv, m)
	}
	// The index must not hide a rule.
	q := set.newRequest(set.files, argv, w.work)
	for _, r := range set.rules {
		if r.Program != argv[0] || slices.ContainsFunc(argv, func(arg string) bool { return strings.Contains(arg, "\x00") }) {
			continue
		}
		if a, _ := q.try(r); a != nil && (m == nil || m.Consequence < a.consequence) {
			t.Fatalf("%q: rule %s admits it as %s, but got %+v", argv, r.Name, a.consequence, m)
		}
	}
}

func FuzzPacks(f *testing.F) {
	w := newWorld(f)
	set := w.loadPacks("")
	for _, c := range readLabelled(f, "git", "files", "services") {
		f.Add(strings.Join(w.argv(c.line), "\t"))
	}
	f.Fuzz(func(t *testing.T, line string) { checkVerdict(t, w, set, strings.Split(line, "\t")) })
}

func FuzzGrammar(f *testing.F) {
	w := newWorld(f)
	f.Add("tool run {p}... {t}?", "-o|--out {p}", "-{n}", "", "run\t-ox\ta\t--\t-b")
	f.Add("tool {e} -rf {p} -- {n}", "--color={e}?", "-C {d}", "options_first", "-C\tsrc\ta\t-fr\tx")
	f.Add("tool x", "-name {t} {t}", "", "whole_words", "x\t-name\ta\tb")
	types := map[string]ArgSpec{
		"p": {Path: true, IfExists: Irreversible}, "d": {Path: true, Chdir: true}, "t": {Text: true}, "n": {Range: []int64{0, 9}}, "e": {OneOf: []string{"a", "b"}},
	}
	f.Fuzz(func(t *testing.T, command, option, global, parsing, args string) {
		given := func(text string) (list []located[string]) {
			for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
				list = append(list, located[string]{Value: item})
			}
			return list
		}
		spec := Spec{
			Name: "r", Capability: "c", Consequence: Recoverable, Args: types, Command: located[string]{Value: command},
			Options: given(option), GlobalOptions: given(global), Parsing: located[string]{Value: parsing},
		}
		doc := Document{Workspace: located[string]{Value: w.work}, Rules: []Spec{spec}}
		if set, err := Load(doc, Options{Dir: w.root, WorkDir: w.work, Files: w.files}); err == nil {
			checkVerdict(t, w, set, strings.Split("tool\t"+args, "\t"))
		}
	})
}
