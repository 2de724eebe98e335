package rule

import (
	"maps"
	"slices"
	"strings"
)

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

// alsoTaking adds the options of the rule that admitted a command, so that one of those is no escape either.
func (g grammar) alsoTaking(other *grammar) *grammar {
	if other != nil {
		g.options.bySpelling = merged(merged(other.global.bySpelling, other.options.bySpelling), g.options.bySpelling)
	}
	return &g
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
