package rule

import (
	"path"
	"slices"
	"strings"
)

// markArbitraryCode finds the rules by which an agent runs code of its own choosing. Such code could send a leased
// secret anywhere, so a person must see each use.
func (s *Set) markArbitraryCode() error {
	writable := map[string]bool{}
	for _, r := range s.rules {
		for _, root := range append([]string{r.Workspace}, r.Sandbox.Write...) {
			writable[root] = true
		}
	}
	agentWrites := func(name string) bool {
		for ; len(name) > 1; name = path.Dir(name) {
			if writable[name] {
				return true
			}
		}
		return name == "/" && writable[name]
	}
	for _, r := range s.rules {
		why := ""
		script := s.script(r)
		switch {
		case r.Bare && r.entry.admitsCode(), !r.Bare && r.interpretsPlaceholder():
			why = "an interpreter runs what the agent gives it"
		case agentWrites(r.location), agentWrites(r.Executable), agentWrites(script.entry), agentWrites(script.target):
			why = "the agent can rewrite its program"
		}
		r.ArbitraryCode = why != ""
		if r.ArbitraryCode && len(r.Leases) > 0 && r.Consequence < Irreversible {
			return r.Leases[0].At.Errorf("rule %s admits arbitrary code (%s), so it may lease only as irreversible; "+
				"set that consequence, or run a fixed program from outside the workspace", r.Name, why)
		}
	}
	return nil
}

func isInterpreter(program string) bool {
	switch strings.TrimRight(path.Base(program), "0123456789.") {
	case "sh", "ash", "bash", "dash", "ksh", "mksh", "zsh", "fish", "csh", "tcsh", "pwsh", "python", "pypy", "node", "nodejs",
		"deno", "bun", "tsx", "perl", "ruby", "php", "lua", "luajit", "Rscript", "julia", "tclsh", "awk", "gawk", "mawk":
		return true
	}
	return false
}

// takesCode knows the options, alone or ending a cluster as in -lc, after which interpreters read a program.
func takesCode(option string) bool {
	letters := cluster(option)
	return slices.Contains([]string{"--eval", "--command", "--print", "-p", "-r", "-E"}, option) ||
		len(letters) == len(option)-1 && (strings.HasSuffix(letters, "c") || strings.HasSuffix(letters, "e"))
}

// interpreterArgs is the template after an interpreter, which may stand behind a wrapper such as env.
func (r *Rule) interpreterArgs() (slots []slot, found bool) {
	slots = slices.Concat(r.grammar.lead, r.grammar.slots)
	if isInterpreter(r.Program) || isInterpreter(r.Executable) {
		return slots, true
	}
	i := slices.IndexFunc(slots, func(s slot) bool { return s.arg == nil && isInterpreter(s.word) })
	return slots[i+1:], i >= 0
}

func (r *Rule) interpretsPlaceholder() bool {
	slots, found := r.interpreterArgs()
	if !found {
		return false
	}
	for i, s := range slots {
		switch {
		case s.arg != nil:
			return s.arg.OneOf == nil || i > 0 && takesCode(slots[i-1].word)
		case !isOption(s.word) && (i == 0 || !isOption(slots[i-1].word) || takesCode(slots[i-1].word) || slots[i-1].word == "-m"):
			// The program is fixed, and what follows is its own.
			return slices.ContainsFunc(r.grammar.global.list, optionTakesCode)
		case !isOption(s.word) && i+1 < len(slots) && slots[i+1].arg != nil:
			return false // as in "python -u tool.py {x}"
		}
	}
	return r.Stdin && !slices.ContainsFunc(slots, func(s slot) bool { return !isOption(s.word) && s.word != "-" }) ||
		slices.ContainsFunc(slices.Concat(r.grammar.global.list, r.grammar.options.list), optionTakesCode)
}

func optionTakesCode(o *option) bool {
	return len(o.values) > 0 && slices.ContainsFunc(o.spellings, takesCode)
}

// script is the file that an interpreter's rule names as its program, if any.
func (s *Set) script(r *Rule) place {
	if r.Bare || r.Workspace == "" {
		return place{}
	}
	slots, found := r.interpreterArgs()
	i := slices.IndexFunc(slots, func(s slot) bool { return !isOption(s.word) })
	if !found || i < 0 || slots[i].arg != nil || i > 0 && (takesCode(slots[i-1].word) || slots[i-1].word == "-m") {
		return place{}
	}
	at, _ := resolve(s.files, r.Workspace, slots[i].word)
	return at
}
