package rule

import (
	"time"

	"github.com/genesisguard/genesisguard/policy/strictyaml"
)

type located[T any] = strictyaml.Located[T]

func isSet[T comparable](l located[T]) bool {
	return l != located[T]{}
}

// Document is the part of a configuration file that is about rules, and the whole of an included file.
type Document struct {
	Workspace  strictyaml.Located[string]              `yaml:"workspace"`
	Env        map[string]string                       `yaml:"env"`
	Include    []strictyaml.Located[string]            `yaml:"include"`
	Allowlist  []strictyaml.Located[string]            `yaml:"allowlist"`
	Defaults   Spec                                    `yaml:"defaults"` // for the rules of this file alone
	OptionSets map[string][]strictyaml.Located[string] `yaml:"option_sets"`
	Rules      []Spec                                  `yaml:"rules"`
	Floors     []FloorSpec                             `yaml:"floors"`
	Override   map[string]Spec                         `yaml:"override"` // by name, or by a pattern with *
	Disable    []strictyaml.Located[string]            `yaml:"disable"`
	At         strictyaml.Position                     `yaml:"-"`
}

// Spec is a rule as it is written.
type Spec struct {
	Name          string                            `yaml:"name"`
	Description   string                            `yaml:"description"`
	Capability    string                            `yaml:"capability"`
	Command       strictyaml.Located[string]        `yaml:"command"`
	GlobalOptions []strictyaml.Located[string]      `yaml:"global_options"`
	Options       []strictyaml.Located[string]      `yaml:"options"`
	OptionSets    []strictyaml.Located[string]      `yaml:"option_sets"`
	Required      []strictyaml.Located[string]      `yaml:"required"`
	Parsing       strictyaml.Located[string]        `yaml:"parsing"`
	Args          map[string]ArgSpec                `yaml:"args"`
	Consequence   Consequence                       `yaml:"consequence"`
	Approvals     strictyaml.Located[int]           `yaml:"approvals"`
	Timeout       strictyaml.Located[time.Duration] `yaml:"timeout"`
	Stdin         strictyaml.Located[bool]          `yaml:"stdin"`
	Workspace     strictyaml.Located[string]        `yaml:"workspace"`
	Env           map[string]string                 `yaml:"env"`
	RunAs         string                            `yaml:"run_as"`
	Sandbox       SandboxSpec                       `yaml:"sandbox"`
	Lease         []Lease                           `yaml:"lease"`
	Examples      Examples                          `yaml:"examples"`
	At            strictyaml.Position               `yaml:"-"`
}

// ArgSpec is the type of a placeholder.
type ArgSpec struct {
	OneOf   []string `yaml:"one_of"`
	Pattern *string  `yaml:"pattern"`
	Range   []int64  `yaml:"range"`
	Text    bool     `yaml:"text"`
	Path    bool     `yaml:"path"`

	Also          []string            `yaml:"also"`
	Description   string              `yaml:"description"`
	AttachDash    bool                `yaml:"attach_dash"`
	Chdir         bool                `yaml:"chdir"`
	IfExists      Consequence         `yaml:"if_exists"`
	Receives      string              `yaml:"receives"`
	ReplacesStdin bool                `yaml:"replaces_stdin"`
	At            strictyaml.Position `yaml:"-"`
}

// Examples are commands, written as allowlist entries are, with the verdict that each must get.
type Examples struct {
	Allow  []strictyaml.Located[string] `yaml:"allow"`
	Hold   []strictyaml.Located[string] `yaml:"hold"`
	Refuse []strictyaml.Located[string] `yaml:"refuse"`
}

// FloorSpec is a floor as it is written.
type FloorSpec struct {
	Name      string                  `yaml:"name"` // optional, for `disable`
	Match     string                  `yaml:"match"`
	Except    []string                `yaml:"except"` // rules whose commands only look as if they matched
	AtLeast   Consequence             `yaml:"at_least"`
	Approvals strictyaml.Located[int] `yaml:"approvals"`
	At        strictyaml.Position     `yaml:"-"`
}

// SandboxSpec is the name of a kind of sandbox, or a map of what a strict one may reach.
type SandboxSpec struct {
	kind  located[string]
	reach *reachSpec
}

// Variant implements strictyaml.Union.
func (s *SandboxSpec) Variant(shape strictyaml.Shape) any {
	if shape == strictyaml.Scalar {
		return &s.kind
	}
	return &s.reach
}

type reachSpec struct {
	Read        []located[string] `yaml:"read"`
	Write       []located[string] `yaml:"write"`
	Exec        switchOrList      `yaml:"exec"`
	Network     switchOrList      `yaml:"network"`
	UnixSockets located[bool]     `yaml:"unix_sockets"`
}

// switchOrList is true for all, false for none, or a list.
type switchOrList struct {
	all  located[bool]
	list []located[string]
}

func (s *switchOrList) Variant(shape strictyaml.Shape) any {
	if shape == strictyaml.Scalar {
		return &s.all
	}
	return &s.list
}
