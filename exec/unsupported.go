//go:build !linux

package exec

import (
	"context"
	"errors"
	"io/fs"
)

var errNotLinux = errors.New("the guard runs commands only on Linux")

// Pool and Slot are here so that programs that also hold a client build on every system. NewPool always fails.
type (
	Pool struct{}
	Slot struct{}
)

func NewPool(Options) (*Pool, error)                         { return nil, errNotLinux }
func (*Pool) Acquire(context.Context, string) (*Slot, error) { return nil, errNotLinux }
func (*Pool) Stats() (running, queued int)                   { return 0, 0 }
func (*Pool) Close()                                         {}
func (*Slot) Prepare(Job)                                    {}
func (*Slot) Run(context.Context, IO) Result                 { return Result{Outcome: SpawnFailed, Err: errNotLinux} }
func (*Slot) Release()                                       {}
func Identify(fs.FileInfo) FileID                            { return FileID{} }
