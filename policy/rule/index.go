package rule

import (
	"maps"
	"slices"
)

// maxNear bounds the rules that a refusal weighs beyond the candidates.
const maxNear = 16

// program indexes the rules of one base name, so that a request meets few of them however many there are.
type program struct {
	rules []*Rule
	// byWord files each rule under the rarest word that every command of it must hold.
	byWord  map[string][]*Rule
	unfiled []*Rule
	// byFirstWord and firstWords serve refusals.
	byFirstWord map[string][]*Rule
	firstWords  []string
}

// keys lists sets of words, one word from each of which is an argument of every command that the rule admits.
func (r *Rule) keys() [][]string {
	var keys [][]string
	if r.Bare {
		return slices.Collect(slices.Chunk(r.entry.words[1:], 1))
	}
	for _, s := range slices.Concat(r.grammar.lead, r.grammar.slots) {
		switch {
		case s.arg == nil && r.loose != nil && isOption(s.word) && s.word[1] != '-': // it may be in a cluster
		case s.arg == nil:
			keys = append(keys, []string{s.word})
		case s.arg.OneOf != nil && !s.optional:
			keys = append(keys, slices.Concat(s.arg.OneOf, s.arg.Also))
		}
	}
	return keys
}

func (p *program) index() {
	uses := map[string]int{}
	for _, rule := range p.rules {
		for _, word := range slices.Concat(rule.keys()...) {
			uses[word]++
		}
	}
	commonest := func(words []string) (n int) {
		for _, word := range words {
			n = max(n, uses[word])
		}
		return n
	}
	p.byWord, p.byFirstWord = map[string][]*Rule{}, map[string][]*Rule{}
	for _, rule := range p.rules {
		keys := rule.keys()
		if len(keys) == 0 {
			p.unfiled = append(p.unfiled, rule)
			continue
		}
		for _, word := range slices.MinFunc(keys, func(a, b []string) int { return commonest(a) - commonest(b) }) {
			p.byWord[word] = append(p.byWord[word], rule)
		}
		for _, word := range keys[0] {
			if word != "--" && rule.Consequence != Forbidden {
				p.byFirstWord[word] = append(p.byFirstWord[word], rule)
			}
		}
	}
	p.firstWords = slices.Sorted(maps.Keys(p.byFirstWord))
}

// candidates holds every rule that could admit argv, in order of precedence.
func (p *program) candidates(argv []string) []*Rule {
	if p == nil {
		return nil
	}
	return inOrder(append(lookUp(p.byWord, argv, len(p.rules)), p.unfiled...))
}

func lookUp(index map[string][]*Rule, argv []string, limit int) []*Rule {
	var rules []*Rule
	seen := map[string]bool{}
	for _, arg := range argv[1:] {
		if filed := index[arg]; filed != nil && !seen[arg] {
			seen[arg] = true
			rules = append(rules, filed[:min(len(filed), limit)]...)
		}
	}
	return rules
}

func inOrder(rules []*Rule) []*Rule {
	slices.SortFunc(rules, func(a, b *Rule) int { return a.order - b.order })
	return slices.Compact(rules)
}
