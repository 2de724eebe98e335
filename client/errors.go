package client

import (
	"errors"
	"fmt"
)

var (
	// ErrUnreachable is wrapped by the error of a call that no guard took. Nothing has run.
	ErrUnreachable = errors.New("the guard is unreachable")
	// ErrUnverified is wrapped by the error for a reply that its evidence does not bear out. The command may have run.
	ErrUnverified = errors.New("the guard's reply does not verify")
)

// RefusedError is a call that the guard turned down, or a command that it cut off.
type RefusedError struct {
	Reason string  // stable, such as "token_expired"
	Detail string  // what was wrong and what to do next
	Result *Result // only if the command was admitted: its record, and its output so far
}

func (e *RefusedError) Error() string { return fmt.Sprintf("refused (%s): %s", e.Reason, e.Detail) }

// HeldError is a command that waits for a person. Once its hold is approved, run the same command again.
type HeldError struct {
	HoldID, Detail string
}

func (e *HeldError) Error() string { return "held: " + e.Detail }

// LostError is a command whose guard went away before it had answered, and did not come back in time.
// The command may have run. Client.Result finds out, and so does running it again with this RequestID.
type LostError struct {
	RequestID string
	Err       error
}

func (e *LostError) Error() string {
	return fmt.Sprintf("the guard went away during request %s, which may have run: %v", e.RequestID, e.Err)
}

func (e *LostError) Unwrap() error { return e.Err }
