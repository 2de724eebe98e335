package sandbox

import (
	"cmp"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/egress"
)

// Box is a sandbox that is ready to be entered: once, and again for as long as it is Current.
type Box struct {
	entrance   Entrance
	traits     traits
	basis      basis
	supervisor *supervisor
}

// Prepare builds the ruleset and the filter. It may be called from any goroutine.
func Prepare(s Spec) (*Box, error) { return prepare(s, nil) }

func prepare(s Spec, agent *Agent) (*Box, error) {
	level := Probe()
	if err := level.Check(s); err != nil {
		return nil, err
	}
	if s.Kind == None {
		return &Box{entrance: Entrance{Ruleset: -1}, traits: traits{none: true}, supervisor: &supervisor{}}, nil
	}
	s.ABI = cmp.Or(s.ABI, level.ABI)
	if s.Kind == Open {
		s.Network, s.UnixSockets = true, true
	}
	hosts, err := egress.ParseHosts(s.Hosts)
	if err != nil {
		return nil, err
	}
	rules, err := buildRuleset(s)
	if err != nil {
		return nil, err
	}
	listens := level.noListener == nil
	t := traits{
		open: s.Kind == Open, network: s.Network, unixSockets: s.UnixSockets, execList: s.Exec != nil,
		modes: listens, signals: listens && s.ABI < abiScopes, connects: len(s.Hosts) > 0 || agent != nil, execs: agent != nil,
	}
	return &Box{
		entrance: Entrance{Ruleset: rules.fd, Filter: filterFor(t), Listens: listens}, traits: t, basis: rules.basis,
		supervisor: &supervisor{granted: rules.granted, hosts: hosts, proxied: len(s.Hosts) > 0, agent: agent},
	}, nil
}

// Current reports whether Prepare would build the same Box now. It is much the cheaper of the two.
func (b *Box) Current() bool { return !b.traits.connects && (b.traits.none || b.basis.holds()) }

// Enter restricts the calling thread for good: it is InstallFilter, and then the ruleset.
func (b *Box) Enter() error {
	if _, err := b.InstallFilter(); err != nil || b.traits.none {
		return err
	}
	return restrict(b.entrance.Ruleset)
}

// Ruleset returns the descriptor for landlock_restrict_self, or -1 if there is none to apply.
func (b *Box) Ruleset() int { return b.entrance.Ruleset }

// Env returns the variables that lead a command to the proxy for Spec.Hosts.
func (b *Box) Env() []string {
	if !b.supervisor.proxied {
		return nil
	}
	const url = "http://" + proxyAddress
	return []string{
		"HTTP_PROXY=" + url, "http_proxy=" + url, "HTTPS_PROXY=" + url, "https_proxy=" + url,
		"NO_PROXY=", "no_proxy=", "NODE_USE_ENV_PROXY=1",
	}
}

// Violations returns what has been refused since it was last called.
func (b *Box) Violations() []Violation { return b.supervisor.violations.take() }

// Close releases the Box, at any time after Enter. What has entered stays restricted.
func (b *Box) Close() {
	if b.entrance.Ruleset >= 0 {
		closeFD(b.entrance.Ruleset)
		b.entrance.Ruleset = -1
	}
}

// Entrance is all that another process needs to enter a Box.
type Entrance struct {
	Ruleset int // a descriptor
	Filter  []unix.SockFilter
	Listens bool
}

// Enter restricts the calling thread, and returns the listener for Box.Supervise.
func (e Entrance) Enter() (listener int, err error) {
	if err := noNewPrivileges(); err != nil {
		return -1, fmt.Errorf("setting no_new_privs: %w", err)
	}
	if err := restrict(e.Ruleset); err != nil {
		return -1, err
	}
	if listener, err = installFilter(e.Filter, e.Listens); err != nil {
		return -1, fmt.Errorf("applying the seccomp filter: %w", err)
	}
	return listener, nil
}

func restrict(ruleset int) error {
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(ruleset), 0, 0); errno != 0 {
		return fmt.Errorf("applying the Landlock ruleset: %w", errno)
	}
	return nil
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
