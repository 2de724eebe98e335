package sandbox

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/sandbox/notify"
)

// Agent is what a confined agent's sandbox has beyond a command's.
type Agent struct {
	// GuardSocket is the one Unix socket that answers.
	GuardSocket string
	// BeforeGuardConnect, if set, is called before each connection to it. An error refuses the connection.
	BeforeGuardConnect func() error
	// Violated is sent a value, if it has room, whenever Box.Violations has something new.
	Violated chan struct{}
}

// PrepareAgent is Prepare for an agent, whose refused programs and connections are all reported.
// Another process enters the Box, through its Entrance: forking from a thread whose exec this process must
// answer can deadlock.
func PrepareAgent(s Spec, agent Agent) (*Box, error) {
	if s.Kind != Strict || s.Network || s.UnixSockets || s.Exec == nil {
		return nil, errors.New("an agent's sandbox is strict, lists its programs, and reaches only named hosts")
	}
	if level := Probe(); level.ABI > 0 && level.noListener != nil {
		return nil, fmt.Errorf("cannot confine an agent here: %w", level.noListener)
	}
	b, err := prepare(s, &agent)
	if err == nil {
		b.supervisor.violations.pending = agent.Violated
	}
	return b, err
}

// Entrance lets another process enter the Box. Its descriptor stays the Box's own.
func (b *Box) Entrance() Entrance { return b.entrance }

// exec reports a program that may not be started. Landlock is what refuses it: the path could change after this check.
func (s *supervisor) exec(c *notify.Call) {
	dir, pathArg, flags := unix.AT_FDCWD, 0, 0
	if c.Number == unix.SYS_EXECVEAT {
		dir, pathArg, flags = c.Int(0), 1, c.Int(4)
	}
	name, _ := c.String(pathArg)
	fd, err := c.Open(dir, name, flags)
	if err != nil { // as in a search of PATH
		c.Continue()
		return
	}
	defer closeFD(fd)
	path, stat, err := locate(fd)
	if !filepath.IsAbs(name) {
		name = path
	} else if dir, _ := follow(filepath.Dir(name)); dir == filepath.Dir(path) {
		name = filepath.Join(dir, filepath.Base(name)) // a search of PATH tries both /bin and /usr/bin
	}
	switch {
	case err != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG || stat.Mode&0o111 == 0:
	case isLoader(path):
		// Landlock must allow the loader for any program to start, and so cannot refuse this.
		s.violations.add("exec", name, "start the program itself rather than through the loader")
		c.Return(unix.EACCES)
		return
	case !s.granted.executes(path, stat):
		s.violations.add("exec", name, "add a rule for "+printable(filepath.Base(name))+
			" and call it by that name, or start it confined with --runtime "+printable(name))
	}
	c.Continue()
}

func isLoader(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, "ld-") && strings.Contains(name, ".so")
}
