package guard

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"time"

	"go.uber.org/zap"

	"github.com/genesisguard/genesisguard/exec"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/store"
)

// admission is a command that is durably in the log and paid for.
type admission struct {
	entry  int64
	record *signed.Record
}

func (g *Guard) acquire(flight *flight, agent string) (slot *exec.Slot, waited bool, refusal *policy.Refusal) {
	started := time.Now()
	slot, err := g.pool.Acquire(flight.ctx, agent)
	switch {
	case flight.ctx.Err() != nil && err != nil:
		return nil, false, stoppedBy(flight.ctx).refusal
	case errors.Is(err, exec.ErrBusy):
		return nil, false, policy.Refuse(policy.GuardBusy, "every runner is in use and the queue is full; try again shortly")
	case err != nil:
		g.options.Log.Error("no runner could be started", zap.Error(err))
		return nil, false, policy.Refuse(policy.GuardBusy, "the guard cannot start a runner now, and its log says why; try again shortly")
	}
	return slot, time.Since(started) > time.Millisecond, nil
}

// admit holds or admits in one transaction, and returns an admission or else the answer. With neither, the
// policy has changed since the plan was made.
func (g *Guard) admit(flight *flight, p *plan, slot *exec.Slot) (admitted *admission, instead *Result) {
	flight.restOn(p.Authorities())
	// The runner gets ready during the commit, but a secret goes nowhere before it.
	early := !p.NeedsApproval() && len(p.job.Leases) == 0
	if early {
		p.prepare(slot)
	}
	var refusal *policy.Refusal
	err := g.store.Update(func(tx *store.Tx) {
		if g.settings.Load() != p.settings {
			return
		}
		now := g.now()
		clearance := p.clear(tx, now)
		switch {
		case flight.ctx.Err() != nil:
			refusal = stoppedBy(flight.ctx).refusal
		case clearance.refusal != nil:
			refusal = p.Explain(clearance.refusal)
		case clearance.waits:
			instead = p.held(p.openHold(tx, clearance.hold, now))
		default:
			admitted = p.spend(tx, clearance, flight.command, now)
		}
	})
	switch {
	case err != nil:
		return nil, refused(g.storageFailed(err))
	case refusal != nil:
		return nil, g.refuse(p.request, refusal)
	case admitted != nil && !early:
		p.prepare(slot)
	}
	return admitted, instead
}

func (p *plan) prepare(slot *exec.Slot) {
	if p.Executable != "" {
		slot.Prepare(p.job)
	}
}

// spend uses up the request id, the budget use, and the approval or grant use, and logs the admission.
func (p *plan) spend(tx *store.Tx, c clearance, command string, now policy.Now) *admission {
	record := p.newRecord(now.Clock)
	if c.hold != nil {
		record.HoldID, record.Approvers = c.hold.ID, c.hold.Approvers
	}
	if c.grant != nil {
		record.GrantID = c.grant.ID
	}
	entry := tx.Admit(entryFor(store.KindAdmission, record, now.Clock), command)
	if p.Token.MaxInvocations != nil {
		tx.SpendUse(p.Token.Issuer, p.Token.ID, p.Token.ExpiresAt.Time)
	}
	if c.hold != nil {
		c.hold.State = store.HoldSpent
		tx.SaveHold(c.hold)
	}
	if c.grant != nil {
		c.grant.UsesLeft--
		tx.SaveGrant(c.grant)
	}
	return &admission{entry: entry, record: record}
}

func (g *Guard) storageFailed(err error) *policy.Refusal {
	g.options.Log.Error("the state cannot be used", zap.Error(err))
	return policy.Refuse(policy.StorageFailed, "the guard runs nothing that it cannot record, and %s; tell the operator, and try again then", StorageFault(err))
}

// StorageFault gives an agent the kernel's words for an error and none of the guard's paths.
func StorageFault(err error) string {
	// bbolt flattens some errors to text, so errors.Is would miss them.
	for _, errno := range []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG, syscall.EROFS, syscall.EIO} {
		if strings.Contains(err.Error(), errno.Error()) {
			return "its state cannot be written: " + errno.Error()
		}
	}
	return "its state cannot be used (its log says why)"
}

// stop is the cause with which a flight's context ends.
type stop struct {
	outcome string
	refusal *policy.Refusal
}

func (s *stop) Error() string { return s.refusal.Detail }

func stoppedBy(ctx context.Context) *stop {
	s, _ := errors.AsType[*stop](context.Cause(ctx))
	return &stop{outcome: s.outcome, refusal: new(*s.refusal)}
}
