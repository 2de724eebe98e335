package audit

import "fmt"

// The reasons for which a checkpoint, an export or a proof fails.
const (
	Malformed    = "malformed_log"
	BadSignature = "invalid_signature"
	Altered      = "entry_altered"
	Missing      = "entry_missing"
	BadRecord    = "invalid_record"
	Truncated    = "log_truncated"
	Rewritten    = "log_rewritten"
	NotCovered   = "checkpoint_not_covered"
)

// Fault is the first thing that is wrong with some evidence.
type Fault struct {
	Reason string
	Entry  *int64 // the first entry that cannot be trusted, where one can be named
	Line   int64  // of the file, from 1; 0 if no line is at fault
	Detail string
}

func (f *Fault) Error() string {
	if f.Line > 0 {
		return fmt.Sprintf("line %d: %s", f.Line, f.Detail)
	}
	return f.Detail
}

func fault(reason, format string, args ...any) *Fault {
	return &Fault{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

func (f *Fault) at(entry int64) *Fault {
	f.Entry = &entry
	return f
}
