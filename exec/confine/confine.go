// Package confine starts an unmodified agent that can act only through the guard.
//
// [Start] builds the confinement and probes it from inside. [Confinement.Run] then runs the agent to its end.
//
// Three processes take part, all of the importing program's binary, which this package takes over before main.
// The launcher, which calls Start, answers the agent's exec and connect calls. Its child, the keeper, kills all
// that is inside when the agent or the launcher ends. The keeper's child enters the sandbox and becomes the agent.
package confine

import (
	"errors"
	"syscall"
	"time"

	"github.com/genesisguard/genesisguard/exec/sandbox"
)

// ErrNotLinux is what Start returns on other systems.
var ErrNotLinux = errors.New("confinement is Linux only; run the agent and its guard in a Linux machine or container")

// Options say what an agent is given. Paths are absolute.
type Options struct {
	// Argv is the entry program and its arguments. Without it, the confinement can only be probed.
	Argv []string
	// Runtime are programs, or directories of programs, that the agent may start besides.
	Runtime []string
	// Read and Write are added to the system's directories, the programs' installations and the identity.
	Read, Write []string
	// Hide is out of reach, whatever else is granted, but for the identity.
	Hide  []string
	Hosts []string
	// Env has NAME=value, or NAME for the launcher's own value.
	Env []string
	// User is whom a root launcher starts the agent as. If it is nil, the agent has the launcher's ids.
	User  *syscall.Credential
	Shims Shims
	// Report is given violations in batches, and the same batch again after an error. It is also called with
	// none before each connection to the guard, which an error refuses: a guard that does not know the launcher
	// would take the agent for it.
	Report func([]sandbox.Violation) error
	// ABI is the Landlock level to apply. Zero means the kernel's.
	ABI int
}

// Shims is what the stand-ins for the rules' programs need to know.
type Shims struct {
	Socket, Identity string
	Wait             time.Duration // for a held command's approver
	Programs         []string      // as the rules write them
}

// Area is the kind of way out that a probe tries.
type Area string

// The areas.
const (
	Programs  Area = "programs"
	Files     Area = "files"
	Processes Area = "processes"
	Network   Area = "network"
	// Reporting is about the attempts having been seen as violations.
	Reporting Area = "reporting"
)

// Probe is one attempt from inside a confinement.
type Probe struct {
	Area    Area
	Attempt string // completes "the agent could ..."
	Blocked bool
}
