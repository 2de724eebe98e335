package strictyaml

import (
	"fmt"
	"reflect"
	"strconv"

	"github.com/genesisguard/genesisguard/policy/quote"
)

// Position is where a value stood. The zero Position belongs to a value that came from a flag.
type Position struct {
	File string
	Line int
	Key  string // the dotted path, such as rules[2].sandbox.read
}

// String gives "file:line: key", less the parts that are unknown.
func (p Position) String() string {
	text := p.File
	if p.Line > 0 {
		text += ":" + strconv.Itoa(p.Line)
	}
	if text != "" && p.Key != "" {
		text += ": "
	}
	return quote.Text(text + p.Key)
}

// Errorf gives "file:line: key: message". It wraps with %w as fmt.Errorf does.
func (p Position) Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if p == (Position{}) {
		return err
	}
	return fmt.Errorf("%s: %w", p, err)
}

func (p Position) child(key string, line int) Position {
	if p.Key != "" {
		key = p.Key + "." + key
	}
	return Position{p.File, line, key}
}

// Located is a value that remembers where it stood. One that was absent has the zero Position.
type Located[T any] struct {
	Value T
	At    Position
}

type locator interface {
	locate(Position) reflect.Value
}

func (l *Located[T]) locate(at Position) reflect.Value {
	l.At = at
	return reflect.ValueOf(&l.Value).Elem()
}
