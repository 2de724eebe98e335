package signed

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// A decoder fills a model from a tree. It notes, rather than returns, the faults that a decision reports
// only after its signature has been checked.
type decoder struct {
	path      []string
	unknown   *Error // the first member that no table has
	respelled *Error // the first place where the model writes back something else than it read
}

// parse reads a record that is verified over its model.
func parse[T any, M interface {
	*T
	model
}](data []byte) (*T, error) {
	root, err := readJSON(data, maxValues)
	if err != nil {
		return nil, err
	}
	record := new(T)
	if err := decode(root, M(record)); err != nil {
		return nil, err
	}
	return record, nil
}

func decode(root tree, record model) *Error {
	var d decoder
	if err := d.field(root, record); err != nil {
		return err
	}
	return d.unknown
}

func (d *decoder) where() string {
	if len(d.path) == 0 {
		return "the record"
	}
	return strings.Join(d.path, ".")
}

func (d *decoder) mustBe(what string) *Error {
	return refuse("invalid_field", "%s must be %s; have its issuer correct it", d.where(), what)
}

func (d *decoder) noteRespelled(how string) {
	if d.respelled == nil {
		d.respelled = refuse("non_canonical_form", "%s %s; have its issuer sign the canonical form", d.where(), how)
	}
}

func (d *decoder) table(object tree, table []member) *Error {
	var present uint64 // a bit for each row; no table has more than 64
	next := 0
	for value := range object.children {
		row := next // members usually come in wire order
		if row == len(table) || table[row].name != value[0].key {
			row = slices.IndexFunc(table, func(m member) bool { return m.name == value[0].key })
		}
		if row < 0 {
			if d.unknown == nil {
				d.unknown = refuse("unknown_field", "%s has the unknown member %s; have it issued without, or upgrade GenesisGuard",
					d.where(), shown(value[0].key))
			}
			continue
		}
		present, next = present|1<<row, row+1
		if err := d.member(value, table[row]); err != nil {
			return err
		}
	}
	for row, m := range table {
		if present&(1<<row) == 0 {
			if err := d.fillDefault(m); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *decoder) member(value tree, m member) *Error {
	if d.path == nil {
		d.path = make([]string, 0, 4)
	}
	d.path = append(d.path, m.name)
	if m.presence == writtenIfSet && value[0].kind == kindNull {
		d.noteRespelled("is null, not left out")
	}
	err := d.field(value, m.field)
	d.path = d.path[:len(d.path)-1]
	return err
}

func (d *decoder) fillDefault(m member) *Error {
	switch m.presence {
	case required:
		return refuse("missing_field", "%s lacks %s; check that it is the right kind of record, and complete", d.where(), m.name)
	case signedIfSet, writtenIfSet:
		return nil
	case freshID:
		*m.field.(*string) = NewID()
	case now:
		*m.field.(*Time) = At(time.Now())
	}
	d.noteRespelled("lacks " + m.name)
	return nil
}

func (d *decoder) field(value tree, field any) *Error {
	kind, text := value[0].kind, value[0].text
	switch field := field.(type) {
	case *string:
		if kind != kindString {
			return d.mustBe("a string")
		}
		*field = text
	case *bool:
		if kind != kindBool {
			return d.mustBe("true or false")
		}
		*field = text == "true"
	case *int64:
		n, err := strconv.ParseInt(text, 10, 64)
		if kind != kindInteger || err != nil {
			return d.mustBe("an integer below 2^63")
		}
		*field = n
	case *Time:
		return d.time(value[0], field)
	case oneOf:
		if !slices.Contains(field.values, text) {
			return d.mustBe("one of " + strings.Join(field.values, ", "))
		}
		return d.field(value, field.field)
	case atLeast:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && n < field.minimum {
			return d.mustBe("at least " + strconv.FormatInt(field.minimum, 10))
		}
		return d.field(value, field.field)
	case nullable:
		if kind != kindNull {
			return d.field(value, field.create())
		}
	case list:
		return d.list(value, field)
	default:
		if kind != kindObject {
			return d.mustBe("an object")
		}
		return d.table(value, field.(model).members())
	}
	return nil
}

func (d *decoder) time(value node, field *Time) *Error {
	var ok bool
	if *field, ok = parseTime(value.text); !ok || value.kind != kindString {
		return d.mustBe("a timestamp such as 2026-01-01T00:00:00Z")
	}
	var buffer [32]byte
	if spelled := field.spell(buffer[:0]); string(spelled) != value.text {
		d.noteRespelled("is not spelled " + string(spelled))
	}
	return nil
}

func (d *decoder) list(array tree, field list) *Error {
	if array[0].kind != kindArray {
		return d.mustBe("a list")
	}
	count := 0
	for range array.children {
		count++
	}
	field.resize(count)
	i := 0
	for item := range array.children {
		if err := d.member(item, member{name: strconv.Itoa(i), field: field.item(i)}); err != nil {
			return err
		}
		i++
	}
	return nil
}
