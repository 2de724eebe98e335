package store

import (
	"bytes"
	"cmp"
	"slices"
	"time"
)

// HoldState is where a hold stands.
type HoldState string

const (
	HoldPending  HoldState = "pending"
	HoldApproved HoldState = "approved"
	HoldDenied   HoldState = "denied"
	HoldExpired  HoldState = "expired"
	HoldSpent    HoldState = "spent"
	HoldGranted  HoldState = "granted"
)

// Open reports whether the command may still run under the hold.
func (s HoldState) Open() bool { return s == HoldPending || s == HoldApproved }

// Scope is the part of a command that a grant is compared with.
type Scope struct {
	Agent      string              `json:"agent"`
	Rule       string              `json:"rule"`
	RuleDigest string              `json:"rule_digest"`
	Argv       []string            `json:"argv,omitempty"`
	Args       map[string][]string `json:"args,omitempty"`
	Options    []string            `json:"options,omitempty"`
	Directory  string              `json:"directory,omitempty"`
}

// Hold is a command that waits, or has waited, for admins.
type Hold struct {
	Scope
	ID          string    `json:"id"`
	Content     string    `json:"content"` // the digest of all that an approval is bound to
	State       HoldState `json:"state"`
	Revision    int64     `json:"revision"` // the log's size after the hold's last change
	Executable  string    `json:"executable"`
	Floor       string    `json:"floor,omitempty"`
	Consequence string    `json:"consequence"`
	Secrets     []string  `json:"secrets,omitempty"`
	EnvNames    []string  `json:"env_names,omitempty"`
	Files       []string  `json:"files,omitempty"`
	StdinBytes  int64     `json:"stdin_bytes,omitempty"`
	Needed      int       `json:"needed"`
	Approvers   []string  `json:"approvers,omitempty"`
	DeniedBy    string    `json:"denied_by,omitempty"`
	Denial      string    `json:"denial,omitempty"`
	GrantID     string    `json:"grant_id,omitempty"`
	CreatedAt   time.Time `json:"created_at"`
	ExpiresAt   time.Time `json:"expires_at"`
}

func liveKey(agent, content string) string { return hashKey(agent) + content }

// Hold returns nil where there is no such hold.
func (tx *Tx) Hold(id string) *Hold { return load[Hold](tx, holdsBucket, id) }

// HoldFor returns the open or denied hold on this content, which may be past its time, or nil.
func (tx *Tx) HoldFor(agent, content string) *Hold {
	if id := tx.get(liveHoldsBucket, liveKey(agent, content)); id != nil {
		return tx.Hold(string(id))
	}
	return nil
}

// OpenHolds returns an agent's pending and approved holds, or everyone's for "". Some may be past their time.
func (tx *Tx) OpenHolds(agent string) []*Hold {
	prefix := ""
	if agent != "" {
		prefix = liveKey(agent, "")
	}
	var holds []*Hold
	for _, id := range tx.scan(liveHoldsBucket, prefix) {
		if hold := tx.Hold(string(id)); hold.State.Open() {
			holds = append(holds, hold)
		}
	}
	return holds
}

// HoldsAfter returns the holds with a later revision, in that order.
func (tx *Tx) HoldsAfter(revision int64) []*Hold {
	holds := slices.DeleteFunc(loadAll[Hold](tx, holdsBucket, ""), func(h *Hold) bool { return h.Revision <= revision })
	slices.SortFunc(holds, func(a, b *Hold) int { return cmp.Compare(a.Revision, b.Revision) })
	return holds
}

// HoldsRevision returns the latest revision of any hold.
func (tx *Tx) HoldsRevision() int64 { return int64(tx.bucket(holdsBucket).Sequence()) }

// SaveHold stores a change whose log entry has just been appended.
func (tx *Tx) SaveHold(hold *Hold) {
	hold.Revision = tx.LogSize()
	tx.fail(tx.bucket(holdsBucket).SetSequence(uint64(hold.Revision)))
	tx.save(holdsBucket, hold.ID, hold)
	if hold.State.Open() || hold.State == HoldDenied {
		tx.put(liveHoldsBucket, liveKey(hold.Agent, hold.Content), []byte(hold.ID))
	} else {
		tx.unbind(hold)
	}
	if !hold.State.Open() {
		tx.remove(holdInputsBucket, hold.ID)
	}
}

// unbind frees the hold's content for a new hold, unless a newer one has it already.
func (tx *Tx) unbind(hold *Hold) {
	if key := liveKey(hold.Agent, hold.Content); string(tx.get(liveHoldsBucket, key)) == hold.ID {
		tx.remove(liveHoldsBucket, key)
	}
}

// SaveHoldInput keeps a held command's input for its approvers, for as long as the hold is open.
func (tx *Tx) SaveHoldInput(id string, stdin []byte) {
	if len(stdin) > 0 {
		tx.put(holdInputsBucket, id, stdin)
	}
}

// HoldInput returns what SaveHoldInput kept.
func (tx *Tx) HoldInput(id string) []byte { return bytes.Clone(tx.get(holdInputsBucket, id)) }
