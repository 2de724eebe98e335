package rule

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/policy/quote"
)

func TestEntriesAreSplitByPOSIXQuoting(t *testing.T) {
	for line, want := range map[string][]string{
		"  a \t b\r\n":            {"a", "b"},
		`a 'b c' "d e" f\ g`:      {"a", "b c", "d e", "f g"},
		`a '' ""`:                 {"a", "", ""},
		`a b'c'"d"`:               {"a", "bcd"},
		`a # $HOME * ~ ; | b`:     {"a", "#", "$HOME", "*", "~", ";", "|", "b"},
		`a "\"\\\$\n" '\' "it's"`: {"a", `"\\$\n`, `\`, "it's"},
		"a\u00a0b é":              {"a\u00a0b", "é"},
	} {
		if got, err := split(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
}

func TestExactAndPrefixEntries(t *testing.T) {
	w := newWorld(t)
	set := w.load(`allowlist: [tool --version, tool run ..., "tool say 'a b'", tool ... x]`)
	w.expect(set, "reversible", "tool --version", "tool run", "tool run a -b /etc", "tool say 'a b'", "tool ... x")
	w.expect(set, "miss", "tool", "tool --version x", "tool running", "tool -v run", "tool say a b", "tool y x", "$ROOT/bin/tool --version")
	for _, argv := range [][]string{nil, {""}} {
		if _, miss := set.Match(argv, w.work, nil); miss == nil || miss.Reason != NotInAllowlist {
			t.Errorf("%q: got %+v", argv, miss)
		}
	}
	r := w.match(set, "tool run").Rule
	if !r.Bare || r.Capability != "" || r.Timeout != 30*time.Second || r.Stdin || r.Sandbox.Kind != SandboxOpen {
		t.Errorf("got %+v", r)
	}
}

func TestABadAllowlistStopsTheLoad(t *testing.T) {
	w := newWorld(t)
	for config, want := range map[string]string{
		"allowlist: []":          "the allowlist is empty",
		"allowlist:":             "the allowlist is empty",
		`allowlist: [tool, ""]`:  `guard.yaml:1: allowlist[1]: allowlist entry "": it is empty`,
		`allowlist: [" "]`:       "it is empty",
		`allowlist: ["tool 'a"]`: "unbalanced quotes",
		`allowlist: ['tool a\']`: "nothing to escape",
		"allowlist: [tool ...]":  "at least two fixed words",
		"allowlist: ['...']":     "at least two fixed words",
	} {
		_, err := w.tryLoad(config)
		wantError(t, err, want)
	}
}

func TestAPrefixThatAdmitsCodeIsAWarning(t *testing.T) {
	w := newWorld(t)
	for entry, want := range map[string]int{
		"tool -c ...": 1, "tool -e ...": 1, "tool x --eval ...": 1, "tool --command ...": 1, "tool -c": 0, "tool -c x ...": 0,
	} {
		set := w.load("allowlist: [" + entry + "]")
		if got := set.Warnings(); len(got) != want || set.Rules()[0].ArbitraryCode != (want == 1) {
			t.Errorf("%s: got %q", entry, got)
		}
	}
}

func TestAnEntryFindsItsProgramWhenItIsUsed(t *testing.T) {
	w := newWorld(t)
	set := w.load("allowlist: [later x]")
	before := w.match(set, "later x").Executable
	w.write("bin/later", "#!/bin/sh\n")
	if after := w.match(set, "later x").Executable; before != "" || after != w.bin+"/later" {
		t.Errorf("got %q, then %q", before, after)
	}
}

func TestAnEntryRefusesArgumentsMeantForAnotherDirectory(t *testing.T) {
	w := newWorld(t)
	set := w.load("allowlist: [tool run ...]")
	if m, _ := set.Match(w.argv("tool run"), w.work+"/src", nil); m == nil || m.Dir != w.work {
		t.Errorf("got %+v", m)
	}
	if _, miss := set.Match(w.argv("tool run app.go"), w.work+"/src", nil); miss == nil || miss.Reason != CwdNotAllowed {
		t.Errorf("got %+v", miss)
	}
}

func FuzzEntry(f *testing.F) {
	for _, seed := range []string{"a b ...", `a 'b c' "d\"" \e`, "a '", "''", "a ...", "a \x00", "é\n\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		e, err := parseEntry(line)
		if err != nil {
			return
		}
		if e.check(e.words) != nil || (e.check(append(slices.Clip(e.words), "x")) == nil) != e.prefix || e.prefix && len(e.words) < 2 {
			t.Fatalf("%q gave %+v", line, e)
		}
		quoted := make([]string, len(e.words))
		for i, word := range e.words {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		if again, err := split(strings.Join(quoted, " ")); err != nil || !slices.Equal(again, e.words) {
			t.Fatalf("%q gave %q, then %q, %v", line, e.words, again, err)
		}
		if name := e.String(); quote.Text(name) != name {
			t.Fatalf("the name %q is not safe to print", name)
		}
	})
}
