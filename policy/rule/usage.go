package rule

import (
	"slices"
	"strings"

	"github.com/genesisguard/genesisguard/policy/quote"
)

func (s slot) String() string {
	if s.arg != nil {
		return s.word
	}
	return quote.Word(s.word)
}

func (g *grammar) usage() string {
	words := []string{quote.Word(g.program)}
	for _, s := range g.lead {
		words = append(words, s.String())
	}
	sole := 0
	for _, group := range g.required {
		words = append(words, anyOf(group))
		if len(group) == 1 {
			sole++
		}
	}
	if len(g.options.list) > sole {
		words = append(words, "[options]")
	}
	for _, s := range g.slots {
		words = append(words, s.String())
	}
	return strings.Join(words, " ")
}

func anyOf(group []*option) string {
	names := make([]string, len(group))
	for i, o := range group {
		names[i] = quote.Text(o.declared)
	}
	if len(names) == 1 {
		return names[0]
	}
	return "(" + strings.Join(names, " or ") + ")"
}

// describe fills in what a rule teaches an agent.
func (g *grammar) describe(r *Rule) {
	r.Usage = g.usage()
	r.Options = g.options.declarations()
	for _, o := range g.global.list {
		if g.options.bySpelling[o.spellings[0]] == nil {
			r.Options = append(r.Options, o.declared+" (before "+g.lead[0].String()+")")
		}
	}
	r.Args = make(map[string]string, len(g.types))
	for name, t := range g.types {
		r.Args[name] = t.String()
	}
	for _, example := range slices.Concat(r.examples.Allow, r.examples.Hold) {
		r.Examples = append(r.Examples, example.Value)
	}
}
