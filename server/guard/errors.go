package guard

import "fmt"

// Fault sorts the mistakes that an admin can make.
type Fault int

const (
	NotFound Fault = iota + 1
	Invalid
	WrongState
)

// AdminError is an admin's mistake, as opposed to a failure of the guard.
type AdminError struct {
	Fault   Fault
	Message string
}

func (e *AdminError) Error() string { return e.Message }

func (f Fault) errorf(format string, args ...any) error {
	return &AdminError{Fault: f, Message: fmt.Sprintf(format, args...)}
}
