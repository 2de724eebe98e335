package signed

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestCanonical(t *testing.T) {
	for text, want := range map[string]string{
		` {"b":1, "😀":2, "\uffff":3, "":{"b":[],"a":{}}} `: `{"":{"a":{},"b":[]},"b":1,"\uffff":3,"\ud83d\ude00":2}`,
		`"\/<>&\u007f\u0000\b\u00E9"`:                      `"/<>&\u007f\u0000\b\u00e9"`,
		`[1E2,-0.0,0.00001,1e16,1e-999]`:                   `[100.0,-0.0,1e-05,1e+16,0.0]`,
		`[18446744073709551615,-9223372036854775808]`:      `[18446744073709551615,-9223372036854775808]`,
		`{"":1,"\u0000":{"":1,"":2}}`:                      "duplicate_key",
		`[18446744073709551616]`:                           "integer_out_of_range",
		`[-0]`:                                             "negative_zero",
		`[1e999]`:                                          "non_finite_number",
		`"\ud83d\u0041"`:                                   "lone_surrogate",
		"\"\xed\xa0\x80\"":                                 "invalid_json",
		`"\ud83d\q`:                                        "invalid_json",
		`"\ud83dx\q`:                                       "lone_surrogate",
		`{"a":1,}`:                                         "invalid_json",
		`[,1]`:                                             "invalid_json",
		`"\u+123"`:                                         "invalid_json",
		strings.Repeat("[", 64) + strings.Repeat("]", 64): strings.Repeat("[", 64) + strings.Repeat("]", 64),
		strings.Repeat("[", 65) + strings.Repeat("]", 65): "invalid_json",
	} {
		if got, err := Canonical([]byte(text)); string(got)+reasonOf(err) != want {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestDuplicatesAreFoundInObjectsOfEverySize(t *testing.T) {
	members := ""
	for size := range 2 * fewMembers {
		members += fmt.Sprintf(`"%d":{"%d":0},`, size, size+1)
		for last := range size + 2 {
			_, err := Canonical(fmt.Appendf(nil, `{%s"%d":0}`, members, last))
			if (reasonOf(err) == "duplicate_key") != (last <= size) {
				t.Fatalf("keys 0 to %d, then %d: %v", size, last, err)
			}
		}
	}
}

// FuzzJSON holds the reader to encoding/json: the same syntax, and the same values.
func FuzzJSON(f *testing.F) {
	f.Add([]byte(`{"b":[1,-2.5e-7,true,null],"a":"\ud83d\ude00é\n","c":{}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		out, err := Canonical(data)
		if err != nil {
			if reasonOf(err) == "invalid_json" && json.Valid(data) && utf8.Valid(data) && !strings.Contains(err.Error(), "nesting") {
				t.Errorf("refused valid JSON: %v", err)
			}
			return
		}
		if !reflect.DeepEqual(unmarshal[any](data), unmarshal[any](out)) || !bytes.Equal(out, must(Canonical(out))) {
			t.Errorf("became %s", out)
		}
	})
}

func FuzzRecords(f *testing.F) {
	for _, k := range recordKinds() {
		f.Add(k.random(rand.New(rand.NewPCG(1, 2)), true).JSON())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, k := range recordKinds() {
			record, err := k.parse(data)
			if err != nil {
				if strings.ContainsFunc(err.Error(), func(r rune) bool { return r < ' ' || r > '~' }) {
					t.Errorf("raw input in %q", err)
				}
				continue
			}
			if !bytes.Equal(record.JSON(), must(k.parse(record.JSON())).JSON()) {
				t.Errorf("%s does not read back", record.JSON())
			}
			// Verify rests on this: a decision not marked irregular is written back exactly as it was received.
			if d, ok := record.(*Decision); ok && d.irregular == nil {
				received := unmarshal[map[string]json.RawMessage](must(Canonical(data)))
				for _, name := range []string{"signature", "policy_binding", "attestation_binding"} {
					if name == "signature" || string(received[name]) == "null" {
						delete(received, name)
					}
				}
				if want := must(Canonical(must(json.Marshal(received)))); !bytes.Equal(signedForm(d), want) {
					t.Errorf("received %s, verifies %s", want, signedForm(d))
				}
			}
		}
	})
}
