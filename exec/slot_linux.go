package exec

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/genesisguard/genesisguard/exec/lease"
	"github.com/genesisguard/genesisguard/exec/sandbox"
)

// Slot is the right to run one command. Call Prepare, Run and Release in that order; Release may come sooner.
type Slot struct {
	pool   *Pool
	owner  string
	runner *runner // nil once released
	pipes  *pipes

	job      Job
	redactor *lease.Redactor
	err      error // why the job never reached the runner
	pending  bool  // the runner has a job on which it has not given its final report
	spent    bool  // the runner is not to be used again
}

// Prepare hands the job to the runner, and does not wait for it to get everything ready.
// Nothing of the command runs before Run.
func (s *Slot) Prepare(job Job) {
	s.job = job
	s.err = s.runner.send(order{Plan: newPlan(job)}, s.pipes.theirs...)
	s.pipes.closeTheirs()
	s.pending = s.err == nil
	s.spent = s.err != nil || len(job.Leases) > 0 || s.runner.encoded.Len() > largeOrder
	if len(job.Leases) > 0 {
		s.redactor = lease.NewRedactor(job.Leases)
	}
}

// Run starts the command, and returns when all its processes are gone and its output is written.
// Cancelling ctx kills them.
func (s *Slot) Run(ctx context.Context, io IO) Result {
	switch {
	case ctx.Err() != nil || s.pool.stopped.Err() != nil:
		return s.result(ctx, report{Outcome: Cancelled, ExitCode: -1})
	case s.err != nil:
		return Result{Outcome: SpawnFailed, ExitCode: -1, Err: fmt.Errorf("cannot hand the command to a runner: %w", s.err)}
	case !s.pending:
		return Result{Outcome: SpawnFailed, ExitCode: -1, Err: errors.New("no job has been prepared")}
	}
	s.runner.expect(grace)
	_ = s.runner.send(order{Start: true, Stdin: io.Stdin != nil}) // if the runner is gone, await says so
	rep := s.await(0)
	if rep.Outcome != 0 {
		return s.result(ctx, rep)
	}
	s.runner.expect(max(s.job.Timeout, s.job.Timeout+grace)) // the sum may overflow
	ended := make(chan struct{})
	signalled := make(chan bool, 1)
	go func() { signalled <- s.relay(ctx, io.Signals, ended) }()
	if io.Started != nil {
		io.Started(rep.PID)
	}
	drain := s.pipes.connect(io, s.redactor)
	result := s.result(ctx, s.await(rep.PID))
	close(ended)
	drain(<-signalled || result.Outcome != Exited || result.ExitCode < 0)
	return result
}

// Release gives the slot back, and discards a job that was prepared but not run. It may be called again.
func (s *Slot) Release() {
	if s.runner == nil {
		return
	}
	if s.pending {
		s.kill()
		s.await(0)
	} else if s.err != nil {
		s.runner.destroy()
	}
	s.pipes.close()
	s.pool.giveBack(s.runner, !s.spent)
	s.pool.queue.leave(s.owner)
	s.runner = nil
}

// relay passes signals and cancellation on to the runner.
func (s *Slot) relay(ctx context.Context, signals <-chan syscall.Signal, ended <-chan struct{}) (signalled bool) {
	for {
		select {
		case <-ended:
			return signalled
		case <-ctx.Done():
			s.kill()
			return signalled
		case signal, open := <-signals:
			if signalled = signalled || open; !open {
				signals = nil
			} else if s.runner.send(order{Signal: signal}) != nil {
				s.runner.expect(0)
				return signalled
			}
		}
	}
}

func (s *Slot) kill() {
	s.runner.expect(grace)
	_ = s.runner.send(order{Kill: true})
}

// await returns the runner's next report. If none comes, it ends the runner and the command, and reports that.
func (s *Slot) await(pid int) report {
	rep, err := s.runner.receive()
	if err != nil {
		s.spent = true
		s.runner.destroy()
		rep = report{PID: pid, Outcome: Lost, ExitCode: -1, Why: "the command's runner died"}
		if errors.Is(err, errStalled) {
			rep.Why = "the command's runner was stopped or stalled"
		}
		if s.pool.stopped.Err() != nil {
			rep.Outcome = Cancelled
		}
	}
	s.pending = rep.Outcome == 0
	return rep
}

func (s *Slot) result(ctx context.Context, rep report) Result {
	result := Result{PID: rep.PID, Outcome: rep.Outcome, ExitCode: rep.ExitCode}
	for _, v := range rep.Violations {
		result.Violations = append(result.Violations, s.redacted(v))
	}
	switch rep.Outcome {
	case TimedOut:
		result.Err = fmt.Errorf("the command was killed at its time limit of %s", s.job.Timeout)
	case Cancelled:
		if result.Err = context.Cause(ctx); result.Err == nil {
			result.Err = ErrClosed
		}
	case SpawnFailed, Lost:
		result.Err = errors.New(rep.Why)
	}
	return result
}

// redacted keeps out of the log a secret that the command took for a host's name.
func (s *Slot) redacted(v sandbox.Violation) sandbox.Violation {
	if s.redactor == nil {
		return v
	}
	var target strings.Builder
	stream := s.redactor.Writer(&target)
	text, cutOff := strings.CutSuffix(v.Target, "...")
	_, _ = stream.Write([]byte(text))
	_ = stream.End(cutOff)
	v.Target, v.Hint = target.String(), strings.ReplaceAll(v.Hint, text, target.String())
	return v
}
