package rule

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// numberOption is the spelling under which "-{n}" is filed.
const numberOption = "-{}"

// option is one declared option, in all its spellings.
type option struct {
	declared  string
	spellings []string
	values    []*argType
	// attached is whether its value must be in the same argument. Programs read an optional value only there, and
	// would take the next argument for an operand.
	attached bool
	optional bool
}

// name is the first declared spelling.
func (o *option) name() string {
	if o.spellings[0] == numberOption {
		return o.declared
	}
	return o.spellings[0]
}

// parseOption reads "-a|--all", "-n {count}", "--arg {k} {v}", "--format={f}", "-U{n}", "--color={when}?" or "-{n}".
func parseOption(declared string, typeOf func(name string) (*argType, error)) (*option, error) {
	head, tail := declared, ""
	if brace := strings.IndexByte(declared, '{'); brace >= 0 {
		head, tail = declared[:brace], declared[brace:]
	}
	o := &option{declared: declared, attached: tail != "" && !strings.HasSuffix(head, " ")}
	for word := range strings.FieldsSeq(tail) {
		name, suffix, ok := placeholder(word)
		if !ok || suffix != "" && suffix != "?" {
			return nil, fmt.Errorf("%s is not a value of an option; write {name} or {name}?", shown(word))
		}
		t, err := typeOf(name)
		if err != nil {
			return nil, err
		}
		o.values, o.optional = append(o.values, t), o.optional || suffix == "?"
	}
	if o.attached = o.attached || o.optional; o.attached && len(o.values) > 1 {
		return nil, errors.New(`an option with several values takes each as an argument of its own: "--name {a} {b}"`)
	}
	if head == "-" && o.attached && !o.optional {
		o.spellings = []string{numberOption}
		return o, nil
	}
	if tail != "" {
		head = strings.TrimSuffix(head, "=")
	}
	for spelling := range strings.SplitSeq(head, "|") {
		spelling = strings.TrimSpace(spelling)
		if !isOption(spelling) || spelling == "--" || strings.ContainsAny(spelling, " \t\r\n") {
			return nil, fmt.Errorf(`%s is not an option; write one an item, as "-v|--verbose" or "--name {value}"`, shown(spelling))
		}
		o.spellings = append(o.spellings, spelling)
	}
	return o, nil
}

func isOption(arg string) bool {
	return len(arg) > 1 && arg[0] == '-'
}

// optionTable holds the options that may stand in one part of a command.
type optionTable struct {
	list       []*option
	bySpelling map[string]*option
}

// add files an option and returns the one now filed, which is an earlier one if that said the same.
func (t *optionTable) add(o *option) (*option, error) {
	for _, spelling := range o.spellings {
		earlier := t.bySpelling[spelling]
		switch {
		case earlier == nil:
			continue
		case earlier.declared == o.declared:
			return earlier, nil
		case len(earlier.values)+len(o.values) == 1 && slices.Equal(earlier.spellings, o.spellings):
			// Declared both with and without a value.
			earlier.values, earlier.attached, earlier.optional = append(earlier.values, o.values...), true, true
			earlier.declared = fmt.Sprintf("%s={%s}?", strings.Join(o.spellings, "|"), earlier.values[0].name)
			return earlier, nil
		}
		return nil, fmt.Errorf("%s is already declared, as %s; keep one of the two", shown(spelling), shown(earlier.declared))
	}
	if t.bySpelling == nil {
		t.bySpelling = map[string]*option{}
	}
	for _, spelling := range o.spellings {
		t.bySpelling[spelling] = o
	}
	t.list = append(t.list, o)
	return o, nil
}

func (t *optionTable) declarations() []string {
	declared := make([]string, len(t.list))
	for i, o := range t.list {
		declared[i] = o.declared
	}
	return declared
}
