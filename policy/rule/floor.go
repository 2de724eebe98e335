package rule

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/genesisguard/genesisguard/policy/strictyaml"
)

// floor raises the consequence of every command that looks like its text. It knows nothing of the program's own
// parser, so it takes every reading that any parser might.
type floor struct {
	text        string
	programs    []string
	words       [][]string // one alternative of each must be present
	except      []string   // patterns of rules' names
	consequence Consequence
	approvals   int
	at          strictyaml.Position
}

func newFloor(spec FloorSpec) (*floor, error) {
	if spec.Match == "" || spec.AtLeast == 0 {
		return nil, spec.At.Errorf("a floor needs match and at_least, as in {match: git push --force|-f, at_least: irreversible}")
	}
	words, err := split(spec.Match)
	if err != nil {
		return nil, spec.At.Errorf("match: %w", err)
	}
	f := &floor{text: spec.Match, consequence: spec.AtLeast, except: spec.Except, at: cmp.Or(spec.Approvals.At, spec.At)}
	for i, word := range words {
		alternatives := strings.Split(word, "|")
		_, _, isPlaceholder := placeholder(word)
		switch {
		case slices.Contains(alternatives, ""):
			return nil, spec.At.Errorf("match: an alternative is empty; write a|b with no spaces")
		case word == "..." || isPlaceholder:
			return nil, spec.At.Errorf("match: remove %s; a floor already matches whatever else the command holds", shown(word))
		case i == 0 && strings.Contains(word, "*"):
			return nil, spec.At.Errorf("match: name each program in full, as in python|python3")
		case i == 0:
			for _, program := range alternatives {
				f.programs = append(f.programs, path.Base(program))
			}
		default:
			f.words = append(f.words, alternatives)
		}
	}
	f.approvals, err = approvalsFor(spec.AtLeast, spec.Approvals)
	return f, err
}

func (s *Set) applyFloors(m *Match, argv []string, admitted []*admission) {
	floors := s.floors[path.Base(argv[0])]
	if real := path.Base(m.Executable); real != path.Base(argv[0]) {
		floors = slices.Concat(floors, s.floors[real])
	}
	if len(floors) == 0 {
		return
	}
	// What the rules know counts too: an option's other spellings, and the values found inside clusters.
	args := slices.Clone(argv[1:])
	for _, a := range admitted {
		for _, o := range a.options {
			args = append(args, o.spellings...)
		}
		for _, v := range a.values {
			if v.text != argv[v.index] {
				args = append(args, v.text)
			}
		}
	}
	for _, f := range floors {
		if f.matches(args) && !f.excepts(m.Rule) {
			m.raise(f.consequence, f.approvals, f.text)
		}
	}
}

func (f *floor) excepts(r *Rule) bool {
	return !r.Bare && slices.ContainsFunc(f.except, func(pattern string) bool { return glob(pattern, r.Name) })
}

func (f *floor) matches(args []string) bool {
	for _, alternatives := range f.words {
		if !slices.ContainsFunc(alternatives, func(word string) bool { return present(word, args) }) {
			return false
		}
	}
	return true
}
