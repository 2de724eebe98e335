package store

import (
	"encoding/json"
	"time"
)

// Kind says what a log entry is about.
type Kind string

const (
	KindAdmission Kind = "admission"
	KindResult    Kind = "result"
	KindRefusal   Kind = "refusal"
	KindHold      Kind = "hold"
	KindViolation Kind = "violation"
	KindAdmin     Kind = "admin"
	KindPolicy    Kind = "policy"
)

// Kinds returns every kind.
func Kinds() []Kind {
	return []Kind{KindAdmission, KindResult, KindRefusal, KindHold, KindViolation, KindAdmin, KindPolicy}
}

// Entry is one event in the log. It is stored and hashed as canonical JSON. No member's name may sort after "time".
type Entry struct {
	Kind      Kind      `json:"kind"`
	Time      time.Time `json:"time"`
	Agent     string    `json:"agent,omitempty"`
	Admin     string    `json:"admin,omitempty"`
	Action    string    `json:"action,omitempty"` // what an admin did, what became of a hold, or what a confined agent tried
	Target    string    `json:"target,omitempty"` // what the action was aimed at
	RequestID string    `json:"request_id,omitempty"`
	HoldID    string    `json:"hold_id,omitempty"`
	GrantID   string    `json:"grant_id,omitempty"`
	Rule      string    `json:"rule,omitempty"`
	Argv      []string  `json:"argv,omitempty"`
	Directory string    `json:"directory,omitempty"`
	Outcome   string    `json:"outcome,omitempty"`
	Reason    string    `json:"reason,omitempty"`
	Detail    string    `json:"detail,omitempty"`
	Count     int64     `json:"count,omitempty"` // how many events the entry stands for, if not just one
	Grant     *Grant    `json:"grant,omitempty"`

	PolicyDigest string            `json:"policy_digest,omitempty"`
	GuardKey     string            `json:"guard_key,omitempty"` // the key that signs from here on
	Rules        map[string]string `json:"rules,omitempty"`     // each rule's digest, where the policy is not the last one logged

	// An admission's record is unsigned: it says what is about to run.
	Record  json.RawMessage `json:"record,omitempty"`
	Receipt json.RawMessage `json:"receipt,omitempty"`
}
