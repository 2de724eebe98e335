package rule

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// value is an operand, or the value of an option.
type value struct {
	text  string
	index int      // in argv
	arg   *argType // nil for a fixed word, and for an operand until it is bound
	// dashed marks an operand that the program would read as an option, so that only a fixed word can match it.
	dashed bool
}

// reading is an argv divided as the program will divide it.
type reading struct {
	argv     []string
	whole    bool // see parseWholeWords
	next     int
	options  []*option // distinct
	values   []value   // of the subcommand and the options
	operands []value
}

// scan divides argv into subcommand, options and operands. It checks no type but that of the subcommand.
func (g *grammar) scan(argv []string) (*reading, *failure) {
	r := &reading{argv: argv, next: 1, whole: g.parsing == parseWholeWords}
	if f := g.scanLead(r); f != nil {
		return nil, f
	}
	// A fixed option may take the next argument as its value, so no other option may come between them.
	glued := len(g.lead) > 0 && isOption(g.lead[len(g.lead)-1].word) && len(g.slots) > 0 && g.slots[0].mayBeValue()
	for ended := g.parsing == parseNoOptions; r.next < len(argv); {
		arg := argv[r.next]
		operand := value{text: arg, index: r.next, dashed: !ended && strings.HasPrefix(arg, "-")}
		fixed := -1
		if operand.dashed && g.options.bySpelling[arg] == nil {
			fixed = slices.IndexFunc(g.slots, func(s slot) bool { return s.arg == nil && s.word == arg })
		}
		switch {
		case ended, glued, !isOption(arg), fixed >= 0:
			r.operands = append(r.operands, operand)
			r.next++
			ended = ended || arg == "--" || g.parsing == parseOptionsFirst && !glued && fixed < 0
			glued = fixed >= 0 && !ended && fixed+1 < len(g.slots) && g.slots[fixed+1].mayBeValue()
		case arg == "--" && !r.whole:
			ended = true
			r.next++
		default:
			if f := r.option(&g.options, atOption); f != nil {
				return nil, f
			}
		}
	}
	for _, group := range g.required {
		if !slices.ContainsFunc(group, func(o *option) bool { return slices.Contains(r.options, o) }) {
			return nil, fail(atRequired, 0, "%s is required", anyOf(group))
		}
	}
	return r, nil
}

func (s slot) mayBeValue() bool {
	return !s.optional && !isOption(s.word)
}

func (g *grammar) scanLead(r *reading) *failure {
	for len(g.global.list) > 0 && r.next < len(r.argv) && isOption(r.argv[r.next]) && r.argv[r.next] != g.lead[0].word {
		if f := r.option(&g.global, atSubcommand); f != nil {
			return f
		}
	}
	for i, s := range g.lead {
		if r.next == len(r.argv) {
			return fail(atSubcommand, r.next, "%s is missing", s)
		}
		arg := r.argv[r.next]
		if s.arg == nil && arg != s.word || s.arg != nil && (strings.HasPrefix(arg, "-") || !s.arg.accepts(arg)) {
			f := fail(atSubcommand, r.next, "found %s where %s belongs", shown(arg), expected{s})
			if i == 0 {
				f.subcommand = arg
			}
			return f
		}
		r.values = append(r.values, value{text: arg, index: r.next, arg: s.arg})
		r.next++
	}
	return nil
}

// option reads the next argument, which begins with a dash, and any values that follow it.
func (r *reading) option(table *optionTable, stage stage) *failure {
	index, arg := r.next, r.argv[r.next]
	r.next++
	if o := table.bySpelling[arg]; o != nil && arg != numberOption {
		return r.separate(o, index, stage)
	}
	name, text, _ := strings.Cut(arg, "=")
	if o := table.bySpelling[name]; o != nil && len(name) > 2 && name != numberOption && (!r.whole || name[1] == '-') {
		return r.attached(o, text, index, stage)
	}
	if o := table.bySpelling[numberOption]; o != nil && strings.Trim(arg[1:], "0123456789") == "" {
		return r.attached(o, arg[1:], index, stage)
	}
	if r.whole {
		return unknownOption{arg, "", table}.at(stage, index)
	}
	for rest := arg[1:]; ; {
		_, size := utf8.DecodeRuneInString(rest)
		o := table.bySpelling["-"+rest[:size]]
		if o == nil {
			return unknownOption{arg, "-" + rest[:size], table}.at(stage, index)
		}
		if rest = rest[size:]; rest == "" {
			return r.separate(o, index, stage)
		}
		if len(o.values) > 0 {
			// Some programs read -f=x as the value "x", others as "=x". A path must be safe either way.
			if len(rest) > 1 && rest[0] == '=' {
				if o.values[0].Path {
					r.values = append(r.values, value{text: rest, index: index, arg: o.values[0]})
				}
				rest = rest[1:]
			}
			return r.attached(o, rest, index, stage)
		}
		r.saw(o)
	}
}

func (r *reading) separate(o *option, index int, stage stage) *failure {
	r.saw(o)
	if o.optional {
		return nil
	}
	if o.attached || r.next+len(o.values) > len(r.argv) {
		return fail(stage, index, "%s lacks its value; write it as %s", shown(r.argv[index]), anyOf([]*option{o})).nearer()
	}
	for _, t := range o.values {
		if t.AttachDash && strings.HasPrefix(r.argv[r.next], "-") {
			return fail(stage, index, "the value %s begins with -, so attach it to %s, as in -xVALUE or --name=VALUE",
				shown(r.argv[r.next]), shown(r.argv[index])).nearer()
		}
		r.values = append(r.values, value{text: r.argv[r.next], index: r.next, arg: t})
		r.next++
	}
	return nil
}

func (r *reading) attached(o *option, text string, index int, stage stage) *failure {
	if len(o.values) != 1 {
		return fail(stage, index, "%s cannot have a value attached; write it as %s", shown(r.argv[index]), anyOf([]*option{o})).nearer()
	}
	r.saw(o)
	r.values = append(r.values, value{text: text, index: index, arg: o.values[0]})
	return nil
}

func (r *reading) saw(o *option) {
	if !slices.Contains(r.options, o) {
		r.options = append(r.options, o)
	}
}
