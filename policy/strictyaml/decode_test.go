package strictyaml

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

type Limits struct {
	Port uint16  `yaml:"port"`
	Rate float64 `yaml:"rate"`
}

type oneOrMany struct {
	One  string
	Many []string
}

func (o *oneOrMany) Variant(shape Shape) any {
	if shape == Scalar {
		return &o.One
	}
	return &o.Many
}

type service struct {
	Limits  `yaml:",inline"`
	Name    Located[string]    `yaml:"name"`
	Count   *int               `yaml:"count"`
	On      bool               `yaml:"on"`
	Timeout time.Duration      `yaml:"timeout"`
	Address netip.Addr         `yaml:"address"`
	Tags    []string           `yaml:"tags"`
	Hosts   oneOrMany          `yaml:"hosts"`
	Parts   []service          `yaml:"parts"`
	ByName  map[string]service `yaml:"by_name"`
	At      Position           `yaml:"-"`
}

const sample = `name: web
port: 8080
rate: 0.5
count: 010
on: true
timeout: 1m30s
address: 192.0.2.1
tags: &tags [1.10, 007, no]
hosts: a
parts:
  - name: |
      two
      lines
    hosts: *tags
    tags:
by_name:
  db: {}
`

func decode(text string) error {
	return Decode("a.yaml", []byte(text), &service{})
}

func TestDecodeHoweverTheFileWasSaved(t *testing.T) {
	tags := []string{"1.10", "007", "no"}
	want := service{
		Limits: Limits{8080, 0.5}, Name: Located[string]{"web", Position{"a.yaml", 1, "name"}}, Count: new(10), On: true,
		Timeout: 90 * time.Second, Address: netip.MustParseAddr("192.0.2.1"), Tags: tags, Hosts: oneOrMany{One: "a"},
		Parts: []service{{
			Name: Located[string]{"two\nlines\n", Position{"a.yaml", 11, "parts[0].name"}}, Hosts: oneOrMany{Many: tags},
			Tags: []string{}, At: Position{"a.yaml", 11, "parts[0]"},
		}},
		ByName: map[string]service{"db": {At: Position{"a.yaml", 17, "by_name.db"}}},
		At:     Position{File: "a.yaml", Line: 1},
	}
	for name, text := range map[string]string{
		"clean": sample, "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "BOM": "\ufeff" + sample,
		"blank lines": sample + "\n  \n\n", "no final newline": strings.TrimSpace(sample), "an empty second document": sample + "---\n",
	} {
		var got service
		err := Decode("a.yaml", []byte(text), &got)
		if diff := cmp.Diff(want, got, cmp.Comparer(func(a, b netip.Addr) bool { return a == b })); err != nil || diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
	}
}

func TestAMistakeNamesFileLineAndKey(t *testing.T) {
	for text, want := range map[string]string{
		"nane: x":                    "a.yaml:1: nane: unknown key; did you mean name?",
		"Name: x":                    "a.yaml:1: Name: unknown key; did you mean name?",
		"parts:\n  - zzzzzz: x":      "a.yaml:2: parts[0].zzzzzz: unknown key; the keys here are address, by_name,",
		"on: true\non: false":        "a.yaml:2: on: already given on line 1",
		"by_name: {a: {}, 'a': {}}":  "a.yaml:1: by_name.a: already given",
		"on: yes":                    "a.yaml:1: on: expected true or false",
		"port: 65536":                "a.yaml:1: port: expected a whole number from 0 to 65535",
		"count: 1.5":                 "a.yaml:1: count: expected a whole number",
		"rate: nan":                  "a.yaml:1: rate: expected a number",
		"timeout: 30":                "a.yaml:1: timeout: expected a duration",
		"address: x":                 "a.yaml:1: address: ",
		"name:":                      "a.yaml:1: name: has no value",
		"name: {x}":                  "a.yaml:1: name: expected text, found a map; put quotes",
		"tags: a":                    "a.yaml:1: tags: expected a list",
		"tags:\n  - a\n  - [b]":      "a.yaml:3: tags[1]: expected text, found a list",
		"- a":                        "a.yaml:1: expected a map",
		"name: !!binary eA==":        "a.yaml:1: name: tags such as",
		"<<: {name: x}":              "a.yaml:1: <<: merge keys are not supported",
		"name: a\n---\nname: b":      "a.yaml:3: a second document begins here",
		"parts:\n\t- name: a":        "a.yaml:2: not valid YAML",
		"on: true\ntags: [a {b}]":    "put quotes around a value",
		"name:\u00a0a\non: true":     "a no-break space",
		"```yaml\nname: a\n```":      "remove the ``` lines",
		"name: \xe9":                 "save the file as UTF-8",
		"\"\\e[2J\": x":              `a.yaml:1: \x1b[2J: unknown key`,
		"parts: &p [{parts: *p}]":    "aliases or nesting expand too far",
		"on: true\nname: a\n  b: c ": "a.yaml:3: not valid YAML",
	} {
		if err := decode(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAMisplacedValueIsNotRepeated(t *testing.T) {
	for _, key := range []string{"port", "on", "timeout", "tags", "by_name"} {
		if err := decode(key + ": made-up-secret"); err == nil || strings.Contains(err.Error(), "made-up-secret") {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func TestAliasesCannotExpandWithoutBound(t *testing.T) {
	text := "by_name:\n  s0: &s0 {tags: [a, a, a, a, a, a, a, a, a]}\n"
	for i := range 12 {
		text += fmt.Sprintf("  s%d: &s%[1]d {parts: [%s]}\n", i+1, strings.Repeat(fmt.Sprintf("*s%d, ", i), 9))
	}
	if err := decode(text); err == nil || !strings.Contains(err.Error(), "expand too far") {
		t.Errorf("got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if err := decode(text); err != nil && (!strings.HasPrefix(err.Error(), "a.yaml") || strings.ContainsAny(err.Error(), "\x1b\n")) {
			t.Fatalf("got %q", err)
		}
	})
}
