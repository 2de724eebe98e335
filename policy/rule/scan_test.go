package rule

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

const searchRule = `command: "tool find {pattern} {files}...",
  global_options: [--quiet, "-C {dir}"],
  options: [-l, -a, "-i|--ignore-case", "-A|--after {n}", "--include {glob}", "-name {glob}", "-{n}",
    "--color={when}?", "-U|--unified={n}", "--pair {glob} {n}", "-f {files}"],
  args: {pattern: {text: true}, glob: {text: true}, files: {path: true}, n: {range: [0, 99]},
    when: {one_of: [always, never]}, dir: {path: true, chdir: true}}`

func TestOptionsInEveryUsualSpelling(t *testing.T) {
	w := newWorld(t)
	w.expect(w.rule(searchRule), "reversible",
		"tool find x", "tool find -la x", "tool find x -a -l -a", "tool find -A3 x", "tool find -A 3 x", "tool find -liA3 x",
		"tool find -liA 3 x", "tool find -A=3 x", "tool find --after=3 x", "tool find --after 3 x", "tool find x --include=*.go",
		"tool find x --include=", "tool find -name -l x", "tool find -name=y x", "tool find -12 x", "tool find --color x",
		"tool find --color=never x", "tool find -U5 x", "tool find --unified=5 x", "tool find --pair a 1 x",
		"tool find -- -x", "tool find -l -- -x -y", "tool find x -- --", "tool --quiet -C src find x app.go", "tool find ''")
}

func TestOnlyDeclaredOptionsAreAdmitted(t *testing.T) {
	w := newWorld(t)
	w.expect(w.rule(searchRule), "miss",
		"tool find --ignore x", "tool find --aft 3 x", "tool find -lz x", "tool find -nam y x", "tool find -lname y x",
		"tool find --ignore-case=1 x", "tool find -l=1 x", "tool find x -A", "tool find -A100 x", "tool find -A 03 x",
		"tool find -A +3 x", "tool find -100 x", "tool find -1l x", "tool find -{} x", "tool find -U 5 x", "tool find --pair=a 1 x",
		"tool find --color=blue x", "tool find -x", "tool find -", "tool find x -", "tool find", "tool", "tool ---l find x",
		"tool -l find x", "tool find --quiet x", "tool -- find x", "tool find -l-a x", "tool find --l x")
}

func TestAValueIsJudgedAsTheProgramReadsIt(t *testing.T) {
	w := newWorld(t)
	set := w.rule(searchRule)
	w.expect(set, "reversible", "tool find --include /etc x", "tool find -f=main.go x", "tool find --color /etc")
	w.expect(set, "miss", "tool find x --color /etc", "tool find -f=/etc/passwd x", "tool find -f/etc/passwd x",
		"tool find --include -- -x", "tool -C=src find x")
}

func TestAMatchReportsValuesAndFlags(t *testing.T) {
	w := newWorld(t)
	m := w.match(w.rule(searchRule), "tool -C src find --ignore-case -la -7 --after=2 x app.go -l new.go")
	wantArgs := map[string][]string{"dir": {"src"}, "n": {"7", "2"}, "pattern": {"x"}, "files": {"app.go", "new.go"}}
	if diff := cmp.Diff(wantArgs, m.Args); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"-A", "-C", "-a", "-i", "-l", "-{n}"}, m.Flags); diff != "" {
		t.Error(diff)
	}
	if m.Dir != w.work || m.Executable != w.bin+"/tool" || m.Approvals != 0 {
		t.Errorf("got %+v", m)
	}
}

func TestRequiredOptions(t *testing.T) {
	w := newWorld(t)
	set := w.rule(`command: tool, options: [-a, -b, "-m|--message {m}"], required: [-a|-b, --message, "-n {m}"], args: {m: {text: true}}`)
	w.expect(set, "reversible", "tool -a -m x -n y", "tool -n y -bmx")
	w.expect(set, "miss", "tool -m x -n y", "tool -a -n y", "tool -a -m x", "tool -n -a -m x")
}

func TestAnOptionDeclaredWithAndWithoutAValue(t *testing.T) {
	w := newWorld(t)
	set := w.rule(`command: tool, options: [--color, "--color {when}"], args: {when: {text: true}}`)
	w.expect(set, "reversible", "tool --color", "tool --color=never")
	w.expect(set, "miss", "tool --color /etc/passwd")
}

func TestFixedOptionsKeepTheirPlaceAndTheirValue(t *testing.T) {
	w := newWorld(t)
	set := w.rule(`command: "tool -o {out} {url} --tag {url}", options: [-s], args: {out: {path: true}, url: {one_of: [u]}}`)
	w.expect(set, "reversible", "tool -o f u --tag u", "tool -o f -s u --tag u -s")
	w.expect(set, "miss", "tool -o -s f u --tag u", "tool -o f u --tag -s u", "tool f -o u --tag u", "tool -o --tag u --tag u")
}

func TestDoubleDash(t *testing.T) {
	w := newWorld(t)
	fixed := w.rule(`command: "tool undo -- {files}...", options: [-q], args: {files: {path: true}}`)
	w.expect(fixed, "reversible", "tool undo -- a", "tool undo -q -- -a")
	w.expect(fixed, "miss", "tool undo a", "tool undo a --")

	const walk = `command: "tool {dirs}...", args: {dirs: {path: true}}`
	w.expect(w.rule(walk), "reversible", "tool -- . -delete")
	w.expect(w.rule(walk+", parsing: whole_words"), "miss", "tool -- . -delete", "tool -- .")
	w.expect(w.rule(walk+", parsing: no_options"), "reversible", "tool --- -x --")
}

func TestEveryArgumentIsAccountedFor(t *testing.T) {
	w := newWorld(t)
	set := w.rule(`command: "tool copy {mode}? {from}... to {to}", args: {mode: {one_of: [fast]}, from: {pattern: "[a-z]+"}, to: {pattern: "[0-9]|x"}}`)
	w.expect(set, "reversible", "tool copy to 1", "tool copy fast a b to 1", "tool copy to to to x")
	w.expect(set, "miss", "tool copy a to 1 extra", "tool copy a to", "tool copy 'a b' to 1", "tool copy a to 1x", "tool copy a to '1\n'", "tool 'copy a' to 1")
	got := w.match(set, "tool copy fast fast to to 1").Args
	if diff := cmp.Diff(map[string][]string{"mode": {"fast"}, "from": {"fast", "to"}, "to": {"1"}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTextPassesUnchanged(t *testing.T) {
	w := newWorld(t)
	set := w.rule(`command: tool commit, options: ["-m {m}"], args: {m: {text: true}}`)
	const message = "- fix `Load` for $HOME; a|b\n\n$(date) \xff"
	if m, miss := set.Match([]string{"tool", "commit", "-m", message}, w.work, nil); miss != nil || m.Args["m"][0] != message {
		t.Fatalf("got %+v, %+v", m, miss)
	}
	if m, _ := set.Match([]string{"tool", "commit", "-m", "a\x00b"}, w.work, nil); m != nil {
		t.Error("a NUL byte was admitted")
	}
}
