package exec

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/sandbox"
)

// The pool sends a runner orders, and gets reports, as gob streams on a socket pair. Each plan is answered by one
// final report. Orders that come too late for their command are dropped.

type order struct {
	Plan   *plan // with three descriptors: the command's ends of its pipes
	Start  bool
	Stdin  bool // with Start: the pipe, not /dev/null
	Signal syscall.Signal
	Kill   bool
}

// plan is a Job with its leases laid open.
type plan struct {
	Path, Dir     string
	PathID, DirID FileID
	Argv, Env     []string
	InheritDir    bool
	NoScratch     bool
	Timeout       time.Duration
	Sandbox       sandbox.Spec
	User          *User
	Secrets       []lent
}

type lent struct {
	Name, Env, FileEnv string
	Variable           string
	File               []byte
}

// report says that the command has started or, if it has an Outcome, that nothing of it is left.
type report struct {
	PID        int
	Outcome    Outcome
	ExitCode   int
	Why        string
	Violations []sandbox.Violation
}

func newPlan(job Job) *plan {
	p := &plan{
		Path: job.Path, Dir: job.Dir, PathID: job.PathID, DirID: job.DirID, Argv: job.Argv, Env: job.Env,
		InheritDir: job.InheritDir, NoScratch: job.NoScratch, Timeout: job.Timeout, Sandbox: job.Sandbox, User: job.User,
	}
	for _, l := range job.Leases {
		p.Secrets = append(p.Secrets, lent{l.Secret.String(), l.Env, l.FileEnv, l.Secret.AsVariable(), l.Secret.AsFile()})
	}
	return p
}

// controlFD is the runner's end of the socket pair.
const controlFD = 3

// control is the runner's side of the wire. It blocks in the kernel, as a runner does one thing at a time.
type control struct {
	buffer   *bufio.Reader
	orders   *gob.Decoder
	reports  *gob.Encoder
	received []int // descriptors
}

func newControl() *control {
	c := &control{}
	c.buffer = bufio.NewReader(c)
	c.orders, c.reports = gob.NewDecoder(c.buffer), gob.NewEncoder(c)
	return c
}

func (c *control) next() (o order, err error) {
	err = c.orders.Decode(&o)
	return o, err
}

// tell ignores errors: that the guard is gone shows at the next read.
func (c *control) tell(r report) { _ = c.reports.Encode(r) }

func (c *control) Read(p []byte) (int, error) {
	var rights [64]byte
	n, rightsLen, _, _, err := unix.Recvmsg(controlFD, p, rights[:], unix.MSG_CMSG_CLOEXEC)
	switch {
	case errors.Is(err, unix.EINTR):
		return 0, nil
	case err != nil:
		return 0, err
	case n == 0:
		return 0, io.EOF
	}
	if messages, _ := unix.ParseSocketControlMessage(rights[:rightsLen]); len(messages) > 0 {
		c.received, err = unix.ParseUnixRights(&messages[0])
	}
	return n, err
}

func (c *control) Write(p []byte) (int, error) {
	return unix.SendmsgN(controlFD, p, nil, nil, unix.MSG_NOSIGNAL)
}
