package signed

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
)

// reasonOf is empty for no error, and shows up an error of the wrong type.
func reasonOf(err error) string {
	var refusal *Error
	switch {
	case err == nil:
		return ""
	case errors.As(err, &refusal):
		return refusal.Reason
	}
	return "not an *Error: " + err.Error()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func testKey(n byte) (ed25519.PrivateKey, ed25519.PublicKey) {
	key := ed25519.NewKeyFromSeed(bytes.Repeat([]byte{n}, ed25519.SeedSize))
	return key, key.Public().(ed25519.PublicKey)
}

type signable interface {
	model
	Sign(ed25519.PrivateKey, string)
	Verify(...ed25519.PublicKey) error
	JSON() []byte
}

type recordKind struct {
	name  string
	empty func() signable
	parse func([]byte) (signable, error)
}

func kindOf[T any](parse func([]byte) (*T, error)) recordKind {
	return recordKind{
		reflect.TypeFor[T]().Name(),
		func() signable { return any(new(T)).(signable) },
		func(data []byte) (signable, error) { record, err := parse(data); return any(record).(signable), err },
	}
}

func recordKinds() []recordKind {
	return []recordKind{kindOf(ParseDecision), kindOf(ParseToken), kindOf(ParseRequest), kindOf(ParseReceipt), kindOf(ParseRecord)}
}

// check parses and verifies, and gives the first reason for a refusal.
func (k recordKind) check(data []byte, key ed25519.PublicKey) string {
	record, err := k.parse(data)
	if err != nil {
		return reasonOf(err)
	}
	return reasonOf(record.Verify(key))
}

func randomText(random *rand.Rand) (text string) {
	pieces := []string{"a", "run", "\"", "\\", "/", "<&>", "\x00", "\n", "\x7f", "é", "\u2028", "😀", "\ufffd", "\xff", "\xed\xa0\x80", "\xe2\x82", "{", "["}
	for range random.IntN(5) {
		text += pieces[random.IntN(len(pieces))]
	}
	return text
}

// eachLeaf visits the fields of a struct by reflection, not by its table, so that a field which the table forgot shows.
func eachLeaf(v reflect.Value, path string, visit func(string, reflect.Value)) {
	if _, isTime := v.Interface().(Time); !isTime && v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() {
				eachLeaf(v.Field(i), path+"."+field.Name, visit)
			}
		}
		return
	}
	visit(path, v)
	if v.Kind() == reflect.Pointer && !v.IsNil() {
		eachLeaf(v.Elem(), path, visit)
	}
	if v.Kind() == reflect.Slice {
		for i := range v.Len() {
			eachLeaf(v.Index(i), path, visit)
		}
	}
}

// random makes a signed record. A full one has no null and no empty list.
func (k recordKind) random(random *rand.Rand, full bool) signable {
	fixed := map[string]any{
		".Version": int64(RecordVersion), ".PolicyBinding.ResolutionStatus": "resolved",
		".PolicyBinding.GateEvaluations.Mode": "observe", ".PolicyBinding.GateEvaluations.Outcome": "gate_error",
	}
	record := k.empty()
	eachLeaf(reflect.ValueOf(record).Elem(), "", func(path string, v reflect.Value) {
		switch present := full || random.IntN(3) > 0; {
		case fixed[path] != nil:
			v.Set(reflect.ValueOf(fixed[path]))
		case v.Kind() == reflect.String:
			v.SetString(randomText(random))
		case v.Kind() == reflect.Int64:
			v.SetInt(1 + random.Int64N(1<<62))
		case v.Kind() == reflect.Bool:
			v.SetBool(random.IntN(2) == 0)
		case v.Kind() == reflect.Struct:
			zone := time.FixedZone("", []int{0, 7200, -19800, 3601}[random.IntN(4)])
			v.Set(reflect.ValueOf(Time{Time: time.Unix(random.Int64N(1<<33), random.Int64N(2)*random.Int64N(1e9)).In(zone)}))
		case v.Kind() == reflect.Pointer && present:
			v.Set(reflect.New(v.Type().Elem()))
		case v.Kind() == reflect.Slice && present:
			n := 1 + random.IntN(3)
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
	})
	key, _ := testKey(1)
	record.Sign(key, randomText(random))
	return record
}

func eachKind(t *testing.T, test func(*testing.T, recordKind, *rand.Rand)) {
	for _, k := range recordKinds() {
		t.Run(k.name, func(t *testing.T) { test(t, k, rand.New(rand.NewPCG(1, 2))) })
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }
