package guard

import (
	"slices"
	"strings"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/store"
)

// maxHoldBytes bounds a hold's text. Open holds are read again and again, in transactions that every command waits for.
const maxHoldBytes = 64 << 10

// clearance is what the state says of a plan: refused, waiting (under hold, if there is one yet), or free
// to run, by the approved hold or the grant if it needs one.
type clearance struct {
	refusal *policy.Refusal
	waits   bool
	hold    *store.Hold
	grant   *store.Grant
}

// clear only reads, so that Explain can use it too.
func (p *plan) clear(tx *store.Tx, now policy.Now) clearance {
	if refusal := p.CheckStanding(tx); refusal != nil || !p.NeedsApproval() {
		return clearance{refusal: refusal}
	}
	hold := tx.HoldFor(p.request.Agent, p.content.digest)
	if hold != nil && now.Latest.After(hold.ExpiresAt) {
		hold = nil
	}
	switch {
	case hold != nil && hold.State == store.HoldDenied:
		return clearance{refusal: denial(hold)}
	case hold != nil && hold.State == store.HoldApproved && !p.streamsStdin() && p.settings.keepApprovers(hold):
		return clearance{hold: hold}
	}
	if grant := p.coveringGrant(tx, now); grant != nil {
		return clearance{grant: grant}
	}
	if p.streamsStdin() {
		return clearance{refusal: policy.Refuse(policy.StdinNotSigned,
			"this command needs an approval, which covers its input; send it again with the whole input in the signed call")}
	}
	if hold == nil && textBytes(p.request.Argv)+textBytes(p.content.files) > maxHoldBytes {
		return clearance{refusal: policy.Refuse(policy.RequestTooLarge,
			"a person must read this command, and its arguments and the paths of its files take more than %d KiB; split it, or name a directory", maxHoldBytes>>10)}
	}
	if open := len(unexpired(tx.OpenHolds(p.request.Agent), now)); hold == nil && open >= p.settings.MaxHoldsPerAgent {
		return clearance{refusal: policy.Refuse(policy.TooManyHolds, "%d commands of this agent are held already; wait until an admin has answered them or they expire", open)}
	}
	return clearance{waits: true, hold: hold}
}

func textBytes(words []string) (size int) {
	for _, word := range words {
		size += len(word) + 1
	}
	return size
}

// coveringGrant prefers the grant that lapses first.
func (p *plan) coveringGrant(tx *store.Tx, now policy.Now) (best *store.Grant) {
	if !p.Grantable() {
		return nil
	}
	for _, grant := range tx.Grants(now.Latest) {
		// A reload voids the grants of an admin whom it removes, but not one that was being made at that moment.
		if grant.Covers(p.scope()) && p.settings.Admins[grant.GrantedBy].May(RightApprove) && (best == nil || grant.ExpiresAt.Before(best.ExpiresAt)) {
			best = grant
		}
	}
	return best
}

// keepApprovers strikes those who have since lost the right, and reports whether enough remain.
func (s *settings) keepApprovers(hold *store.Hold) bool {
	hold.Approvers = slices.DeleteFunc(hold.Approvers, func(name string) bool { return !s.Admins[name].May(RightApprove) })
	return len(hold.Approvers) >= hold.Needed
}

func denial(hold *store.Hold) *policy.Refusal {
	words := ""
	if hold.Denial != "" {
		words = ": " + hold.Denial
	}
	return policy.Refuse(policy.ApprovalDenied, "admin %s denied this command%s", policy.Show(hold.DeniedBy), words)
}

// openHold joins the hold if there is one, and otherwise makes it.
func (p *plan) openHold(tx *store.Tx, hold *store.Hold, now policy.Now) *store.Hold {
	r := p.request
	entry := &store.Entry{Kind: store.KindHold, Time: now.Clock, RequestID: r.ID}
	switch {
	case hold == nil:
		hold = &store.Hold{
			Scope: p.scope(), ID: newShortID(), Content: p.content.digest, Executable: p.Executable, Floor: p.Floor,
			Consequence: p.Consequence.String(), Secrets: p.secretNames(), EnvNames: namesIn(p.job.Env), Files: p.content.files,
			StdinBytes: int64(len(r.Stdin)), Needed: p.Approvals, CreatedAt: now.Clock, ExpiresAt: now.Latest.Add(p.settings.HoldLifetime),
		}
		entry.Action, entry.Argv, entry.Directory = "opened", r.Argv, p.Dir
		tx.SaveHoldInput(hold.ID, r.Stdin)
	case hold.State == store.HoldApproved:
		entry.Action, entry.Detail = "reopened", "an admin who approved it may no longer approve"
	default:
		return hold
	}
	changeHold(tx, hold, store.HoldPending, entry)
	return hold
}

func (p *plan) held(hold *store.Hold) *Result {
	result := refused(p.approvalRequired(" as hold " + hold.ID))
	result.Status, result.HoldID = Held, hold.ID
	return result
}

func (p *plan) approvalRequired(as string) *policy.Refusal {
	return p.Explain(policy.Refuse(policy.ApprovalRequired,
		"the command is %s by %s, so it waits%s for %d approval(s); once it is approved, repeat the same command", p.Consequence, p.Cause(), as, p.Approvals))
}

func namesIn(env []string) []string {
	names := make([]string, len(env))
	for i, variable := range env {
		names[i], _, _ = strings.Cut(variable, "=")
	}
	return names
}

// newShortID is short enough to type. It is a name and no secret.
func newShortID() string {
	id := signed.NewID()
	return id[len(id)-12:]
}
