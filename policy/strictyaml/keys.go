package strictyaml

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// layout says where in a struct each key goes.
type layout struct {
	fields    map[string][]int
	positions [][]int
}

func (l *layout) add(structure reflect.Type, prefix []int) {
	for field := range structure.Fields() {
		index := slices.Concat(prefix, field.Index)
		name, flags, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case flags == "inline":
			l.add(field.Type, index)
		case name == "-" && field.Type == reflect.TypeFor[Position]():
			l.positions = append(l.positions, index)
		case name != "-" && name != "":
			l.fields[name] = index
		}
	}
}

func (d *decoder) structure(node *yaml.Node, into reflect.Value, at Position) error {
	l := d.layouts[into.Type()]
	if l == nil {
		l = &layout{fields: map[string][]int{}}
		l.add(into.Type(), nil)
		d.layouts[into.Type()] = l
	}
	for _, index := range l.positions {
		into.FieldByIndex(index).Set(reflect.ValueOf(at))
	}
	return eachKey(node, at, func(key string, value *yaml.Node, at Position) error {
		if index, known := l.fields[key]; known {
			return d.value(value, into.FieldByIndex(index), at)
		}
		keys := slices.Sorted(maps.Keys(l.fields))
		if near := Nearest(key, keys); near != "" {
			return at.Errorf("unknown key; did you mean %s?", near)
		}
		return at.Errorf("unknown key; the keys here are %s", strings.Join(keys, ", "))
	})
}

func (d *decoder) mapping(node *yaml.Node, into reflect.Value, at Position) error {
	into.Set(reflect.MakeMap(into.Type()))
	return eachKey(node, at, func(key string, value *yaml.Node, at Position) error {
		element := reflect.New(into.Type().Elem()).Elem()
		err := d.value(value, element, at)
		into.SetMapIndex(reflect.ValueOf(key).Convert(into.Type().Key()), element)
		return err
	})
}

func eachKey(node *yaml.Node, at Position, visit func(key string, value *yaml.Node, at Position) error) error {
	if node.Kind != yaml.MappingNode && !isNull(node) {
		return mismatch(node, "a map, such as {key: value}", at)
	}
	lines := make(map[string]int, len(node.Content)/2)
	for pair := range slices.Chunk(node.Content, 2) {
		key, keyAt := pair[0], at.child(pair[0].Value, pair[0].Line)
		switch first, repeated := lines[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			return keyAt.Errorf("a key must be plain text; put it in quotes")
		case key.Tag == "!!merge":
			return keyAt.Errorf("merge keys are not supported; alias whole values, or write the keys out")
		case repeated:
			return keyAt.Errorf("already given on line %d; keep one of the two", first)
		}
		lines[key.Value] = key.Line
		if err := visit(key.Value, pair[1], keyAt); err != nil {
			return err
		}
	}
	return nil
}

// Nearest returns the name that word is most likely a misspelling of, or "".
func Nearest(word string, names []string) string {
	nearest, least := "", min(len(word)/3, 2)+2
	for _, name := range names {
		if len(word) >= len(name)+least {
			continue
		}
		if edits := distance(strings.ToLower(word), strings.ToLower(name)); edits < least {
			nearest, least = name, edits
		}
	}
	return nearest
}

// distance is Levenshtein's.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
