package rule

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/genesisguard/genesisguard/policy/quote"
)

// The values of `parsing`: how the program reads arguments that begin with a dash.
const (
	parseGetopt       = "getopt"
	parseOptionsFirst = "options_first" // the first operand ends the options, as with git config
	parseWholeWords   = "whole_words"   // options never cluster and -- does not end them, as with find
	parseNoOptions    = "no_options"    // every argument is an operand, as with echo
)

// maxSlots lets a set of slots, and the end, fit a uint64.
const maxSlots = 63

// slot is one word of a command's template: a fixed word, or a placeholder.
type slot struct {
	word              string // as written
	arg               *argType
	optional, repeats bool
}

// grammar is all the command lines that a rule admits.
type grammar struct {
	program         string
	lead            []slot // the subcommand: global options stand before it, the others after it
	slots           []slot // the operands
	global, options optionTable
	required        [][]*option // one of each group
	parsing         string
	types           map[string]*argType
}

func newGrammar(spec *Spec, cache patterns) (*grammar, error) {
	g := &grammar{parsing: spec.Parsing.Value, types: map[string]*argType{}}
	if !slices.Contains([]string{"", parseGetopt, parseOptionsFirst, parseWholeWords, parseNoOptions}, g.parsing) {
		return nil, spec.Parsing.At.Errorf("use %s, %s, %s or %s", parseGetopt, parseOptionsFirst, parseWholeWords, parseNoOptions)
	}
	// An error in a type has the type's position; it is kept apart so as not to get the user's as well.
	var typeErr error
	typeOf := func(name string) (*argType, error) {
		declared, ok := spec.Args[name]
		if !ok {
			return nil, fmt.Errorf("{%s} has no type; add it to args, as in `%s: {path: true}`", name, name)
		}
		if g.types[name] == nil {
			g.types[name], typeErr = newArgType(name, declared, cache)
		}
		return g.types[name], typeErr
	}
	for _, part := range []struct {
		lines []located[string]
		read  func(string, *Spec, typeSource) error
	}{
		{[]located[string]{spec.Command}, g.readTemplate},
		{spec.GlobalOptions, g.global.read},
		{spec.Options, g.options.read},
		{spec.Required, g.readRequired},
	} {
		for _, line := range part.lines {
			if err := part.read(line.Value, spec, typeOf); typeErr != nil {
				return nil, typeErr
			} else if err != nil {
				return nil, line.At.Errorf("%w", err)
			}
		}
	}
	return g, g.validate(spec)
}

type typeSource = func(name string) (*argType, error)

func (g *grammar) readTemplate(command string, spec *Spec, typeOf typeSource) error {
	words, err := split(command)
	if err != nil {
		return err
	}
	for i, word := range words {
		s := slot{word: word}
		name, suffix, isPlaceholder := placeholder(word)
		switch {
		case isPlaceholder && i == 0:
			return errors.New("the program must be a fixed word")
		case isPlaceholder && (suffix == "" || suffix == "?" || suffix == "..."):
			if s.arg, err = typeOf(name); err != nil {
				return err
			}
			s.optional, s.repeats = suffix != "", suffix == "..."
		case word == "...":
			return errors.New(`"..." belongs to allowlist entries; in a rule write {name}... and give it a type`)
		case isPlaceholder, embedsPlaceholder(word, spec.Args):
			return fmt.Errorf(`a placeholder is a whole argument, unlike %s; use a pattern, or declare an option as "--name={value}"`, shown(word))
		}
		g.slots = append(g.slots, s)
	}
	g.program, g.slots = words[0], g.slots[1:]
	n := slices.IndexFunc(g.slots, func(s slot) bool { return s.arg != nil || s.word == "--" })
	if n < 0 {
		n = len(g.slots)
	} else if first := g.slots[0]; n == 0 && len(spec.GlobalOptions) > 0 && first.arg != nil && !first.optional {
		n = 1
	}
	g.lead, g.slots = g.slots[:n], g.slots[n:]
	return nil
}

func embedsPlaceholder(word string, args map[string]ArgSpec) bool {
	for name := range args {
		if strings.Contains(word, "{"+name+"}") {
			return true
		}
	}
	return false
}

func (t *optionTable) read(declared string, _ *Spec, typeOf typeSource) error {
	o, err := parseOption(declared, typeOf)
	if err == nil {
		_, err = t.add(o)
	}
	return err
}

// readRequired takes spellings of declared options, any of which will do, or else a declaration.
func (g *grammar) readRequired(text string, _ *Spec, typeOf typeSource) error {
	o, err := parseOption(text, typeOf)
	if err != nil {
		return err
	}
	var group []*option
	for _, spelling := range o.spellings {
		for _, table := range []*optionTable{&g.options, &g.global} {
			if known := table.bySpelling[spelling]; known != nil && len(o.values) == 0 && !slices.Contains(group, known) {
				group = append(group, known)
			}
		}
	}
	if group == nil {
		if o, err = g.options.add(o); err != nil {
			return err
		}
		group = []*option{o}
	}
	g.required = append(g.required, group)
	return nil
}

func (g *grammar) validate(spec *Spec) error {
	at := spec.Command.At
	if len(g.slots) > maxSlots {
		return at.Errorf("more than %d words follow the first placeholder; split the rule", maxSlots)
	}
	if g.parsing == parseNoOptions && len(g.global.list)+len(g.options.list) > 0 {
		return spec.Parsing.At.Errorf("the rule declares options; remove them or this key")
	}
	if len(g.lead) == 0 && len(g.global.list) > 0 {
		return at.Errorf("global_options stand before a subcommand, and this command has none; move them to options")
	}
	bounded := spec.Consequence == Forbidden
	for _, s := range slices.Concat(g.lead, g.slots) {
		if s.arg != nil && s.arg.Text && s.repeats && !bounded {
			return at.Errorf("%s would admit any use of %s; put a subcommand before it, or give it a narrower type", s.word, shown(g.program))
		}
		if s.arg != nil && s.arg.Chdir {
			return s.arg.At.Errorf("chdir is for the value of an option, such as \"-C {dir}\"")
		}
		bounded = bounded || s.arg == nil && s.word != "--" || s.arg != nil && !s.arg.Text && !s.optional
	}
	for _, name := range slices.Sorted(maps.Keys(g.types)) {
		if t := g.types[name]; t.Receives != "" && g.types[t.Receives] == nil {
			return t.At.Errorf("receives names {%s}, which the command does not have", quote.Text(t.Receives))
		}
	}
	return nil
}
