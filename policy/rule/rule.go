// Package rule decides which of the operator's rules admits a command, and how grave that command is.
// Load reads allowlist entries, typed rules, floors and packs into a Set; Set.Match judges an argv against it.
// Facts about files come through Files, so nothing here but Disk does I/O.
package rule

import (
	"time"

	"github.com/genesisguard/genesisguard/policy/strictyaml"
)

// Rule is a typed rule or a bare allowlist entry. It is shared and must not be changed.
type Rule struct {
	Name        string
	Description string
	Capability  string // "" for a bare entry, which takes any

	Usage    string            // one line for people and agents
	Options  []string          // as declared
	Args     map[string]string // each placeholder's type in words
	Examples []string          // commands that it admits

	Program    string // as written
	Executable string // resolved at load; "" if missing
	Digest     string // covers all that decides what it admits and how that runs
	Bare       bool
	Pack       string // the built-in pack that it came from
	At         strictyaml.Position

	Consequence Consequence
	Approvals   int
	Timeout     time.Duration
	Stdin       bool
	Workspace   string // absolute, symlinks resolved; "" for none
	Env         map[string]string
	RunAs       string
	Sandbox     Sandbox
	Leases      []Lease
	// ArbitraryCode is whether the agent chooses the code that runs.
	ArbitraryCode bool

	order       int
	approvalsAt strictyaml.Position
	location    string   // the absolute program before symlinks are resolved
	grammar     *grammar // nil for a bare entry
	loose       *grammar // see grammar.loosened
	entry       entry    // of a bare entry
	examples    Examples
}

// The kinds of sandbox.
const (
	SandboxStrict = "strict"
	SandboxOpen   = "open"
	SandboxNone   = "none"
)

// Sandbox is what a command may reach beyond its workspace.
type Sandbox struct {
	Kind        string
	Read, Write []string // absolute, symlinks resolved
	Exec        []string // absolute; nil is unrestricted, empty is nothing else
	Network     bool     // any host
	Hosts       []string // only these, each host or host:port; Network is then false
	UnixSockets bool
}

// Lease lends a secret to a command, as a variable or as a file that a variable names.
type Lease struct {
	Secret  string              `yaml:"secret"`
	Env     string              `yaml:"env"`
	FileEnv string              `yaml:"file_env"`
	At      strictyaml.Position `yaml:"-" json:"-"`
}

// Match is a command that a rule admits. It may yet be Forbidden.
type Match struct {
	Rule        *Rule
	Executable  string // absolute, symlinks resolved; "" if the program of a bare entry is missing
	Dir         string // where to run; "" for a private empty directory
	Consequence Consequence
	Approvals   int                 // at least 1 if it is held
	Floor       string              // what raised Consequence or Approvals above the rule's, or ""
	Args        map[string][]string // the values of each placeholder, or as "..." the tail of a bare entry
	Flags       []string            // the options present, each in its first declared spelling, sorted
	Paths       []string            // resolved paths that argv names or may name; they need not exist
	ReadsStdin  bool                // the rule takes input, and argv names nothing in its place
}

// The reasons of a Miss.
const (
	NotInAllowlist = "command_not_in_allowlist"
	CwdNotAllowed  = "cwd_not_allowed"
)

// Miss is a command that no rule admits.
type Miss struct {
	Reason string
	Rule   string // the name of the nearest rule, or ""
	Detail string // what failed and what would be accepted; one line, safe to print, of bounded length
}
