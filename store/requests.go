package store

import (
	"bytes"
	"time"
)

// Admission is a request id that has been used.
type Admission struct {
	Entry   int64  // in the log
	Command string // a digest that tells a retry from another command
}

// Result is how an admitted command ended. Its receipt and record are in the log, and its output is not.
type Result struct {
	Entry           int64     `json:"entry"`
	Request         []byte    `json:"request"`
	FinishedAt      time.Time `json:"finished_at"`
	Stdout          []byte    `json:"stdout,omitempty"`
	Stderr          []byte    `json:"stderr,omitempty"`
	StdoutTruncated bool      `json:"stdout_truncated,omitempty"`
	StderrTruncated bool      `json:"stderr_truncated,omitempty"`
}

// Admission returns nil for a request id that the agent has not used.
func (tx *Tx) Admission(agent, requestID string) *Admission {
	row := tx.get(requestsBucket, hashKey(agent, requestID))
	if row == nil {
		return nil
	}
	return &Admission{Entry: numberIn(row), Command: string(row[8:])}
}

// Admit logs entry, uses up its request id, and counts the command as running. It returns the entry's index.
func (tx *Tx) Admit(entry *Entry, command string) int64 {
	index := tx.Append(entry)
	request := hashKey(entry.Agent, entry.RequestID)
	tx.put(requestsBucket, request, append(numberBytes(index), command...))
	tx.put(runningBucket, numberKey(index), []byte(request))
	return index
}

// Finish logs the result of the command admitted at that index. A command has one result: if it
// has one already, Finish does nothing.
func (tx *Tx) Finish(admission int64, entry *Entry, result Result) {
	key := numberKey(admission)
	if result.Request = bytes.Clone(tx.get(runningBucket, key)); result.Request == nil {
		return
	}
	result.Entry = tx.Append(entry)
	tx.remove(runningBucket, key)
	tx.save(resultsBucket, key, result)
}

// Result returns nil while the command admitted at that index is running.
func (tx *Tx) Result(admission int64) *Result {
	return load[Result](tx, resultsBucket, numberKey(admission))
}

// Running returns the admissions that have no result, oldest first.
func (tx *Tx) Running() []int64 {
	var admissions []int64
	for key := range tx.scan(runningBucket, "") {
		admissions = append(admissions, numberIn([]byte(key)))
	}
	return admissions
}
