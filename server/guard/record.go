package guard

import (
	"time"

	"go.uber.org/zap"

	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/store"
)

// newRecord says what is about to run. Its outcome stays unknown unless record hears otherwise.
func (p *plan) newRecord(now time.Time) *signed.Record {
	r := p.request
	record := &signed.Record{
		Version: signed.RecordVersion, ID: signed.NewID(), RequestID: r.ID, Agent: r.Agent, Guard: p.settings.Guard, Capability: p.Capability,
		TokenID: p.Token.ID, TokenIssuer: p.Token.Issuer, DecisionID: p.Decision.ID, AgreementID: p.Token.AgreementID,
		Peer: signed.Peer{Transport: r.Peer.Transport, UID: -1, PID: -1},
		Rule: p.Rule.Name, RuleDigest: p.Rule.Digest, PolicyDigest: p.settings.digest,
		Argv: r.Argv, Executable: p.Executable, ExecutableDigest: p.executableDigest, Directory: p.Dir, Consequence: p.Consequence.String(),
		Secrets: p.secretNames(), Sandbox: p.sandboxInForce(), Mode: "advisory",
		Outcome: signed.OutcomeUnknown, AdmittedAt: signed.At(now), CompletedAt: signed.At(now),
	}
	if r.Peer.Identified() {
		record.Peer.UID, record.Peer.PID = int64(r.Peer.UID), int64(r.Peer.PID)
	}
	if r.Peer.ConfinedAgent != "" {
		record.Mode = "mandatory"
	}
	return record
}

func (p *plan) sandboxInForce() signed.Sandbox {
	spec := p.job.Sandbox
	box := signed.Sandbox{Kind: string(spec.Kind), Network: "none", UnixSockets: spec.UnixSockets, UID: int64(p.uid())}
	if spec.Kind != sandbox.None {
		box.LandlockABI = int64(sandbox.Probe().ABI)
	}
	switch {
	case spec.Kind != sandbox.Strict:
		box.Network, box.UnixSockets = "all", true
	case spec.Network:
		box.Network = "all"
	case len(spec.Hosts) > 0:
		box.Network, box.Hosts = "hosts", spec.Hosts
	}
	return box
}

func entryFor(kind store.Kind, record *signed.Record, now time.Time) *store.Entry {
	entry := &store.Entry{
		Kind: kind, Time: now, Agent: record.Agent, RequestID: record.RequestID, Rule: record.Rule,
		HoldID: record.HoldID, GrantID: record.GrantID, Record: record.JSON(),
	}
	if kind == store.KindResult {
		entry.Outcome = record.Outcome
	}
	return entry
}

// record signs how a command ended, and answers only once that is durable.
func (g *Guard) record(flight *flight, a *admission, end ending) *Result {
	s, now, record := g.settings.Load(), g.now(), a.record
	record.Outcome, record.CompletedAt = end.outcome, signed.At(now.Clock)
	record.Stdout, record.Stderr = end.stdout.describe(), end.stderr.describe()
	result := &Result{Status: Ran, Record: record}
	if end.refusal == nil {
		record.ExitCode = new(int64(end.exitCode))
		result.Receipt = &signed.Receipt{
			ID: signed.NewID(), RequestID: record.RequestID, Agent: record.Agent, Capability: record.Capability, DecisionID: record.DecisionID,
			PID: int64(end.pid), ExitCode: record.ExitCode, MediatedAt: record.AdmittedAt, CompletedAt: &record.CompletedAt, Guard: s.Guard,
		}
		result.Receipt.Sign(s.SigningKey, s.Guard)
		record.ReceiptDigest = result.Receipt.Digest()
	} else {
		result.Status, result.Reason, result.Detail = Refused, end.refusal.Reason, end.refusal.Detail
	}
	record.Sign(s.SigningKey, s.Guard)

	entry := entryFor(store.KindResult, record, now.Clock)
	entry.Reason, entry.Detail = result.Reason, result.Detail
	if result.Receipt != nil {
		entry.Receipt = result.Receipt.JSON()
	}
	stored := store.Result{
		FinishedAt: now.Latest, Stdout: end.stdout.kept, Stderr: end.stderr.kept,
		StdoutTruncated: end.stdout.keptIsShort(), StderrTruncated: end.stderr.keptIsShort(),
	}
	finish := func(tx *store.Tx) { tx.Finish(a.entry, entry, stored) }
	if err := g.store.Update(finish); err != nil {
		g.options.Log.Error("a result cannot be recorded yet", zap.Error(err))
		flight.owe(finish)
		return refused(unrecorded(StorageFault(err)))
	}
	if end.stdout.to == nil {
		result.setOutput(&stored)
	}
	return result
}

func (r *Result) setOutput(stored *store.Result) {
	r.Stdout, r.Stderr, r.StdoutTruncated, r.StderrTruncated = stored.Stdout, stored.Stderr, stored.StdoutTruncated, stored.StderrTruncated
}

func unrecorded(fault string) *policy.Refusal {
	return policy.Refuse(policy.StorageFailed,
		"the command HAS RUN, but the guard cannot record its result yet, as %s; ask again later with the same request id, and not with a new one", fault)
}

// settleUnknown gives a result to a command that was admitted and never heard of again.
func (g *Guard) settleUnknown(tx *store.Tx, admission int64) {
	record, err := signed.ParseRecord(tx.Entry(admission).Record)
	if err != nil {
		panic(err) // the store turns this into the transaction's error
	}
	s, now, refusal := g.settings.Load(), g.now(), outcomeUnknown("the guard stopped")
	record.CompletedAt = signed.At(now.Clock)
	record.Sign(s.SigningKey, s.Guard)
	entry := entryFor(store.KindResult, record, now.Clock)
	entry.Reason, entry.Detail = refusal.Reason, refusal.Detail
	tx.Finish(admission, entry, store.Result{FinishedAt: now.Latest})
}
