package guard

import (
	"crypto/ed25519"
	"slices"
	"time"

	"github.com/genesisguard/genesisguard/exec/lease"
	"github.com/genesisguard/genesisguard/policy"
)

// Config is what the operator has set. Paths are absolute.
type Config struct {
	policy.Policy
	SigningKey ed25519.PrivateKey
	StateDir   string
	Socket     string // if there is one; no command may be able to replace it
	SearchPath string // the PATH that rules' commands get

	// With either of these, the decision that a request carries counts for nothing.
	DecisionFiles []string
	DecisionDir   string

	Secrets   map[string]lease.Source
	Protected []string // files that no command may reach, besides the state, secrets and decisions

	Admins    map[string]Admin
	AllowUIDs []uint32

	MaxCommands      int           // at once; 64 if unset
	MaxHoldsPerAgent int           // 20 if unset
	HoldLifetime     time.Duration // of a hold, and again of its approval or denial; an hour if unset
}

// Right is something that an admin may do.
type Right string

const (
	RightWatch   Right = "watch"
	RightApprove Right = "approve"
	RightAudit   Right = "audit"
	RightOperate Right = "operate"
	RightConfine Right = "confine"
)

// AllRights returns the rights that an admin has by default.
func AllRights() []Right {
	return []Right{RightWatch, RightApprove, RightAudit, RightOperate, RightConfine}
}

// Admin is a named holder of a bearer.
type Admin struct {
	BearerSHA256 string  // lower-case hex
	UID          *uint32 // if set, the only uid that the bearer works from
	Can          []Right
}

// May reports whether the admin has one of these rights.
func (a Admin) May(rights ...Right) bool {
	return slices.ContainsFunc(rights, func(r Right) bool { return slices.Contains(a.Can, r) })
}
