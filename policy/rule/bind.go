package rule

import (
	"math/bits"
	"slices"
	"strings"
)

// bind gives each operand a slot. It runs the template as an automaton over sets of slots, so its time is linear in
// the operands however many placeholders repeat. Where there is a choice, earlier placeholders take more.
func (g *grammar) bind(operands []value, fits func(value) *failure) *failure {
	end := uint64(1) << len(g.slots)
	took := make([]uint64, len(operands))
	open := g.reach(0)
	for i, operand := range operands {
		var next uint64
		var refusal *failure
		for rest := open &^ end; rest != 0; rest &= rest - 1 {
			j := bits.TrailingZeros64(rest)
			if f := g.slots[j].take(operand, fits); f == nil {
				took[i] |= 1 << j
				next |= g.after(j)
			} else if refusal == nil || g.slots[j].arg != nil && f.rank > refusal.rank {
				refusal = f
			}
		}
		if refusal == nil && next == 0 {
			return fail(atValue, operand.index, "%s is one argument too many", shown(operand.text))
		} else if next == 0 {
			return refusal
		}
		open = next
	}
	if open&end == 0 {
		return fail(atValue, 0, "%s is missing", expected{g.slots[bits.Len64(open)-1]})
	}
	for i, following := len(operands)-1, end; i >= 0; i-- {
		for rest := took[i]; ; rest &= rest - 1 {
			if j := bits.TrailingZeros64(rest); g.after(j)&following != 0 {
				operands[i].arg, following = g.slots[j].arg, 1<<j
				break
			}
		}
	}
	return nil
}

// reach is slot j with those that skipping optional ones leads to.
func (g *grammar) reach(j int) uint64 {
	set := uint64(1) << j
	for ; j < len(g.slots) && g.slots[j].optional; j++ {
		set |= 2 << j
	}
	return set
}

// after is the slots that are open once slot j has taken an operand.
func (g *grammar) after(j int) uint64 {
	if g.slots[j].repeats {
		return g.reach(j)
	}
	return g.reach(j + 1)
}

func (s slot) take(operand value, fits func(value) *failure) *failure {
	switch {
	case s.arg == nil && operand.text == s.word:
		return nil
	case s.arg == nil:
		return fail(atValue, operand.index, "found %s where %s belongs", shown(operand.text), s)
	case operand.dashed && !slices.Contains(s.arg.Also, operand.text):
		return fail(atValue, operand.index, "%s stands where %s belongs, and an operand begins with - only after --", shown(operand.text), expected{s})
	}
	operand.arg = s.arg
	return fits(operand)
}

// admission is a rule's account of a whole command.
type admission struct {
	rule        *Rule
	dir         string // where it runs
	base        string // where it is after its own options have changed directory
	options     []*option
	values      []value // in the order of argv
	paths       []string
	consequence Consequence
	raisedBy    string
}

// admit checks argv against a grammar of the rule.
func (q *request) admit(rule *Rule, g *grammar) (*admission, *failure) {
	r, f := g.scan(q.argv)
	if f != nil {
		return nil, f
	}
	dir, elsewhere := q.directoryFor(rule)
	site := &site{request: q, workspace: rule.Workspace, dirs: []workDir{{path: dir}}}
	if f := site.followOptions(r.values); f != nil {
		return nil, f
	}
	if f := g.bind(r.operands, site.fits); f != nil {
		return nil, f
	}
	if elsewhere != nil {
		return nil, elsewhere
	}
	a := &admission{rule: rule, dir: dir, base: site.finalDir(), options: r.options, consequence: rule.Consequence}
	a.values = append(r.values, r.operands...)
	slices.SortStableFunc(a.values, func(x, y value) int { return x.index - y.index })
	site.account(a)
	return a, nil
}

// directoryFor is where the rule would run. A caller outside its workspace is judged as if at the root, so that a
// command is refused for its directory only if that is all that is wrong.
func (q *request) directoryFor(rule *Rule) (string, *failure) {
	if rule.Workspace == "" || q.cwd == "" {
		return rule.Workspace, nil
	}
	if dir := q.callerDir(); beneath(rule.Workspace, dir) {
		return dir, nil
	}
	return rule.Workspace, fail(atDirectory, 0, "%s is not a directory in its workspace; change to %s or below", shown(q.cwd), shown(rule.Workspace))
}

// callerDir is the caller's directory, resolved, or "" if that is no directory.
func (q *request) callerDir() string {
	if at, err := q.resolve("/", q.cwd); err == nil && at.isDir() && strings.HasPrefix(q.cwd, "/") {
		return at.target
	}
	return ""
}
