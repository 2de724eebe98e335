// Package exec runs one command to its end, in a sandbox, and leaves nothing of it behind.
//
// Make one [Pool]. For each command, [Pool.Acquire] a [Slot], then Prepare, Run and Release it.
//
// Commands are children of runners: long-lived processes of the importing program's own binary, which this
// package takes over before main. A runner kills what is left of its command when that ends or the program dies;
// the pool does so when a runner dies. For that, [NewPool] makes the program a subreaper.
package exec

import (
	"errors"
	"io"
	"syscall"
	"time"

	"github.com/genesisguard/genesisguard/exec/lease"
	"github.com/genesisguard/genesisguard/exec/sandbox"
)

// Errors of [Pool.Acquire].
var (
	ErrBusy   = errors.New("too many commands are running and waiting; try again shortly")
	ErrClosed = errors.New("the guard is stopping")
)

// Options size a Pool.
type Options struct {
	Size       int    // commands at once; an eighth more, and at least one, are kept for owners with nothing running
	Queue      int    // callers that may wait for a slot
	ScratchDir string // the parent of private directories and lease files, for this pool alone
}

// Job is a command and all that it is given.
type Job struct {
	Path       string
	PathID     FileID // the executable as it was judged
	Argv       []string
	Dir        string // "" is the private directory
	DirID      FileID
	Env        []string // besides these: leases, the proxy for Sandbox.Hosts, and HOME and TMPDIR unless they are set here
	InheritDir bool     // Dir is entered with the guard's rights and not the user's, so no caller may choose it
	NoScratch  bool     // no HOME or TMPDIR is added, and there is a private directory only if Dir is ""
	Timeout    time.Duration
	Sandbox    sandbox.Spec // Program, Path, Leased, NonRoot, the private directory and lease files are filled in
	User       *User        // nil is the guard's own, without capabilities
	Leases     []lease.Lease
}

// User is whom a command runs as.
type User struct {
	UID, GID         uint32
	Groups           []uint32
	KeepCapabilities bool
}

// FileID tells a file from every other, and from itself once it has changed.
type FileID struct {
	Dev, Ino      uint64
	Size, CtimeNs int64
}

// IO connects a running command. Every field may be nil.
type IO struct {
	// Stdin nil is /dev/null. The command's end never waits for it, so one Read may outlast Run.
	Stdin io.Reader
	// Stdout and Stderr get redacted output, never at the same time or after Run has returned.
	// A slow writer slows the command; after an error the command has a broken pipe.
	Stdout, Stderr io.Writer
	Signals        <-chan syscall.Signal // for the command's process group
	Started        func(pid int)         // called before any output
}

// Outcome says how a command came to its end.
type Outcome int

// The outcomes.
const (
	Exited      Outcome = iota + 1 // by itself, or by a signal
	TimedOut                       // killed at its time limit
	Cancelled                      // killed, or never started, because its context or the pool ended
	SpawnFailed                    // never started
	Lost                           // its runner died or stalled, and whatever was left of it was killed
)

func (o Outcome) String() string {
	return map[Outcome]string{
		Exited: "exited", TimedOut: "timed_out", Cancelled: "cancelled", SpawnFailed: "spawn_failed", Lost: "lost",
	}[o]
}

// Result is the end of a command.
type Result struct {
	PID      int // 0 if the command is not known to have started
	Outcome  Outcome
	ExitCode int   // minus the signal, if one ended it; -1 if there is no exit status
	Err      error // why, unless it Exited; never holds a secret
	// Violations are the connections that Sandbox.Hosts refused, redacted.
	Violations []sandbox.Violation
}
