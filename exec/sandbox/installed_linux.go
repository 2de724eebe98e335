package sandbox

import (
	"fmt"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/sandbox/notify"
)

// Filter is a Box's seccomp filter, installed on a thread. The kernel compiles a filter at each installation, so one
// thread is best kept for all the commands that need the same.
type Filter struct {
	traits     traits
	supervisor atomic.Pointer[supervisor]
}

// InstallFilter restricts the calling thread for good. The caller has locked it, and never unlocks it.
//
// This process then answers some of the sandbox's system calls, for as long as anything is inside. Below Landlock
// ABI 6 it lets signals go to any of its descendants, so it should be their subreaper and run one sandbox at a time.
func (b *Box) InstallFilter() (*Filter, error) {
	f := &Filter{traits: b.traits}
	if f.answerFor(b); b.traits.none {
		return f, nil
	}
	if err := noNewPrivileges(); err != nil {
		return nil, fmt.Errorf("setting no_new_privs: %w", err)
	}
	listener, err := installFilter(b.entrance.Filter, b.entrance.Listens)
	if err != nil {
		return nil, fmt.Errorf("applying the seccomp filter: %w", err)
	}
	if b.entrance.Listens {
		go func() {
			notify.Serve(listener, f.handle)
			f.supervisor.Load().close()
		}()
	}
	return f, nil
}

// Lasts reports whether the filter can serve further Boxes. One with a proxy cannot: that ends with its thread.
func (f *Filter) Lasts() bool { return !f.traits.connects }

// Adopt makes the filter that of another Box, if it is the same filter. Nothing may be left of the last command.
func (f *Filter) Adopt(b *Box) bool {
	if f.traits != b.traits || !f.Lasts() {
		return false
	}
	f.answerFor(b)
	return true
}

func (f *Filter) answerFor(b *Box) {
	if b.supervisor.root == 0 {
		b.supervisor.root = os.Getpid()
	}
	f.supervisor.Store(b.supervisor)
}

func (f *Filter) handle(c *notify.Call) {
	// A caller that still waits after the load is of that supervisor's command, and not of the one before.
	if s := f.supervisor.Load(); c.StillWaits() == nil {
		s.handle(c)
	} else {
		c.Return(unix.EPERM)
	}
}
