package sandbox

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/genesisguard/genesisguard/exec/egress"
)

// The Landlock levels that first gave each protection.
const (
	abiRefer    = 2
	abiTruncate = 3
	abiTCP      = 4
	abiIoctl    = 5
	abiScopes   = 6
)

// Level is what a kernel can enforce.
type Level struct {
	// ABI is the Landlock level, or zero where there is no Landlock.
	ABI int

	noSeccomp  error
	noListener error
}

var probed = sync.OnceValue(probe)

// Probe returns this kernel's level.
func Probe() Level { return probed() }

// Check says why this level cannot enforce the Spec, if it cannot.
func (l Level) Check(s Spec) error {
	switch {
	case s.Kind == None:
		return nil
	case s.Kind != Strict && s.Kind != Open:
		return fmt.Errorf("unknown sandbox kind %q: use strict, open or none", s.Kind)
	case l.ABI == 0:
		return errors.New("this kernel has no Landlock: use Linux 5.13 or later with landlock in its lsm= list, " +
			"or run unprotected with sandbox: none (--no-sandbox)")
	case l.noSeccomp != nil:
		return fmt.Errorf("this kernel takes no seccomp filter (%w): use one with CONFIG_SECCOMP_FILTER, "+
			"or run unprotected with sandbox: none (--no-sandbox)", l.noSeccomp)
	case s.ABI < 0 || s.ABI > l.ABI:
		return fmt.Errorf("this kernel has Landlock ABI %d, not %d: ask for a level from 1 to %d", l.ABI, s.ABI, l.ABI)
	case len(s.Hosts) > 0 && (s.Kind == Open || s.Network || s.UnixSockets):
		return errors.New("a list of hosts would be no limit together with an open sandbox, the whole network or " +
			"Unix sockets: keep one or the other")
	case len(s.Hosts) > 0 && l.noListener != nil:
		return fmt.Errorf("cannot limit the network to hosts here (%w): use network: true, or no network", l.noListener)
	}
	if _, err := egress.ParseHosts(s.Hosts); err != nil {
		return err
	}
	for _, path := range slices.Concat(s.Read, s.Write, s.Hide) {
		if !filepath.IsAbs(path) {
			return fmt.Errorf("the sandbox path %q is relative: give it in full", path)
		}
	}
	return nil
}

// Lacks says in words which protections this level cannot give.
func (l Level) Lacks() []string {
	if l.ABI == 0 || l.noSeccomp != nil {
		return []string{"no sandbox: commands can do all that their uid can (needs Landlock and seccomp, Linux 5.13)"}
	}
	var lacks []string
	if l.ABI < abiRefer {
		lacks = append(lacks, "commands cannot move or link files between directories (needs Landlock ABI 2, Linux 5.19)")
	}
	if l.ABI < abiTruncate {
		lacks = append(lacks, "commands can truncate any file that their uid may write (needs Landlock ABI 3, Linux 6.2)")
	}
	if l.noListener != nil {
		why := fmt.Sprintf(" (%v)", l.noListener)
		lacks = append(lacks, "commands can change the mode of any file that their uid owns"+why,
			"no confinement, and no network by host"+why)
		if l.ABI < abiScopes {
			lacks = append(lacks, "commands can signal any process of their uid"+why)
		}
	}
	return lacks
}
