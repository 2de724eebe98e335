package rule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/policy/strictyaml"
)

// Bounds, in bytes, on the parts of a refusal.
const (
	maxShown  = 160
	maxListed = 1200
)

// shown is text from an agent or a file, quoted and bounded.
type shown string

func (s shown) String() string {
	if len(s) > maxShown {
		return fmt.Sprintf("%s (and %d more bytes)", quote.Word(string(s[:maxShown])), len(s)-maxShown)
	}
	return quote.Word(string(s))
}

// expected is a slot with its type in words.
type expected struct{ slot }

func (e expected) String() string {
	if e.arg == nil {
		return e.slot.String()
	}
	return fmt.Sprintf("{%s} (%s)", e.arg.name, e.arg)
}

// unknownOption is an argument that a table does not admit, with the letter at which a cluster stopped.
type unknownOption struct {
	arg, letter string
	table       *optionTable
}

// at ranks a rule that has the option in full above those that lack it.
func (u unknownOption) at(stage stage, index int) *failure {
	f := fail(stage, index, "%s", u)
	if u.unabbreviated() != "" {
		return f.nearer()
	}
	return f
}

func (u unknownOption) unabbreviated() string {
	if name, _, _ := strings.Cut(u.arg, "="); len(name) > 2 {
		for _, o := range u.table.list {
			if i := slices.IndexFunc(o.spellings, func(s string) bool { return strings.HasPrefix(s, name) }); i >= 0 {
				return o.spellings[i]
			}
		}
	}
	return ""
}

func (u unknownOption) String() string {
	name, _, _ := strings.Cut(u.arg, "=")
	problem := fmt.Sprintf("the option %s is not admitted there", shown(name))
	if !strings.HasPrefix(name, u.letter) {
		problem += fmt.Sprintf(", nor is %s", shown(u.letter))
	}
	if full := u.unabbreviated(); full != "" {
		problem += fmt.Sprintf(" (options are never abbreviated: did you mean %s?)", shown(full))
	} else if near := strictyaml.Nearest(name, slices.Sorted(maps.Keys(u.table.bySpelling))); near != "" && len(name) > len("--abc") {
		problem += fmt.Sprintf(" (did you mean %s?)", shown(near))
	}
	if len(u.table.list) == 0 {
		return problem + "; it takes no options"
	}
	return problem + "; it takes " + listed(u.table.declarations(), quote.Text)
}

// listed joins as many items as fit, and counts the rest.
func listed[T any](items []T, show func(T) string) string {
	var out strings.Builder
	for i, item := range items {
		if out.Len() > maxListed {
			return fmt.Sprintf("%s and %d more", &out, len(items)-i)
		}
		if i > 0 {
			out.WriteString(", ")
		}
		out.WriteString(show(item))
	}
	return out.String()
}
