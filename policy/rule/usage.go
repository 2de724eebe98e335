package rule

import (
	"maps"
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

// loosened is the grammar with its fixed options free to move and cluster, or nil if it has none. It never admits a
// command, since "python -c x" is not "python x -c". It only keeps "git push origin -f" from escaping a grave rule
// for "git push -f {remote}" by way of a lighter one.
func (g *grammar) loosened() *grammar {
	loose := &grammar{program: g.program, required: slices.Clone(g.required), parsing: g.parsing, types: g.types}
	loose.options.bySpelling = map[string]*option{}
	maps.Copy(loose.options.bySpelling, g.global.bySpelling)
	maps.Copy(loose.options.bySpelling, g.options.bySpelling)
	operandsOnly := g.parsing == parseNoOptions
	for _, s := range slices.Concat(g.lead, g.slots) {
		operandsOnly = operandsOnly || s.word == "--"
		if s.arg != nil || !isOption(s.word) || operandsOnly {
			loose.slots = append(loose.slots, s)
			continue
		}
		for _, spelling := range unclustered(s.word) {
			if loose.options.bySpelling[spelling] == nil {
				loose.options.bySpelling[spelling] = &option{declared: spelling, spellings: []string{spelling}}
			}
			loose.required = append(loose.required, []*option{loose.options.bySpelling[spelling]})
		}
	}
	if len(loose.required) == len(g.required) || len(loose.slots) > maxSlots {
		return nil
	}
	return loose
}

// unclustered splits a word that could be a few short options, such as -rf, and leaves any other whole.
func unclustered(word string) []string {
	const longestCluster = 4
	letters := word[1:]
	if len(letters) > longestCluster || !isName(letters, "") {
		return []string{word}
	}
	var options []string
	for _, letter := range letters {
		if strings.Count(letters, string(letter)) > 1 {
			return []string{word}
		}
		options = append(options, "-"+string(letter))
	}
	return options
}
