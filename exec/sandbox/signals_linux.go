package sandbox

import (
	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/proctree"
	"github.com/genesisguard/genesisguard/exec/sandbox/notify"
)

// signal keeps signals inside the sandbox. Each of these calls has its target in a register, which cannot change.
func (s *supervisor) signal(c *notify.Call) {
	target := c.Int(0)
	switch {
	case target <= 0 && c.Number == unix.SYS_KILL:
		// A group's members can change, so the call cannot go on. This thread lacks the right to signal them.
		done := make(chan error)
		go func() { done <- s.signalGroup(c.TID, -target, unix.Signal(c.Int(1))) }()
		c.Return(<-done)
	case target <= 0:
		c.Return(unix.EINVAL)
	case proctree.Beneath(target, s.root):
		c.Continue()
	case unix.Kill(target, 0) == unix.ESRCH:
		c.Return(unix.ESRCH)
	default:
		c.Return(unix.EPERM)
	}
}

// signalGroup signals those members of a group that are inside. As for kill, group 0 is the caller's own, and
// group 1 is every process but the caller.
func (s *supervisor) signalGroup(caller, group int, signal unix.Signal) error {
	everyone := group == 1
	if group == 0 {
		self, _ := proctree.Find(caller)
		group = self.Group
	}
	err := error(unix.ESRCH)
	for _, p := range proctree.All() {
		member := p.Group == group
		if everyone {
			member = unix.Tgkill(p.PID, caller, 0) != nil
		}
		if member && proctree.Beneath(p.PID, s.root) {
			if failure := unix.Kill(p.PID, signal); err != nil {
				err = failure
			}
		}
	}
	return err
}
