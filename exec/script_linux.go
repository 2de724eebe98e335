package exec

import (
	"fmt"
	"syscall"
	"unsafe"
)

// A command's process begins as a child that shares the runner's memory, and there performs a list of system calls
// that ends in execve. It has no stack and runs no Go. Unlike the child of os/exec it does not hold up the thread
// that made it, so it can be made while the guard commits. And it can enter the Landlock domain by itself: a thread of
// the runner's in that domain could be signalled by the command.

// step is one system call. The child stores what it returned.
type step struct {
	trap   uintptr
	args   [6]uintptr
	result int
	what   string // completes "cannot ..."
}

// script must be kept reachable until the child has executed its program or died.
type script struct {
	steps   []step
	pointee []unsafe.Pointer // keeps alive, and off the stack, what the steps point to
}

// cloneAndPerform calls clone. The child performs steps from first on, and exits at the first that fails.
// The caller's thread must have every signal blocked. It returns the child's id, or minus an errno.
func cloneAndPerform(flags uintptr, pidfd *int32, first *step) int

func newStep(what string, trap uintptr, args ...uintptr) step {
	s := step{trap: trap, what: what}
	copy(s.args[:], args)
	return s
}

func (s *script) add(what string, trap uintptr, args ...uintptr) {
	s.steps = append(s.steps, newStep(what, trap, args...))
}

// address returns a pointer as an argument for a step.
func address[T any](s *script, p *T) uintptr {
	s.pointee = append(s.pointee, unsafe.Pointer(p))
	return uintptr(unsafe.Pointer(p))
}

// text returns a string that has no NUL as an argument for a step.
func (s *script) text(value string) uintptr { return address(s, &append([]byte(value), 0)[0]) }

// failure returns the error of the step that failed, if one did.
func (s *script) failure() error {
	for _, step := range s.steps {
		if step.result < 0 {
			return fmt.Errorf("cannot %s: %w", step.what, syscall.Errno(-step.result))
		}
	}
	return nil
}
