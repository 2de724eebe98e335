// Package strictyaml reads a configuration file in which nothing may be ignored or guessed. Every error names the
// file, the line and the key.
package strictyaml

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

const (
	maxDepth = 64
	// Aliases may add this many values to those that the file spells out.
	maxAliased = 1 << 20
)

// Shape is the form in which a value was written.
type Shape int

// The shapes of YAML.
const (
	Scalar Shape = iota
	List
	Map
)

// Union is a value that may be written in several shapes.
type Union interface {
	// Variant returns a pointer to decode that shape into.
	Variant(Shape) any
}

// Decode fills into, a pointer, from one YAML document. It handles structs by their `yaml` tags (with ",inline"),
// maps with string keys, slices, pointers, strings, booleans, numbers, time.Duration, encoding.TextUnmarshaler,
// Located and Union. A struct's field of type Position tagged `yaml:"-"` gets the position of the struct.
//
// A key with no value is an empty list or map, and an error for anything else.
func Decode(file string, data []byte, into any) error {
	stream := yaml.NewDecoder(bytes.NewReader(data))
	d := decoder{budget: len(data) + maxAliased, layouts: map[reflect.Type]*layout{}}
	for decoded := false; ; {
		var document yaml.Node
		if err := stream.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return syntaxError(file, data, err)
		}
		root := document.Content[0]
		if isNull(root) {
			continue
		}
		at := Position{File: file, Line: root.Line}
		if decoded {
			return at.Errorf("a second document begins here; remove the --- above it")
		}
		if err := d.value(root, reflect.ValueOf(into).Elem(), at); err != nil {
			return err
		}
		decoded = true
	}
}

func syntaxError(file string, data []byte, err error) error {
	at, message := Position{File: file}, strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(message, "line %d:", &at.Line); err == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	switch {
	case strings.Contains(message, "UTF-8"):
		message += "; save the file as UTF-8"
	case bytes.HasPrefix(data, []byte("```")):
		message += "; remove the ``` lines around the text"
	case bytes.Contains(data, []byte(":\u00a0")), bytes.Contains(data, []byte("\n\u00a0")):
		message += "; the file has a no-break space (U+00A0) where a plain space belongs"
	case bytes.Contains(data, []byte("\n\t")):
		message += "; indent with spaces, not tabs"
	case strings.Contains(message, "expected ',' or"), strings.Contains(message, "mapping values"):
		message += `; put quotes around a value that holds {, [, a comma or ": "`
	}
	return at.Errorf("not valid YAML: %s", message)
}

type decoder struct {
	budget, depth int
	layouts       map[reflect.Type]*layout
}

func (d *decoder) value(node *yaml.Node, into reflect.Value, at Position) error {
	d.budget--
	d.depth++
	defer func() { d.depth-- }()
	if d.budget < 0 || d.depth > maxDepth {
		return at.Errorf("aliases or nesting expand too far; write the values out")
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str" {
		return at.Errorf("tags such as %q are not supported; put the value in quotes", node.Tag)
	}
	switch target := into.Addr().Interface().(type) {
	case locator:
		return d.value(node, target.locate(at), at)
	case Union:
		return d.value(node, reflect.ValueOf(target.Variant(shapeOf(node))).Elem(), at)
	case *time.Duration, encoding.TextUnmarshaler:
		return scalar(node, into, at)
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return d.value(node, into.Elem(), at)
	case reflect.Struct:
		return d.structure(node, into, at)
	case reflect.Map:
		return d.mapping(node, into, at)
	case reflect.Slice:
		return d.list(node, into, at)
	default:
		return scalar(node, into, at)
	}
}

func (d *decoder) list(node *yaml.Node, into reflect.Value, at Position) error {
	if node.Kind != yaml.SequenceNode && !isNull(node) {
		return mismatch(node, "a list, such as [a, b]", at)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		if err := d.value(item, into.Index(i), Position{at.File, item.Line, at.Key + "[" + strconv.Itoa(i) + "]"}); err != nil {
			return err
		}
	}
	return nil
}

func shapeOf(node *yaml.Node) Shape {
	switch node.Kind {
	case yaml.SequenceNode:
		return List
	case yaml.MappingNode:
		return Map
	default:
		return Scalar
	}
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}
