// Package quote shows text from an agent so that it stays text: nothing in it can move a cursor, reorder a line
// or hide. Nothing is ever cut.
package quote

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Word shows one argument as bash would read it back: bare if that is plainly safe, else in quotes.
func Word(s string) string {
	if s != "" && !strings.ContainsFunc(s, needsQuotes) {
		return s
	}
	if utf8.ValidString(s) && !strings.ContainsFunc(s, hidden) {
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	return "$'" + escape(s, `\'`) + "'"
}

// Argv shows a command, with the boundaries of its arguments.
func Argv(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = Word(arg)
	}
	return strings.Join(words, " ")
}

// Text shows prose on one line. Applying it twice changes nothing more.
func Text(s string) string {
	return escape(s, "")
}

func needsQuotes(r rune) bool {
	alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !alphanumeric && !strings.ContainsRune("_@%+=:,./-", r)
}

// hidden adds to what Unicode calls unprintable the letters, marks and symbols that draw nothing.
func hidden(r rune) bool {
	const blankBraille = 0x2800
	return !unicode.IsPrint(r) || r >= utf8.RuneSelf &&
		(r == blankBraille || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector))
}

func escape(s, backslashed string) string {
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r == '\t':
			out.WriteString(`\t`)
		case size == 1 && (r == utf8.RuneError || hidden(r)):
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case hidden(r) && r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		case hidden(r):
			fmt.Fprintf(&out, `\U%08x`, r)
		case strings.ContainsRune(backslashed, r):
			out.WriteByte('\\')
			out.WriteRune(r)
		default:
			out.WriteRune(r)
		}
		s = s[size:]
	}
	return out.String()
}
