package signed

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A form is one of the two ways in which JSON is written. Neither has white space.
type form bool

const (
	wire      form = false // members in their own order, raw UTF-8
	canonical form = true  // members sorted, ASCII only
)

// Canonical reads JSON strictly and writes it in the form that is signed.
func Canonical(json []byte) ([]byte, error) {
	root, err := readJSON(json, anyValues)
	if err != nil {
		return nil, err
	}
	return canonical.tree(make([]byte, 0, len(json)), root), nil
}

func (f form) tree(out []byte, t tree) []byte {
	switch t[0].kind {
	case kindString:
		return f.text(out, t[0].text)
	case kindObject:
		return f.members(out, slices.Collect(t.children))
	case kindArray:
		out = append(out, '[')
		for item := range t.children {
			out = f.tree(comma(out), item)
		}
		return append(out, ']')
	default:
		return append(out, t[0].text...)
	}
}

func (f form) members(out []byte, members []tree) []byte {
	if f == canonical {
		slices.SortFunc(members, func(a, b tree) int { return strings.Compare(a[0].key, b[0].key) })
	}
	out = append(out, '{')
	for _, m := range members {
		out = f.tree(append(f.text(comma(out), m[0].key), ':'), m)
	}
	return append(out, '}')
}

// comma separates the next item from the one before, if there is one. No value ends in an opening bracket.
func comma(out []byte) []byte {
	if last := out[len(out)-1]; last == '[' || last == '{' {
		return out
	}
	return append(out, ',')
}

// text writes a string. Each byte that is not UTF-8 becomes U+FFFD in both forms, so the wire form still verifies.
func (f form) text(out []byte, text string) []byte {
	out = append(out, '"')
	for {
		run := plainRun(text)
		out = append(out, text[:run]...)
		if run == len(text) {
			return append(out, '"')
		}
		char, size := utf8.DecodeRuneInString(text[run:])
		out, text = f.special(out, char), text[run+size:]
	}
}

func (f form) special(out []byte, char rune) []byte {
	if char < utf8.RuneSelf {
		if i := strings.IndexByte(escaped, byte(char)); i >= 0 {
			return append(out, '\\', escapeLetters[i])
		}
	}
	switch {
	case f == wire && char >= ' ':
		return utf8.AppendRune(out, char)
	case char > 0xffff:
		high, low := utf16.EncodeRune(char)
		return appendCodeUnit(appendCodeUnit(out, high), low)
	default:
		return appendCodeUnit(out, char)
	}
}

func appendCodeUnit(out []byte, unit rune) []byte {
	const digits = "0123456789abcdef"
	return append(out, '\\', 'u', digits[unit>>12], digits[unit>>8&15], digits[unit>>4&15], digits[unit&15])
}
