package signed

import (
	"slices"
	"strconv"
	"strings"
)

// A model lists its members in wire order. That one table drives parsing, the wire form and the signed form.
type model interface{ members() []member }

type member struct {
	name string
	// field is a *string, *bool, *int64, *Time, model, nullable, list, oneOf or atLeast.
	field    any
	presence presence
}

// presence says what becomes of a member that is missing or null.
type presence uint8

const (
	required     presence = iota
	optional              // missing: null, empty or zero
	freshID               // missing: a new UUID
	now                   // missing: the time of reading
	signedIfSet           // optional; null is on the wire but not in the signed form
	writtenIfSet          // optional; null is in neither form
)

// A nullable is a pointer field, whose nil is JSON's null.
type nullable interface {
	get() any // nil for null
	create() any
}

type pointer[T any] struct{ to **T }

func orNull[T any](field **T) nullable { return pointer[T]{field} }

func (p pointer[T]) get() any {
	if *p.to == nil {
		return nil
	}
	return *p.to
}

func (p pointer[T]) create() any {
	*p.to = new(T)
	return *p.to
}

// A list is a slice field. Nil is written as [], and [] is read as nil.
type list interface {
	len() int
	item(i int) any
	resize(n int)
}

type slice[T any] struct{ of *[]T }

func listOf[T any](field *[]T) list { return slice[T]{field} }

func (s slice[T]) len() int       { return len(*s.of) }
func (s slice[T]) item(i int) any { return &(*s.of)[i] }
func (s slice[T]) resize(n int)   { *s.of = slices.Grow(*s.of, n)[:n] }

// oneOf is a string field that parses only with one of the given values.
type oneOf struct {
	field  *string
	values []string
}

// atLeast is an integer field, nullable or not, that parses only from a minimum up.
type atLeast struct {
	field   any
	minimum int64
}

func wireForm(record model) []byte {
	table := record.members()
	return wire.table(newBuffer(table), table)
}

// signedForm leaves out the record's own signature, its last member. A nested record's signature stays.
func signedForm(record model) []byte {
	table := record.members()
	return canonical.table(newBuffer(table), table[:len(table)-1])
}

func newBuffer(table []member) []byte { return make([]byte, 0, 64*len(table)) }

func (f form) table(out []byte, table []member) []byte {
	if f == canonical {
		slices.SortFunc(table, func(a, b member) int { return strings.Compare(a.name, b.name) })
	}
	out = append(out, '{')
	for _, m := range table {
		omitNull := m.presence == writtenIfSet || m.presence == signedIfSet && f == canonical
		if omitNull && m.field.(nullable).get() == nil {
			continue
		}
		out = append(append(append(comma(out), '"'), m.name...), '"', ':')
		out = f.field(out, m.field)
	}
	return append(out, '}')
}

func (f form) field(out []byte, field any) []byte {
	switch field := field.(type) {
	case nil:
		return append(out, "null"...)
	case *string:
		return f.text(out, *field)
	case *bool:
		return strconv.AppendBool(out, *field)
	case *int64:
		return strconv.AppendInt(out, *field, 10)
	case *Time:
		return append(field.spell(append(out, '"')), '"')
	case oneOf:
		return f.field(out, field.field)
	case atLeast:
		return f.field(out, field.field)
	case nullable:
		return f.field(out, field.get())
	case list:
		out = append(out, '[')
		for i := range field.len() {
			out = f.field(comma(out), field.item(i))
		}
		return append(out, ']')
	default:
		return f.table(out, field.(model).members())
	}
}
