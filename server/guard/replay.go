package guard

import (
	"context"
	"strings"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/store"
)

// commandDigest is the same for a retry with a renewed token or timestamp, or over another method. Its first
// half leaves out the input.
func commandDigest(r *policy.Request) string {
	return digestOf(r.Argv, r.Directory, append([]string{}, r.EnvNames...))[:halfDigest] + signed.Digest(r.Stdin)[:halfDigest]
}

const halfDigest = 16

// claim gives the caller its request id's flight, or else the answer that the id has already.
func (g *Guard) claim(ctx context.Context, r *policy.Request) (*flight, *Result) {
	if r.ID == "" {
		return nil, refused(policy.Refuse(policy.MalformedRequest, "the request has no id; give each command a fresh one, such as a UUID"))
	}
	return g.awaitOrClaim(ctx, r, commandDigest(r))
}

// GetResult returns the result of a request that the agent has had admitted, and waits for it if need be.
func (g *Guard) GetResult(ctx context.Context, r *policy.Request) *Result {
	if refusal := g.enter(r); refusal != nil {
		return refused(refusal)
	}
	defer g.leave(r)
	flight, stored := g.awaitOrClaim(ctx, r, anyCommand)
	if stored != nil {
		return stored
	}
	flight.land()
	return refused(policy.Refuse(policy.RequestNotFound, "no request %s of this agent was admitted in the past day, so it has not run; send it", policy.Show(r.ID)))
}

const anyCommand = ""

func (g *Guard) awaitOrClaim(ctx context.Context, r *policy.Request, command string) (*flight, *Result) {
	for {
		f, own := g.flights.join(requestKey{r.Agent, r.ID}, command)
		if f == nil {
			return nil, refused(policy.Refuse(policy.GuardBusy, "the guard is stopping; try again once it is back"))
		}
		if own {
			if stored := g.storedResult(r, command); stored != nil {
				f.land()
				return nil, stored
			}
			f.unwatch = f.watch(ctx, true)
			return f, nil
		}
		if instead := g.await(ctx, r, f, command); instead != nil {
			return nil, instead
		}
	}
}

// await returns nil once another caller's flight has ended and left the request id free or answered.
func (g *Guard) await(ctx context.Context, r *policy.Request, f *flight, command string) *Result {
	if command == anyCommand || command == f.command {
		defer f.watch(ctx, false)()
	} else if admission, _ := g.admissionOf(r); admission != nil {
		return g.refuse(r, replayed(r, admission))
	}
	select {
	case <-ctx.Done():
		return refused(cancelled("its caller went away").refusal)
	case <-f.done:
	}
	if f.isOwed() {
		return refused(unrecorded("its state cannot be written"))
	}
	return nil
}

func (g *Guard) admissionOf(r *policy.Request) (admission *store.Admission, err error) {
	err = g.store.View(func(tx *store.Tx) { admission = tx.Admission(r.Agent, r.ID) })
	return admission, err
}

// storedResult returns nil for a request id that is unused. Its caller has the id's flight.
func (g *Guard) storedResult(r *policy.Request, command string) *Result {
	admission, err := g.admissionOf(r)
	switch {
	case err != nil:
		return refused(g.storageFailed(err))
	case admission == nil:
		return nil
	case command != anyCommand && command != admission.Command:
		return g.refuse(r, replayed(r, admission))
	}
	var result *Result
	err = g.store.Update(func(tx *store.Tx) {
		if tx.Result(admission.Entry) == nil { // a commit that reported failure reached the disk all the same
			g.settleUnknown(tx, admission.Entry)
		}
		result = readResult(tx, r, tx.Result(admission.Entry))
	})
	if err != nil {
		return refused(g.storageFailed(err))
	}
	return result
}

func readResult(tx *store.Tx, r *policy.Request, stored *store.Result) *Result {
	if refusal := checkAgent(tx, r.Agent); refusal != nil {
		return refused(refusal)
	}
	entry := tx.Entry(stored.Entry)
	if entry == nil {
		return refused(policy.Refuse(policy.RequestReplayed, "request %s has run, and its result has since been exported and pruned; ask the operator for it", policy.Show(r.ID)))
	}
	result := &Result{Status: Refused, Reason: entry.Reason, Detail: entry.Detail, Replayed: true}
	result.setOutput(stored)
	var err error
	if result.Record, err = signed.ParseRecord(entry.Record); err == nil && entry.Receipt != nil {
		result.Status = Ran
		result.Receipt, err = signed.ParseReceipt(entry.Receipt)
	}
	if err != nil {
		panic(err) // the store turns this into the transaction's error
	}
	return result
}

func checkAgent(tx *store.Tx, agent string) *policy.Refusal {
	if why, revoked := tx.Revoked(policy.KindAgent, agent); revoked {
		return policy.Authority{Kind: policy.KindAgent, ID: agent}.Refusal(why)
	}
	return nil
}

func replayed(r *policy.Request, admission *store.Admission) *policy.Refusal {
	if r.StdinFollows && len(r.Stdin) == 0 && strings.HasPrefix(admission.Command, commandDigest(r)[:halfDigest]) {
		return policy.Refuse(policy.StdinNotSigned, "request %s had its input in the signed call; send it again with the whole input there", policy.Show(r.ID))
	}
	return policy.Refuse(policy.RequestReplayed, "request id %s was used for another command; give each command a fresh id", policy.Show(r.ID))
}
