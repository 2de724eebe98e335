package scenarios

import "testing"

// call is one use of an SDK. The other languages' drivers get it as a line of JSON. Times are seconds.
type call struct {
	Op string `json:"op"` // dial, run, explain, rules, result, wait_hold, verify_receipt or verify_record

	Socket   string  `json:"socket"`
	Identity string  `json:"identity"`
	Callback bool    `json:"callback"`
	Patience float64 `json:"patience"`
	Key      string  `json:"key"`

	Argv           []string `json:"argv"`
	Dir            string   `json:"dir"`
	Consequence    string   `json:"consequence"`
	Input          string   `json:"input"`
	Stdin          string   `json:"stdin"`
	Repeat         int      `json:"repeat"`
	StdinFails     bool     `json:"stdin_fails" yaml:"stdin_fails"`
	Stream         bool     `json:"stream"`
	StdoutBreaks   bool     `json:"stdout_breaks" yaml:"stdout_breaks"`
	TerminateAfter float64  `json:"terminate_after" yaml:"terminate_after"`
	Wait           float64  `json:"wait"`
	Timeout        float64  `json:"timeout"`
	RequestID      string   `json:"request_id" yaml:"request_id"`
	HoldID         string   `json:"hold_id" yaml:"hold_id"`

	Record  string `json:"record"`
	Receipt string `json:"receipt"`
}

// report is an outcome, or with "event" something on the way to it.
type report = map[string]any

// driver makes a call in one language, and returns its outcome.
type driver func(t *testing.T, c call, event func(report)) report
