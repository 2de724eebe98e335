package quote

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/genesisguard/genesisguard/exec/testkit"
)

var words = map[string]string{
	"src/app.go":     "src/app.go",
	"--name=a,b":     "--name=a,b",
	"":               "''",
	"a b":            "'a b'",
	"it's":           `'it'\''s'`,
	"$(id) `id` * ~": "'$(id) `id` * ~'",
	"naïve":          "'naïve'",
	"a\nb\t\r":       `$'a\nb\t\r'`,
	"\x1b[2J'\\":     `$'\x1b[2J\'\\'`,
	"\x01f":          `$'\x01f'`,
	"\xff\x7f":       `$'\xff\x7f'`,
	"a\u202eb":       `$'a\u202eb'`,      // reverses what follows
	"a\u200b\u00a0":  `$'a\u200b\u00a0'`, // spaces that are not the space
	"\u3164\u2800":   `$'\u3164\u2800'`,  // a letter and a symbol that draw nothing
	"a\ufe0f\u009b":  `$'a\ufe0f\u009b'`,
	"\U000e0041":     `$'\U000e0041'`,
}

func TestWord(t *testing.T) {
	for word, want := range words {
		if got := Word(word); got != want {
			t.Errorf("%q: got %s, want %s", word, got, want)
		}
	}
}

func TestArgvShowsBoundariesAndCutsNothing(t *testing.T) {
	long := strings.Repeat("x", 1<<16)
	if got := Argv([]string{"rm", "a b", "", long}); got != "rm 'a b' '' "+long {
		t.Errorf("got %.100s", got)
	}
}

func TestBashReadsBackWhatArgvShows(t *testing.T) {
	var argv []string
	for word := range words {
		argv = append(argv, word)
	}
	bash := exec.Command(testkit.Program(t, "bash"), "-c", `printf '%s\0' `+Argv(argv))
	bash.Env = []string{"LC_ALL=C.UTF-8"}
	output, err := bash.Output()
	if got := strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00"); err != nil || !slices.Equal(got, argv) {
		t.Errorf("got %q, %v; want %q", got, err, argv)
	}
}

func FuzzQuote(f *testing.F) {
	for word := range words {
		f.Add(word, word+" ")
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, shown := range []string{Word(a), Text(a)} {
			if !utf8.ValidString(shown) || strings.ContainsFunc(shown, func(r rune) bool { return !unicode.IsPrint(r) }) || Text(shown) != shown {
				t.Fatalf("%q is shown as %q", a, shown)
			}
		}
		if a != b && Word(a) == Word(b) || Argv([]string{a, b}) == Word(a+" "+b) {
			t.Fatalf("%q and %q cannot be told apart", a, b)
		}
	})
}
