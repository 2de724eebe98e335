package lease

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// spellings returns the forms in which ordinary tools print a value. Many of them are equal.
func spellings(value []byte) [][]byte {
	lower := hex.AppendEncode(nil, value)
	forms := [][]byte{value, lower, bytes.ToUpper(lower)}
	forms = append(forms, inBase64(value, base64.StdEncoding)...)
	forms = append(forms, inBase64(value, base64.URLEncoding)...)
	return append(append(forms, inURL(value)...), inJSON(value)...)
}

// inBase64 returns, for each of the three alignments, the characters that depend on the value alone,
// and those with the endings that they have when nothing follows the value.
func inBase64(value []byte, encoding *base64.Encoding) (forms [][]byte) {
	for shift := range 3 {
		text := encoding.AppendEncode(nil, append(make([]byte, shift), value...))
		first, end := (shift*8+5)/6, (shift+len(value))*8/6
		forms = append(forms, text[first:end], bytes.TrimRight(text[first:], "="), text[first:])
	}
	return forms
}

// inURL covers the encoders of curl, Go, Python and JavaScript, which differ in what they leave alone.
func inURL(value []byte) (forms [][]byte) {
	for _, encoder := range []struct{ keeps, space string }{
		{"~", "%20"}, {"~", "+"}, {"~/", "%20"}, {"~$&+=:@", "%20"}, {"~$&+,;=", "%20"}, {"~!*'()", "%20"}, {"*", "+"},
	} {
		for _, digits := range []string{"0123456789ABCDEF", "0123456789abcdef"} {
			var form []byte
			for _, b := range value {
				switch {
				case alphanumeric(b) || b == '-' || b == '_' || b == '.' || strings.IndexByte(encoder.keeps, b) >= 0:
					form = append(form, b)
				case b == ' ':
					form = append(form, encoder.space...)
				default:
					form = append(form, '%', digits[b>>4], digits[b&15])
				}
			}
			forms = append(forms, form)
		}
	}
	return forms
}

// inJSON covers the least that JSON escapes, and what Go, Python and PHP escape besides.
func inJSON(value []byte) (forms [][]byte) {
	for _, encoder := range []struct{ html, ascii, slash bool }{{}, {html: true}, {ascii: true}, {ascii: true, slash: true}} {
		var form []byte
		for _, r := range string(value) {
			switch short := strings.IndexRune("\"\\\b\f\n\r\t", r); {
			case short >= 0:
				form = append(form, '\\', `"\bfnrt`[short])
			case r == '/' && encoder.slash:
				form = append(form, `\/`...)
			case r < ' ' || encoder.ascii && r > '~' || encoder.html && strings.ContainsRune("<>&\u2028\u2029", r):
				for _, unit := range utf16.AppendRune(nil, r) {
					form = fmt.Appendf(form, `\u%04x`, unit)
				}
			default:
				form = utf8.AppendRune(form, r)
			}
		}
		forms = append(forms, form)
	}
	return forms
}

func alphanumeric(b byte) bool { return b-'0' < 10 || (b|0x20)-'a' < 26 }
