//go:build !linux

package confine

import "syscall"

// Confinement is here so that programs that also hold a client build on every system. Start always fails.
type Confinement struct{ Probes []Probe }

func Start(Options) (*Confinement, error)             { return nil, ErrNotLinux }
func (*Confinement) Run() (syscall.WaitStatus, error) { return 0, ErrNotLinux }
func (*Confinement) Close()                           {}
func Raise(syscall.Signal)                            {}
