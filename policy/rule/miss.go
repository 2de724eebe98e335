package rule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/policy/strictyaml"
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
	// subcommand is the argument that stood where the rule has another subcommand.
	subcommand string
}

func fail(stage stage, index int, format string, args ...any) *failure {
	return &failure{stage: stage, rank: int64(stage)<<32 | int64(index)<<1, format: format, args: args}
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
	forms := inOrder(lookUp(p.byFirstWord, q.argv, maxNear))
	// Of two that get equally far, one whose subcommand is in argv is the nearer.
	for _, near := range slices.Concat(forms, candidates, p.rules[:min(len(p.rules), maxNear)]) {
		if _, f := q.try(near); f != nil && near.Consequence != Forbidden && (why == nil || f.rank > why.rank) {
			rule, why = near, f
		}
	}
	if why == nil {
		return &Miss{Reason: NotInAllowlist, Detail: fmt.Sprintf("no rule admits any use of %s; ask the operator for one", shown(name))}
	}
	if why.subcommand != "" && len(p.rules) > maxNear && len(p.firstWords) > 1 {
		return p.unknownSubcommand(name, why.subcommand)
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
	switch {
	case why.stage == atSubcommand && len(forms) == 0 && len(p.firstWords) > 1:
		miss.Detail += fmt.Sprintf("; %s is admitted with %s", shown(name), listed(p.firstWords, quote.Word))
	case why.stage != atDirectory && len(forms) > 1:
		miss.Detail += "; the forms admitted are " + listed(forms, func(r *Rule) string { return "`" + r.Usage + "`" })
	}
	return miss
}

// unknownSubcommand is for a program with so many rules that only a likeness of names makes one of them near.
func (p *program) unknownSubcommand(name, word string) *Miss {
	const maxCompared = 256
	miss := &Miss{Reason: NotInAllowlist, Detail: fmt.Sprintf("no rule admits %s %s", shown(name), shown(word))}
	if near := strictyaml.Nearest(word, p.firstWords[:min(len(p.firstWords), maxCompared)]); near != "" {
		rule := p.byFirstWord[near][0]
		miss.Rule = rule.Name
		miss.Detail += fmt.Sprintf("; the nearest rule is %s (`%s`)", rule.Name, rule.Usage)
	}
	miss.Detail += fmt.Sprintf("; %s is admitted with %s", shown(name), listed(p.firstWords, quote.Word))
	return miss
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
