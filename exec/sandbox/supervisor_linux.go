package sandbox

import (
	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/egress"
	"github.com/genesisguard/genesisguard/exec/sandbox/notify"
)

// supervisor answers the system calls that neither Landlock nor a filter can judge.
type supervisor struct {
	granted granted
	hosts   egress.Hosts
	proxied bool
	agent   *Agent
	root    int // the sandbox's processes are its descendants

	violations tally
	proxy      *egress.Proxy
	slots      chan struct{}
}

// Supervise takes over the listener that Entrance.Enter returned, and serves it until nothing is left inside.
// The processes inside are the descendants of root.
func (b *Box) Supervise(listener, root int) {
	s := b.supervisor
	s.root = root
	go func() {
		notify.Serve(listener, s.handle)
		s.close()
	}()
}

func (s *supervisor) close() {
	if s.proxy != nil {
		s.proxy.Close()
	}
}

func (s *supervisor) handle(c *notify.Call) {
	switch c.Number {
	case unix.SYS_CONNECT:
		s.connect(c)
	case unix.SYS_EXECVE, unix.SYS_EXECVEAT:
		s.exec(c)
	case unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO:
		s.signal(c)
	default:
		c.Return(s.changeMode(c))
	}
}
