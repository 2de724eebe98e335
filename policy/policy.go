// Package policy judges requests. A request, facts and the time go in, and a permit or a refusal comes
// out. It does no I/O and reads no clock.
//
// Call Authenticate, and then Judge.
package policy

import (
	"crypto/ed25519"
	"time"

	"github.com/genesisguard/genesisguard/policy/rule"
	"github.com/genesisguard/genesisguard/policy/signed"
)

// Keyring holds each identity's public keys.
type Keyring map[string][]ed25519.PublicKey

// Agent is who may sign requests, and from where.
type Agent struct {
	Keys     []ed25519.PublicKey
	UID      *uint32 // if set, the only uid that it may call from
	Confined bool    // it may call only from inside a confinement
}

// Policy is all that the operator has decided. It must not change once it is in use.
type Policy struct {
	Guard        string
	Agents       map[string]Agent
	Operators    Keyring
	TokenIssuers Keyring
	Rules        *rule.Set
	PassEnv      []string // names, or prefixes ending in *, besides those that are always permitted
	NoSandbox    bool     // every command runs as if its rule said `sandbox: none`
}

// Judge judges by one Policy. It is safe for concurrent use.
type Judge struct {
	policy   Policy
	verified verifiedSet
}

// NewJudge returns a judge for the policy.
func NewJudge(p Policy) *Judge { return &Judge{policy: p} }

// Now is the time, read once for a request.
type Now struct {
	Clock  time.Time
	Latest time.Time // the latest that the clock has ever shown, which is what expiries are judged by
}

// Ledger is the guard's memory of what is spent and withdrawn.
type Ledger interface {
	Frozen() (reason string, frozen bool)
	Revoked(kind, id string) (reason string, revoked bool)
	Uses(issuer, tokenID string) int64
}

// The kinds of authority that can be revoked.
const (
	KindToken     = "token"
	KindDecision  = "decision"
	KindAgreement = "agreement"
	KindAgent     = "agent"
)

// Permit is the verdict that allows, and the only one that carries what a run needs. A command whose
// consequence is not reversible still needs an approval or a grant.
type Permit struct {
	rule.Match
	Capability string
	Token      *signed.Token
	Decision   *signed.Decision
	Sandbox    rule.Sandbox // the rule's, unless the policy turns sandboxes off
}

// NeedsApproval reports whether the command waits for a person.
func (p *Permit) NeedsApproval() bool { return p.Consequence > rule.Reversible }

// Grantable reports whether a grant, which is one admin's word, can stand in for the approval.
func (p *Permit) Grantable() bool { return p.Consequence == rule.Recoverable && p.Approvals <= 1 }

// Authority is one thing that a permit rests on, and that an admin can revoke.
type Authority struct{ Kind, ID string }

// Authorities returns all that the permit rests on.
func (p *Permit) Authorities() []Authority { return authorities(p.Token, p.Decision) }

func authorities(token *signed.Token, decision *signed.Decision) []Authority {
	return []Authority{
		{KindAgent, token.Bearer}, {KindToken, token.ID}, {KindDecision, decision.ID}, {KindAgreement, token.AgreementID},
	}
}
