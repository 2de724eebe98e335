package guard

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"syscall"
	"time"

	"github.com/genesisguard/genesisguard/exec"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/store"
)

const (
	// MaxCapturedBytes is the cap on each stream of a result that is not streamed.
	MaxCapturedBytes = 1 << 20
	// keptBytes of a stream are stored, for a caller that lost the reply.
	keptBytes = 64 << 10
	// readerGrace is how long a caller has to take the rest of the output of a command that was cut off.
	readerGrace = 5 * time.Second
)

// Streams connects a caller to its command. Stdout and Stderr are required.
type Streams struct {
	Stdin          io.Reader // read only if the request says StdinFollows and the rule takes input
	Stdout, Stderr io.Writer // never called at once; a write that blocks holds the command back
	Signals        <-chan syscall.Signal
	Started        func(pid int, takesStdin bool)
	// Abandon must make a blocked write return. It is called when one outlasts the command.
	Abandon func()
}

// ending is how a command ended.
type ending struct {
	outcome        string
	refusal        *policy.Refusal // unless it exited
	pid, exitCode  int
	stdout, stderr *output
}

func (g *Guard) run(flight *flight, p *plan, slot *exec.Slot, streams *Streams) ending {
	var streamed Streams
	if streams != nil {
		streamed = *streams
	}
	end := ending{stdout: newOutput(streamed.Stdout), stderr: newOutput(streamed.Stderr)}
	if p.Executable == "" {
		end.outcome, end.refusal = signed.OutcomeSpawnFailed, p.programMissing()
		return end
	}
	pipes := exec.IO{Stdout: end.stdout, Stderr: end.stderr, Signals: streamed.Signals}
	takesStdin := p.streamsStdin() && streamed.Stdin != nil
	if takesStdin {
		pipes.Stdin = streamed.Stdin
	} else if len(p.request.Stdin) > 0 {
		pipes.Stdin = bytes.NewReader(p.request.Stdin)
	}
	if streamed.Started != nil {
		pipes.Started = func(pid int) { streamed.Started(pid, takesStdin) }
	}
	if streamed.Abandon != nil {
		timer := time.AfterFunc(p.job.Timeout+readerGrace, streamed.Abandon)
		defer timer.Stop()
		defer context.AfterFunc(flight.ctx, func() { timer.Reset(readerGrace) })()
	}
	result := slot.Run(flight.ctx, pipes)
	for _, v := range result.Violations {
		entry := &store.Entry{Agent: p.request.Agent, RequestID: p.request.ID, Rule: p.Rule.Name}
		g.logViolation(entry, Violation{Kind: v.Kind, Target: v.Target, Hint: v.Hint, Count: int64(v.Count)})
	}
	end.pid, end.exitCode = result.PID, result.ExitCode
	end.outcome, end.refusal = p.outcomeOf(flight, result)
	return end
}

func (p *plan) outcomeOf(flight *flight, result exec.Result) (string, *policy.Refusal) {
	switch result.Outcome {
	case exec.Exited:
		return signed.OutcomeExited, nil
	case exec.TimedOut:
		return signed.OutcomeTimedOut, policy.Refuse(policy.SubprocessBlocked,
			"subprocess timeout: the command was ended after %v; do less in one command, or have the operator give its rule a longer timeout", p.job.Timeout)
	case exec.Cancelled:
		stop := stoppedBy(flight.ctx)
		return stop.outcome, stop.refusal
	case exec.SpawnFailed:
		return signed.OutcomeSpawnFailed, policy.Refuse(policy.SubprocessBlocked, "the command could not be started as uid %d: %v%s", p.uid(), result.Err, p.whyThatUID())
	}
	return signed.OutcomeUnknown, outcomeUnknown("the guard lost its runner")
}

func (p *plan) programMissing() *policy.Refusal {
	return p.Explain(policy.Refuse(policy.SubprocessBlocked, "the program %s is not on the guard's PATH; have the operator install it", policy.Show(p.Rule.Program)))
}

func outcomeUnknown(cause string) *policy.Refusal {
	return policy.Refuse(policy.SubprocessBlocked, "%s while this command was under way, so how far it got is unknown; check its effects before you ask again", cause)
}

// output digests one stream as it is delivered, and keeps its beginning.
type output struct {
	to        io.Writer // nil when the stream is captured
	hash      hash.Hash
	delivered int64
	kept      []byte
	dropped   bool
}

func newOutput(to io.Writer) *output { return &output{to: to, hash: sha256.New()} }

func (o *output) Write(data []byte) (n int, err error) {
	n = len(data)
	delivered, keep := data[:min(n, MaxCapturedBytes-len(o.kept))], MaxCapturedBytes
	if o.to != nil {
		n, err = o.to.Write(data)
		delivered, keep = data[:n], keptBytes
	}
	o.dropped = o.dropped || len(delivered) < len(data)
	o.hash.Write(delivered)
	o.delivered += int64(len(delivered))
	o.kept = append(o.kept, delivered[:min(len(delivered), keep-len(o.kept))]...)
	return n, err
}

func (o *output) describe() signed.Output {
	return signed.Output{SHA256: hex.EncodeToString(o.hash.Sum(nil)), Bytes: o.delivered, Truncated: o.dropped}
}

func (o *output) keptIsShort() bool { return o.dropped || int64(len(o.kept)) < o.delivered }
