package sandbox

import (
	"cmp"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Box is a sandbox that is ready to be entered.
type Box struct {
	rules  *ruleset
	filter []unix.SockFilter
}

// Prepare builds the ruleset and the filter. It may be called from any goroutine.
func Prepare(s Spec) (*Box, error) {
	level := Probe()
	if err := level.Check(s); err != nil {
		return nil, err
	}
	if s.Kind == None {
		return &Box{}, nil
	}
	s.ABI = cmp.Or(s.ABI, level.ABI)
	if s.Kind == Open {
		s.Network, s.UnixSockets = true, true
	}
	rules, err := buildRuleset(s)
	if err != nil {
		return nil, err
	}
	return &Box{rules: rules, filter: filterFor(traits{
		network: s.Network, unixSockets: s.UnixSockets, ipc: s.Kind == Open, execList: s.Exec != nil,
	})}, nil
}

// Enter restricts the calling thread for good. The caller has locked it, and never unlocks it.
func (b *Box) Enter() error {
	if b.rules == nil {
		return nil
	}
	if err := noNewPrivileges(); err != nil {
		return fmt.Errorf("setting no_new_privs: %w", err)
	}
	if _, _, errno := unix.RawSyscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(b.rules.fd), 0, 0); errno != 0 {
		return fmt.Errorf("applying the Landlock ruleset: %w", errno)
	}
	if _, err := installFilter(b.filter, false); err != nil {
		return fmt.Errorf("applying the seccomp filter: %w", err)
	}
	return nil
}

// Close releases the Box, at any time after Enter. What has entered stays restricted.
func (b *Box) Close() {
	if b.rules != nil {
		b.rules.close()
	}
}

func noNewPrivileges() error { return unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) }

func installFilter(filter []unix.SockFilter, listen bool) (listener int, err error) {
	var flags uintptr
	if listen {
		// Without the second flag, a signal makes the kernel repeat a call that has already been carried out.
		flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}
