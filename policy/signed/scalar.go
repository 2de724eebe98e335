package signed

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The characters that have a two-character escape, and the letter of each.
const (
	escaped       = "\"\\\b\f\n\r\t/"
	escapeLetters = `"\bfnrt/`
)

// stringTail reads a string from after its opening quote. One without escapes is not copied.
func (r *reader) stringTail() (string, *Error) {
	var unescaped []byte
	start := r.at
	for {
		r.at += plainRun(r.text[r.at:])
		run := r.text[start:r.at]
		switch {
		case r.take('"'):
			if unescaped == nil {
				return run, nil
			}
			return string(append(unescaped, run...)), nil
		case r.take('\\'):
			char, ok := r.escape()
			if !ok {
				return "", r.expected("a valid escape")
			}
			if utf16.IsSurrogate(char) {
				return "", r.fault("lone_surrogate", "half a surrogate pair")
			}
			unescaped = utf8.AppendRune(append(unescaped, run...), char)
			start = r.at
		case r.at == len(r.text) || r.text[r.at] < ' ':
			return "", r.expected("a closing quote")
		default:
			char, size := utf8.DecodeRuneInString(r.text[r.at:])
			if char == utf8.RuneError && size == 1 {
				return "", r.expected("UTF-8")
			}
			r.at += size
		}
	}
}

// plainRun counts the leading bytes that stand for themselves in every form of a JSON string.
func plainRun(text string) int {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return i
		}
	}
	return len(text)
}

// escape reads from after a backslash. It returns a surrogate only if its other half does not follow.
func (r *reader) escape() (rune, bool) {
	first, ok := r.codeUnit()
	if high := 0xd800 <= first && first < 0xdc00; !high || !r.take('\\') {
		return first, ok
	}
	second, ok := r.codeUnit()
	if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
		return pair, true
	}
	return first, ok
}

func (r *reader) codeUnit() (rune, bool) {
	if r.at == len(r.text) {
		return 0, false
	}
	if i := strings.IndexByte(escapeLetters, r.text[r.at]); i >= 0 {
		r.at++
		return rune(escaped[i]), true
	}
	if !r.take('u') || len(r.text)-r.at < 4 {
		return 0, false
	}
	unit, err := strconv.ParseUint(r.text[r.at:r.at+4], 16, 16)
	if err != nil {
		return 0, false
	}
	r.at += 4
	return rune(unit), true
}

func (r *reader) takeDigits() bool {
	start := r.at
	for r.at < len(r.text) && isDigit(r.text[r.at]) {
		r.at++
	}
	return r.at > start
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// number reads a number and returns its canonical spelling.
func (r *reader) number() (kind, string, *Error) {
	start := r.at
	r.take('-')
	if !r.take('0') && !r.takeDigits() {
		return 0, "", r.expected("a value")
	}
	integerEnd := r.at
	if r.take('.') && !r.takeDigits() {
		return 0, "", r.expected("a digit")
	}
	if r.take('e') || r.take('E') {
		_ = r.take('+') || r.take('-')
		if !r.takeDigits() {
			return 0, "", r.expected("a digit")
		}
	}
	literal := r.text[start:r.at]
	if r.at > integerEnd {
		value, err := strconv.ParseFloat(literal, 64)
		if err != nil {
			return 0, "", r.fault("non_finite_number", "a number too large for a double")
		}
		return kindFloat, floatText(value), nil
	}
	if literal == "-0" {
		return 0, "", r.fault("negative_zero", "the integer -0")
	}
	if !integerInRange(literal) {
		return 0, "", r.fault("integer_out_of_range", "an integer outside -2^63 .. 2^64-1")
	}
	return kindInteger, literal, nil
}

func integerInRange(literal string) bool {
	digits, negative := strings.CutPrefix(literal, "-")
	magnitude, err := strconv.ParseUint(digits, 10, 64)
	return err == nil && (!negative || magnitude <= 1<<63)
}

// floatText spells a float as Python does.
func floatText(value float64) string {
	if size := math.Abs(value); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.FormatFloat(value, 'e', -1, 64)
	}
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		return text + ".0"
	}
	return text
}
