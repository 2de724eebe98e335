package guard

import (
	"context"
	"time"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
)

// Status is how a request ended.
type Status string

const (
	Ran     Status = "ran"
	Refused Status = "refused" // it did not start, or was cut off and has a Record
	Held    Status = "held"
)

// Result is the answer to a command.
type Result struct {
	Status         Status
	Reason, Detail string
	HoldID         string
	Receipt        *signed.Receipt
	Record         *signed.Record
	Replayed       bool // the command was admitted earlier, and this is what was stored

	Stdout, Stderr                   []byte // empty where they were streamed
	StdoutTruncated, StderrTruncated bool
}

// Execute judges a request and, if it may run, runs it to its end. With nil streams the output is
// captured in the result, up to 1 MiB each. Ending ctx ends the command.
func (g *Guard) Execute(ctx context.Context, r *policy.Request, streams *Streams) *Result {
	started := time.Now()
	result := g.mediate(ctx, r, streams)
	return g.answered(result, time.Since(started))
}

func (g *Guard) answered(result *Result, took time.Duration) *Result {
	if g.options.Answered != nil {
		g.options.Answered(result, took)
	}
	return result
}

// ExecuteSigned is Execute for a Genesis Mesh request, which names a decision that the guard keeps.
func (g *Guard) ExecuteSigned(ctx context.Context, r *signed.Request, peer policy.Peer) *Result {
	return g.Execute(ctx, policy.FromSigned(r, peer), nil)
}

func (g *Guard) mediate(ctx context.Context, r *policy.Request, streams *Streams) *Result {
	if refusal := g.enter(r); refusal != nil {
		return refused(refusal)
	}
	defer g.leave(r)
	flight, stored := g.claim(ctx, r)
	if stored != nil {
		return stored
	}
	defer flight.land()
	for {
		if result := g.attempt(flight, r, streams); result != nil {
			return result
		}
	}
}

// attempt is the order of events. It returns nil, with nothing spent, if a reload overtook it.
func (g *Guard) attempt(flight *flight, r *policy.Request, streams *Streams) *Result {
	plan, refusal := g.judge(r)
	if refusal != nil {
		return g.refuse(r, refusal)
	}
	slot, waited, refusal := g.acquire(flight, r.Agent)
	if refusal != nil {
		return g.refuse(r, refusal)
	}
	defer slot.Release()
	if waited { // what was true before the queue may not be now
		if plan, refusal = g.judge(r); refusal != nil {
			return g.refuse(r, refusal)
		}
	}
	admission, instead := g.admit(flight, plan, slot)
	if admission == nil {
		return instead
	}
	ending := g.run(flight, plan, slot, streams)
	return g.record(flight, admission, ending)
}

func refused(refusal *policy.Refusal) *Result {
	return &Result{Status: Refused, Reason: refusal.Reason, Detail: refusal.Detail}
}
