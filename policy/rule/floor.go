package rule

import (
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
	f := &floor{text: spec.Match, consequence: spec.AtLeast, at: spec.At}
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
		if f.matches(args) {
			m.raise(f.consequence, f.approvals, f.text)
		}
	}
}

func (f *floor) matches(args []string) bool {
	for _, alternatives := range f.words {
		if !slices.ContainsFunc(alternatives, func(word string) bool { return present(word, args) }) {
			return false
		}
	}
	return true
}

func present(word string, args []string) bool {
	if !isOption(word) || word == "--" {
		return slices.ContainsFunc(args, func(arg string) bool { return spellsOperand(arg, word) })
	}
	if name, text, assigned := strings.Cut(word, "="); assigned {
		return present(name, args) && present(text, args)
	}
	if slices.ContainsFunc(args, func(arg string) bool { return spellsOption(arg, word) }) {
		return true
	}
	letters := unclustered(word)
	return len(letters) > 1 && !slices.ContainsFunc(letters, func(letter string) bool { return !present(letter, args) })
}

// spellsOperand finds word as the argument, as its head (ns/prod), in a list (pods,ns), or as an option's value
// (--ns=prod, -nprod).
func spellsOperand(arg, word string) bool {
	if glob(word, arg) || strings.HasPrefix(arg, word+",") || strings.Contains(arg, "/") && path.Clean(arg) == path.Clean(word) {
		return true
	}
	for item := range strings.SplitSeq(arg, ",") {
		if rest, found := strings.CutPrefix(item, word); found && (rest == "" || rest[0] == '/' || rest[0] == '=') {
			return true
		}
	}
	if _, text, assigned := strings.Cut(arg, "="); assigned && glob(word, text) {
		return true
	}
	letters := cluster(arg)
	head, attached := strings.CutSuffix(arg, word)
	return letters != "" && (glob(word, arg[2:]) || attached && len(head) > 1 && len(head) <= len(letters)+1)
}

// spellsOption finds an option in full, abbreviated, with a value, with one dash or two, or in a cluster.
func spellsOption(arg, word string) bool {
	if !isOption(arg) {
		return false
	}
	given, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	wanted := strings.TrimLeft(word, "-")
	if len(word) == 2 {
		return given == wanted || strings.Contains(cluster(arg), wanted)
	}
	fixed, _, _ := strings.Cut(wanted, "*")
	// -f is an option in its own right, and no abbreviation of --force.
	abbreviates := given != "" && (len(given) > 1 || arg[1] == '-') && strings.HasPrefix(fixed, given)
	return abbreviates || glob(wanted, given)
}

// cluster is the letters and digits that follow a single dash.
func cluster(arg string) string {
	if !isOption(arg) {
		return ""
	}
	end := 1
	for end < len(arg) && isAlphanumeric(arg[end]) {
		end++
	}
	return arg[1:end]
}

// glob matches text against a pattern in which * stands for any run of characters.
func glob(pattern, text string) bool {
	head, pattern, starred := strings.Cut(pattern, "*")
	text, found := strings.CutPrefix(text, head)
	if !found || !starred {
		return found && text == ""
	}
	for {
		part, rest, more := strings.Cut(pattern, "*")
		if !more {
			return strings.HasSuffix(text, part)
		}
		if _, text, found = strings.Cut(text, part); !found {
			return false
		}
		pattern = rest
	}
}
