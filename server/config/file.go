package config

import (
	"time"

	"github.com/genesisguard/genesisguard/policy/rule"
	"github.com/genesisguard/genesisguard/policy/strictyaml"
)

type (
	text   = strictyaml.Located[string]
	number = strictyaml.Located[int]
)

// file is the configuration as it is written.
type file struct {
	Guard      text `yaml:"guard"`
	SigningKey text `yaml:"signing_key"`
	StateDir   text `yaml:"state_dir"`

	Socket        text     `yaml:"socket"`
	Host          text     `yaml:"host"`
	Port          *number  `yaml:"port"`
	MetricsListen text     `yaml:"metrics_listen"`
	AllowUIDs     []uint32 `yaml:"allow_uids"`

	Operators    map[string][]text `yaml:"operators"`
	TokenIssuers map[string][]text `yaml:"token_issuers"`
	Agents       map[string]agent  `yaml:"agents"`
	Admins       map[string]admin  `yaml:"admins"`
	Decisions    []text            `yaml:"decisions"`
	DecisionDir  text              `yaml:"decision_dir"`

	Path    text              `yaml:"path"`
	PassEnv []string          `yaml:"pass_env"`
	Secrets map[string]secret `yaml:"secrets"`
	Protect []text            `yaml:"protect"`

	MaxCommands      number                            `yaml:"max_commands"`
	MaxHoldsPerAgent number                            `yaml:"max_holds_per_agent"`
	HoldLifetime     strictyaml.Located[time.Duration] `yaml:"hold_lifetime"`

	rule.Document `yaml:",inline"`
}

type agent struct {
	Keys     []text              `yaml:"keys"`
	UID      *uint32             `yaml:"uid"`
	Confined bool                `yaml:"confined"`
	At       strictyaml.Position `yaml:"-"`
}

type admin struct {
	BearerSHA256 text                       `yaml:"bearer_sha256"`
	UID          *uint32                    `yaml:"uid"`
	Can          strictyaml.Located[[]text] `yaml:"can"`
	At           strictyaml.Position        `yaml:"-"`
}

type secret struct {
	File       string              `yaml:"file"`
	Env        string              `yaml:"env"`
	Credential string              `yaml:"credential"`
	Redact     []text              `yaml:"redact"`
	At         strictyaml.Position `yaml:"-"`
}
