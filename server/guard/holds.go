package guard

import (
	"context"
	"slices"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/store"
)

// changeHold logs a change and stores it.
func changeHold(tx *store.Tx, hold *store.Hold, state store.HoldState, entry *store.Entry) {
	hold.State = state
	entry.Agent, entry.Rule, entry.HoldID, entry.GrantID = hold.Agent, hold.Rule, hold.ID, hold.GrantID
	tx.Append(entry)
	tx.SaveHold(hold)
}

func lapsed(hold *store.Hold, now policy.Now) bool {
	return hold.State.Open() && now.Latest.After(hold.ExpiresAt)
}

func unexpired(holds []*store.Hold, now policy.Now) []*store.Hold {
	return slices.DeleteFunc(holds, func(hold *store.Hold) bool { return lapsed(hold, now) })
}

func (g *Guard) expireHolds() error {
	return g.store.Update(func(tx *store.Tx) { expireHolds(tx, g.now()) })
}

func expireHolds(tx *store.Tx, now policy.Now) {
	for _, hold := range tx.OpenHolds("") {
		if lapsed(hold, now) {
			changeHold(tx, hold, store.HoldExpired, &store.Entry{Kind: store.KindHold, Time: now.Clock, Action: "expired"})
		}
	}
}

// Holds returns the holds whose revision is later than after, in that order.
func (g *Guard) Holds(after int64) (holds []*store.Hold, err error) {
	err = g.store.View(func(tx *store.Tx) { holds = tx.HoldsAfter(after) })
	return holds, err
}

// Hold returns one hold, and its input while it is open.
func (g *Guard) Hold(id string) (hold *store.Hold, stdin []byte, err error) {
	if err := g.store.View(func(tx *store.Tx) { hold, stdin = tx.Hold(id), tx.HoldInput(id) }); err != nil {
		return nil, nil, err
	}
	if hold == nil {
		return nil, nil, noSuchHold(id)
	}
	return hold, stdin, nil
}

func noSuchHold(id string) error {
	return NotFound.errorf("there is no hold %s; `genesisguard holds list` shows those that wait", policy.Show(id))
}

// WatchHolds passes each hold to send as it changes, until ctx ends or send fails. With after zero it begins
// with the open holds, and otherwise with all that have a later revision.
func (g *Guard) WatchHolds(ctx context.Context, after int64, send func(*store.Hold) error) error {
	onlyOpen := after == 0
	return g.onHoldChange(ctx, func() (bool, error) {
		holds, err := g.Holds(after)
		for _, hold := range holds {
			after = hold.Revision
			if err == nil && (hold.State.Open() || !onlyOpen) {
				err = send(hold)
			}
		}
		onlyOpen = false
		return false, err
	})
}

// WaitHold returns the agent's hold once it is no longer pending, or a refusal, or ctx's error.
func (g *Guard) WaitHold(ctx context.Context, r *policy.Request, id string) (hold *store.Hold, refusal *policy.Refusal, err error) {
	if refusal = g.enter(r); refusal != nil {
		return nil, refusal, nil
	}
	defer g.leave(r)
	err = g.onHoldChange(ctx, func() (bool, error) {
		err := g.store.View(func(tx *store.Tx) { hold, refusal = tx.Hold(id), checkAgent(tx, r.Agent) })
		if refusal == nil && (hold == nil || hold.Agent != r.Agent) {
			refusal = policy.Refuse(policy.HoldNotFound, "this agent has no hold %s; send the command again", policy.Show(id))
		}
		return refusal != nil || hold.State != store.HoldPending, err
	})
	if refusal != nil || err != nil {
		return nil, refusal, err
	}
	return hold, nil, nil
}

// onHoldChange calls look now, and after each commit that changed a hold, until it is done.
func (g *Guard) onHoldChange(ctx context.Context, look func() (done bool, err error)) error {
	for seen := int64(-1); ; {
		changed, revision := g.store.Changed(), int64(0)
		if err := g.store.View(func(tx *store.Tx) { revision = tx.HoldsRevision() }); err != nil {
			return err
		}
		if revision != seen {
			seen = revision
			if done, err := look(); done || err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		}
	}
}

// Approve adds the admin's approval. The hold stays pending until it has as many as it needs.
func (g *Guard) Approve(admin, id string) (*store.Hold, error) {
	return g.answerHold(id, func(tx *store.Tx, s *settings, hold *store.Hold, now policy.Now) error {
		if s.keepApprovers(hold) {
			return WrongState.errorf("hold %s is approved already, and waits for its agent to repeat the command", id)
		}
		if slices.Contains(hold.Approvers, admin) {
			return WrongState.errorf("you have approved hold %s already; it needs %d distinct admins", id, hold.Needed)
		}
		state := store.HoldPending
		if hold.Approvers = append(hold.Approvers, admin); len(hold.Approvers) >= hold.Needed {
			state, hold.ExpiresAt = store.HoldApproved, now.Latest.Add(s.HoldLifetime)
		}
		changeHold(tx, hold, state, &store.Entry{Kind: store.KindAdmin, Time: now.Clock, Admin: admin, Action: "approve"})
		return nil
	})
}

// Deny refuses the hold's content for a hold's lifetime. One admin's denial outweighs any approvals.
func (g *Guard) Deny(admin, id, reason string) (*store.Hold, error) {
	return g.answerHold(id, func(tx *store.Tx, s *settings, hold *store.Hold, now policy.Now) error {
		hold.DeniedBy, hold.Denial, hold.ExpiresAt = admin, clip(reason), now.Latest.Add(s.HoldLifetime)
		changeHold(tx, hold, store.HoldDenied, &store.Entry{Kind: store.KindAdmin, Time: now.Clock, Admin: admin, Action: "deny", Detail: hold.Denial})
		return nil
	})
}

// answerHold runs answer on a hold that is open. An answer that fails must have written nothing.
func (g *Guard) answerHold(id string, answer func(*store.Tx, *settings, *store.Hold, policy.Now) error) (hold *store.Hold, err error) {
	err = g.administer(func(tx *store.Tx, s *settings, now policy.Now) error {
		expireHolds(tx, now)
		if hold = tx.Hold(id); hold == nil {
			return noSuchHold(id)
		}
		if !hold.State.Open() {
			return WrongState.errorf("hold %s is %s, and can no longer be answered", id, hold.State)
		}
		return answer(tx, s, hold, now)
	})
	return hold, err
}
