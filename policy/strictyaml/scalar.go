package strictyaml

import (
	"encoding"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// scalar reads the text as written, so that 1.10, 007 and no stay what they look like.
func scalar(node *yaml.Node, into reflect.Value, at Position) error {
	text := node.Value
	want, ok := "", true
	switch target := into.Addr().Interface().(type) {
	case *time.Duration:
		duration, err := time.ParseDuration(text)
		*target, want, ok = duration, "a duration, such as 30s, 10m or 2h", err == nil
	case encoding.TextUnmarshaler:
		want = "text"
		if node.Kind == yaml.ScalarNode && !isNull(node) {
			if err := target.UnmarshalText([]byte(text)); err != nil {
				return at.Errorf("%w", err)
			}
		}
	default:
		want, ok = basic(text, into)
	}
	if !ok || node.Kind != yaml.ScalarNode || isNull(node) {
		return mismatch(node, want, at)
	}
	return nil
}

func basic(text string, into reflect.Value) (want string, ok bool) {
	switch {
	case into.Kind() == reflect.String:
		into.SetString(text)
		return "text", true
	case into.Kind() == reflect.Bool:
		into.SetBool(strings.EqualFold(text, "true"))
		return "true or false", into.Bool() || strings.EqualFold(text, "false")
	case into.CanInt():
		n, err := strconv.ParseInt(text, 10, into.Type().Bits())
		into.SetInt(n)
		return "a whole number", err == nil
	case into.CanUint():
		n, err := strconv.ParseUint(text, 10, into.Type().Bits())
		into.SetUint(n)
		return "a whole number from 0 to " + strconv.FormatUint(^uint64(0)>>(64-into.Type().Bits()), 10), err == nil
	case into.CanFloat():
		n, err := strconv.ParseFloat(text, into.Type().Bits())
		into.SetFloat(n)
		return "a number", err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
	default:
		panic("strictyaml: cannot decode into " + into.Type().String())
	}
}

// mismatch does not repeat the value: a secret pasted in the wrong place must not reach a log.
func mismatch(node *yaml.Node, want string, at Position) error {
	switch {
	case isNull(node):
		return at.Errorf("has no value; give %s, or remove it", want)
	case node.Kind == yaml.SequenceNode:
		return at.Errorf("expected %s, found a list", want)
	case node.Kind == yaml.MappingNode && want == "text":
		return at.Errorf(`expected text, found a map; put quotes around text that holds { or ": "`)
	case node.Kind == yaml.MappingNode:
		return at.Errorf("expected %s, found a map", want)
	default:
		return at.Errorf("expected %s", want)
	}
}
