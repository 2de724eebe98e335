package rule

import (
	"fmt"
	"maps"
	"path"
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

// stage is how far a command got in a rule. The rule in which it got furthest is the nearest.
type stage int64

const (
	atProgram stage = iota
	atSubcommand
	atOption
	atRequired
	atValue
	atDirectory
)

// failure is why one rule does not admit a command. It is put into words only if that rule is the nearest.
type failure struct {
	stage  stage
	rank   int64
	format string
	args   []any
}

func fail(stage stage, index int, format string, args ...any) *failure {
	return &failure{stage, int64(stage)<<32 | int64(index)<<1, format, args}
}

// nearer ranks a failure above others at the same argument.
func (f *failure) nearer() *failure {
	f.rank |= 1
	return f
}

// explain says why nothing admits the command, in terms of the rule that came nearest.
func (q *request) explain(candidates []*Rule) *Miss {
	name := path.Base(q.argv[0])
	p := q.set.programs[name]
	if p == nil {
		return &Miss{Reason: NotInAllowlist, Detail: q.set.unknownProgram(name)}
	}
	var rule *Rule
	var why *failure
	for _, near := range inOrder(slices.Concat(candidates, lookUp(p.byFirstWord, q.argv, maxNear), p.rules[:min(len(p.rules), maxNear)])) {
		if _, f := q.try(near); f != nil && near.Consequence != Forbidden && (why == nil || f.rank > why.rank) {
			rule, why = near, f
		}
	}
	if why == nil {
		return &Miss{Reason: NotInAllowlist, Detail: fmt.Sprintf("no rule admits any use of %s; ask the operator for one", shown(name))}
	}
	miss := &Miss{Reason: NotInAllowlist, Rule: rule.Name}
	problem := fmt.Sprintf(why.format, why.args...)
	if why.stage == atDirectory {
		miss.Reason = CwdNotAllowed
	}
	if rule.Bare {
		miss.Detail = fmt.Sprintf("the nearest allowlist entry is `%s`: %s", rule.Usage, problem)
	} else {
		miss.Detail = fmt.Sprintf("the nearest rule is %s (`%s`): %s", rule.Name, rule.Usage, problem)
	}
	if why.stage == atSubcommand && len(p.rules) > 1 {
		miss.Detail += p.alternatives(name, q.argv)
	}
	return miss
}

// alternatives lists the forms of the subcommand that argv names, or else the subcommands.
func (p *program) alternatives(name string, argv []string) string {
	if forms := inOrder(lookUp(p.byFirstWord, argv, maxNear)); len(forms) > 1 {
		return "; the forms admitted are " + listed(forms, func(r *Rule) string { return "`" + r.Usage + "`" })
	} else if len(forms) == 0 && len(p.firstWords) > 1 {
		return fmt.Sprintf("; %s is admitted with %s", shown(name), listed(p.firstWords, quote.Word))
	}
	return ""
}

func (s *Set) unknownProgram(name string) string {
	switch {
	case s.uninstalled[name]:
		return fmt.Sprintf("%s is not installed on the guard's PATH; use another program, or ask the operator to install it and reload", shown(name))
	case len(s.programNames) == 0:
		return "no program that a rule names is installed; ask the operator"
	case strings.ContainsAny(name, " \t"), slices.Contains([]string{"sh", "bash", "zsh", "env", "xargs", "sudo", "cd"}, name):
		return fmt.Sprintf("no rule names %s, and there is no shell: send one program at a time, each argument on its own; the programs admitted are %s",
			shown(name), listed(s.programNames, quote.Word))
	}
	return fmt.Sprintf("no rule names %s; the programs admitted are %s", shown(name), listed(s.programNames, quote.Word))
}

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

func (u unknownOption) String() string {
	name, _, _ := strings.Cut(u.arg, "=")
	problem := fmt.Sprintf("the option %s is not admitted there", shown(name))
	if !strings.HasPrefix(name, u.letter) {
		problem += fmt.Sprintf(", nor is %s", shown(u.letter))
	}
	spellings := slices.Sorted(maps.Keys(u.table.bySpelling))
	if i := slices.IndexFunc(spellings, func(s string) bool { return len(name) > 2 && strings.HasPrefix(s, name) }); i >= 0 {
		problem += fmt.Sprintf(" (options are never abbreviated: did you mean %s?)", shown(spellings[i]))
	} else if near := strictyaml.Nearest(name, spellings); near != "" && len(name) > len("--abc") {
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
