package lease

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// redactorFor names its secrets a, b, c and so on.
func redactorFor(values ...string) *Redactor {
	var leases []Lease
	for i, value := range values {
		leases = append(leases, Lease{Secret: Secret{string(rune('a' + i)), func() ([]byte, [][]byte) { return nil, [][]byte{[]byte(value)} }}})
	}
	return NewRedactor(leases)
}

func redact(r *Redactor, pieces ...string) string {
	var out strings.Builder
	w := r.Writer(&out)
	for _, piece := range pieces {
		_, _ = io.WriteString(w, piece)
	}
	_ = w.End(false)
	return out.String()
}

func wrapped(text string, width int, end string) (lines string) {
	for line := range slices.Chunk([]byte(text), width) {
		lines += string(line) + end
	}
	return lines
}

func randomText(random *rand.Rand, alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func TestEverySpellingIsRedacted(t *testing.T) {
	const value = "made up/+&=?>>>~\"é\n(key)"
	r := redactorFor(value)
	quoted, _ := json.Marshal(value)
	for _, form := range []string{
		value, hex.EncodeToString([]byte(value)), fmt.Sprintf("%X", value), url.QueryEscape(value), url.PathEscape(value),
		base64.StdEncoding.EncodeToString([]byte(value)), base64.RawURLEncoding.EncodeToString([]byte(value)),
		string(quoted[1 : len(quoted)-1]),
		`made up/+&=?>>>~\"\u00e9\n(key)`,                       // Python's json.dumps
		"made%20up/%2B%26%3D%3F%3E%3E%3E~%22%C3%A9%0A%28key%29", // Python's quote
		"made%20up%2F%2B%26%3D%3F%3E%3E%3E~%22%C3%A9%0A(key)",   // encodeURIComponent
		"made+up%2f%2b%26%3d%3f%3e%3e%3e~%22%c3%a9%0a%28key%29",
	} {
		if got := redact(r, "<"+form+">"); got != "<[redacted:a]>" {
			t.Errorf("%q became %q", form, got)
		}
	}
}

func TestEncodedAtAnyAlignmentAndWrapped(t *testing.T) {
	value := randomText(rand.New(rand.NewPCG(1, 1)), "abcXYZ012>?~", 100)
	r := redactorFor(value)
	for offset := range 80 {
		plain := []byte(strings.Repeat("\x00", offset) + value + "\x00\x00\x00\x00")
		for _, text := range []string{
			base64.StdEncoding.EncodeToString(plain), base64.URLEncoding.EncodeToString(plain),
			wrapped(base64.StdEncoding.EncodeToString(plain), 76, "\n"), wrapped(base64.StdEncoding.EncodeToString(plain), 64, "\r\n"),
			wrapped(hex.EncodeToString(plain), 60, "\n"),
		} {
			got := redact(r, text)
			// What is left spells the zeros, and at most one character that the secret shares with them.
			before, after, found := strings.Cut(got, "[redacted:a]")
			if !found || len(strings.Trim(before, "A0\r\n"))+len(strings.Trim(after, "A0=\r\n")) > 1 || got != redact(r, strings.Split(text, "")...) {
				t.Fatalf("offset %d: %q became %q", offset, text, got)
			}
		}
	}
}

func TestOverlappingSecrets(t *testing.T) {
	r := redactorFor("secret-one", "one-more", "my-secret-one-too", "ababab")
	for text, want := range map[string]string{
		"secret-one-more":      "[redacted:a][redacted:b]",
		"my-secret-one-too":    "[redacted:c]",
		"my-secret-one-to":     "my-[redacted:a]-to",
		"secret-onesecret-one": "[redacted:a][redacted:a]",
		"abababababa":          "[redacted:d]a",
	} {
		if got := redact(r, text); got != want {
			t.Errorf("%q became %q, not %q", text, got, want)
		}
	}
}

func TestPartsOfAStructuredSecret(t *testing.T) {
	secret := read(t, fileSource(t, "db", "\ufeffuser=app\npassword=made-up\ntok_123456\r\n", `password=(\S+)|(unused)`, `tok_\d+`))
	r := NewRedactor([]Lease{{Secret: secret}})
	text := "user=app password=made-up tok_123456 " + hex.EncodeToString([]byte("made-up")) + " " + secret.AsVariable()
	if got := redact(r, text); got != "user=app password=[redacted:db] [redacted:db] [redacted:db] [redacted:db]" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyWhatMayBeASecretIsHeldBack(t *testing.T) {
	var out strings.Builder
	w := redactorFor("secret-one").Writer(&out)
	for _, step := range [][2]string{
		{"Name: ", "Name: "}, {"yes\n", "yes\n"}, {"a secr", "a "}, {"et-", ""}, {"two!", "secret-two!"}, {"secret-one", "[redacted:a]"},
	} {
		if _, _ = io.WriteString(w, step[0]); out.String() != step[1] {
			t.Errorf("after %q came %q, not %q", step[0], &out, step[1])
		}
		out.Reset()
	}
}

func TestSecretThatIsCutOff(t *testing.T) {
	r := redactorFor("another", "secret-one")
	for text, want := range map[string]string{"a secret-on": "a [redacted:b]", "a sec": "a sec", "a secret-one": "a [redacted:b]"} {
		var out strings.Builder
		w := r.Writer(&out)
		if _, _ = io.WriteString(w, text); w.End(true) != nil || out.String() != want {
			t.Errorf("%q became %q", text, &out)
		}
	}
}

// slowly redacts by trying every secret at every place.
func slowly(text string, values []string) (out string) {
	end, last := 0, -1
	for i := range len(text) {
		longest := -1
		for j, value := range values {
			if strings.HasPrefix(text[i:], value) && (longest < 0 || len(value) > len(values[longest])) {
				longest = j
			}
		}
		if longest >= 0 && i+len(values[longest]) > end {
			if i >= end || longest != last {
				out += fmt.Sprintf("[redacted:%c]", 'a'+longest)
			}
			end, last = i+len(values[longest]), longest
		} else if i >= end {
			out += text[i : i+1]
		}
	}
	return out
}

func TestSameOutputForEverySplit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		var values []string
		for range 1 + random.IntN(4) {
			values = append(values, randomText(random, "..:\n", minSize+random.IntN(4)))
		}
		var text string
		for range 25 {
			value := values[random.IntN(len(values))]
			text += value[random.IntN(3):len(value)-random.IntN(3)] + randomText(random, ".: ", random.IntN(3))
		}
		r, want := redactorFor(values...), slowly(text, values)
		splits := [][]string{strings.Split(text, "")}
		for i := range len(text) {
			j := i + random.IntN(len(text)-i)
			splits = append(splits, []string{text[:i], text[i:j], text[j:]})
		}
		for _, pieces := range splits {
			if got := redact(r, pieces...); got != want {
				t.Fatalf("secrets %q, writes %q:\n got %q\nwant %q", values, pieces, got, want)
			}
		}
	}
}

func TestEndlessSecretNeedsNoEndlessBuffer(t *testing.T) {
	w := redactorFor("aaaaaaaa").Writer(io.Discard)
	for range 1000 {
		_, _ = io.WriteString(w, strings.Repeat("a", 60)+"\n")
	}
	if held := len(w.text) + len(w.breaks) + len(w.matches); held > 100 {
		t.Errorf("it holds %d things", held)
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("made-up-key", wrapped(hex.EncodeToString([]byte(strings.Repeat("made-up-key", 9))), 60, "\r\n"), uint8(7))
	f.Fuzz(func(t *testing.T, value, text string, size uint8) {
		if value = strings.TrimSpace(value); len(value) < minSize {
			return
		}
		r, text := redactorFor(value), text+value+text
		var pieces []string
		for piece := range slices.Chunk([]byte(text), int(size)+1) {
			pieces = append(pieces, string(piece))
		}
		got := redact(r, pieces...)
		if got != redact(r, text) || strings.Contains(strings.ReplaceAll(got, "[redacted:a]", strings.Repeat(" ", len(value))), value) {
			t.Errorf("got %q in pieces, and %q whole", got, redact(r, text))
		}
	})
}

func BenchmarkRedact(b *testing.B) {
	const base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	random := rand.New(rand.NewPCG(5, 6))
	for _, secrets := range []int{1, 10} {
		var values []string
		for range secrets {
			values = append(values, randomText(random, base64Digits, 40))
		}
		for _, kind := range [][2]string{{"text", "etaoin shrdlu.\n"}, {"base64", base64Digits}, {"hex", "0123456789abcdef"}} {
			text := []byte(randomText(random, kind[1], 1<<20))
			text = bytes.Join(slices.Collect(slices.Chunk(text, 10_000)), []byte(values[0]))
			b.Run(fmt.Sprint(kind[0], "/secrets=", secrets), func(b *testing.B) {
				w := redactorFor(values...).Writer(io.Discard)
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					for piece := range slices.Chunk(text, 64<<10) {
						_, _ = w.Write(piece)
					}
				}
			})
		}
	}
}
