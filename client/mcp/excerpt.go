package mcp

import (
	"fmt"
	"strings"
)

// excerpt keeps the beginning and the end of an output, since errors and summaries come last.
type excerpt struct {
	limit      int
	head, tail []byte
	total      int
}

func (e *excerpt) Write(data []byte) (int, error) {
	e.total += len(data)
	room := min(e.limit/2-len(e.head), len(data))
	e.head, e.tail = append(e.head, data[:room]...), append(e.tail, data[room:]...)
	if excess := len(e.head) + len(e.tail) - e.limit; excess > 0 {
		e.tail = append(e.tail[:0], e.tail[excess:]...)
	}
	return len(data), nil
}

func (e *excerpt) cut() bool { return e.total > e.limit }

func (e *excerpt) String() string {
	gap := ""
	if e.cut() {
		gap = fmt.Sprintf("\n[... %d of %d bytes left out ...]\n", e.total-e.limit, e.total)
	}
	return strings.ToValidUTF8(string(e.head)+gap+string(e.tail), "\ufffd")
}
