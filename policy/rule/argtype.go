package rule

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/genesisguard/genesisguard/policy/quote"
)

// argType is a placeholder with its type.
type argType struct {
	ArgSpec
	name    string
	pattern *regexp.Regexp
}

// patterns compiles each regular expression once a load: packs repeat theirs in many rules.
type patterns map[string]*regexp.Regexp

func (p patterns) anchored(source string) (*regexp.Regexp, error) {
	if p[source] == nil {
		// Alone first, since "a)|(b" would parse inside the anchors and escape them.
		if _, err := syntax.Parse(source, syntax.Perl); err != nil {
			return nil, err
		}
		compiled, err := regexp.Compile(`\A(?:` + source + `)\z`)
		if err != nil {
			return nil, err
		}
		p[source] = compiled
	}
	return p[source], nil
}

func newArgType(name string, spec ArgSpec, cache patterns) (*argType, error) {
	kinds := 0
	for _, given := range []bool{spec.OneOf != nil, spec.Range != nil, spec.Text, spec.Path || spec.Pattern != nil} {
		if given {
			kinds++
		}
	}
	switch {
	case kinds != 1:
		return nil, spec.At.Errorf("give exactly one of one_of, pattern, range, text and path (a path may also have a pattern)")
	case spec.Range != nil && (len(spec.Range) != 2 || spec.Range[0] > spec.Range[1]):
		return nil, spec.At.Errorf("a range is [least, greatest]")
	case !spec.Path && (spec.Chdir || spec.IfExists != 0):
		return nil, spec.At.Errorf("chdir and if_exists need path: true")
	case spec.Receives != "" && spec.IfExists == 0:
		return nil, spec.At.Errorf("receives needs if_exists")
	}
	t := &argType{ArgSpec: spec, name: name}
	if spec.Pattern != nil {
		var err error
		if t.pattern, err = cache.anchored(*spec.Pattern); err != nil {
			return nil, spec.At.Errorf("pattern is not in RE2 syntax: %s", quote.Text(err.Error()))
		}
	}
	return t, nil
}

// accepts checks all but where a path leads.
func (t *argType) accepts(text string) bool {
	switch {
	case slices.Contains(t.Also, text):
		return true
	case t.OneOf != nil:
		return slices.Contains(t.OneOf, text)
	case t.Range != nil:
		// Only the plain spelling: some programs read 010 as eight, and +5 as "from the fifth".
		n, err := strconv.ParseInt(text, 10, 64)
		return err == nil && strconv.FormatInt(n, 10) == text && t.Range[0] <= n && n <= t.Range[1]
	case t.Path && (text == "" || text == "-"):
		return false
	}
	return t.pattern == nil || t.pattern.MatchString(text)
}

// takesPath is whether this text must lead into the workspace.
func (t *argType) takesPath(text string) bool {
	return t.Path && !slices.Contains(t.Also, text)
}

// String gives the type in words.
func (t *argType) String() string {
	var words string
	switch {
	case t.Description != "":
		return quote.Text(t.Description)
	case t.OneOf != nil && len(t.OneOf) == 0:
		words = "nothing (its one_of is empty)"
	case t.OneOf != nil:
		words = "one of " + listed(t.OneOf, quote.Word)
	case t.Range != nil:
		words = fmt.Sprintf("a whole number from %d to %d", t.Range[0], t.Range[1])
	case t.Path:
		words = "a path in the workspace"
	case t.Text:
		words = "any text"
	default:
		words = "text"
	}
	if t.Pattern != nil {
		words += " matching " + quote.Text(*t.Pattern)
	}
	if len(t.Also) > 0 {
		words += ", or " + listed(t.Also, quote.Word)
	}
	return words
}

// placeholder reads {name}, {name}? or {name}... and returns the name and what follows the braces.
func placeholder(word string) (name, suffix string, ok bool) {
	inner, opened := strings.CutPrefix(word, "{")
	name, suffix, closed := strings.Cut(inner, "}")
	return name, suffix, opened && closed && isName(name, "_-") && !isDigit(name[0])
}

// isName is whether text is made of ASCII letters, digits and the given punctuation, and is not empty.
func isName(text, punctuation string) bool {
	for i := range len(text) {
		if !isAlphanumeric(text[i]) && strings.IndexByte(punctuation, text[i]) < 0 {
			return false
		}
	}
	return text != ""
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
