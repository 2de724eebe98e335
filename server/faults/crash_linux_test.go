package faults

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server"
	"github.com/genesisguard/genesisguard/server/config"
	"github.com/genesisguard/genesisguard/server/guard"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func TestKilledAtRandomMoments(t *testing.T) {
	s, choose := newSite(t, fewRunners), random(-1)
	c := s.crowd()
	for n := 1; n <= *kills && !t.Failed(); n++ {
		if n%8 == 0 { // while it starts, and settles the last crash
			cmd := exec.Command(guardtest.Binary(t), "start", "--config", s.Config)
			must(t, cmd.Start())
			time.Sleep(time.Duration(choose.Int64N(int64(60 * time.Millisecond))))
			must(t, cmd.Process.Kill())
			_ = cmd.Wait()
		} else {
			g := s.start()
			c.await(1 + choose.IntN(crowdSize))
			time.Sleep(time.Duration(choose.Int64N(int64(10 * time.Millisecond))))
			g.Stop(syscall.SIGKILL)
		}
		s.awaitNothingLeft()
	}
	s.start()
	if c.audit().outcomes[signed.OutcomeUnknown] == 0 {
		t.Error("no kill cut a command off")
	}
}

// The guard reads its clock at each step, so the function that asks names the step.
var steps = []string{
	"authenticate", "judge", "admit", "admit committed", "record", "settleUnknown", "record committed", "answered", "administer", "administer committed",
}

func TestKilledAtEveryStep(t *testing.T) {
	s, choose := newSite(t, fewRunners), random(-1)
	c := s.crowd()
	self, err := os.Executable()
	must(t, err)
	for range *rounds {
		for _, step := range steps {
			visit := 1 + choose.IntN(12)
			if step == "settleUnknown" || strings.HasPrefix(step, "administer") {
				visit = 1
			}
			cmd := exec.CommandContext(t.Context(), self, dieAtArg, s.Config, step, strconv.Itoa(visit))
			cmd.WaitDelay = time.Minute
			if output, _ := cmd.CombinedOutput(); !strings.Contains(string(output), "dying at "+step) {
				t.Fatalf("the guard did not die at %s: %s", step, output)
			}
			s.awaitNothingLeft()
		}
	}
	s.start()
	c.audit()
}

const dieAtArg = "die-at"

// serveUntilStep is the main of a guard that kills itself at some visit to a step.
func serveUntilStep(args []string) {
	var left atomic.Int64
	var commitDue atomic.Pointer[string]
	file, step := args[0], args[1]
	visits, _ := strconv.ParseInt(args[2], 10, 64)
	left.Store(visits)
	reach := func(at string) {
		if at == step && left.Add(-1) == 0 {
			fmt.Println("dying at", step)
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	}
	_, err := server.Start(config.Source{File: file}, server.Options{Options: guard.Options{
		Clock: func() time.Time {
			at := askingStep()
			if reach(at); at+" committed" == step {
				commitDue.Store(&step)
			}
			return time.Now()
		},
		Committed: func(time.Duration) { // before anyone who waits for the commit hears of it
			if at := commitDue.Swap(nil); at != nil {
				reach(*at)
			}
		},
		Answered: func(result *guard.Result, _ time.Duration) {
			if result.Status == guard.Ran {
				reach("answered")
			}
		},
	}})
	if err == nil {
		time.Sleep(time.Minute)
	}
	fmt.Println("the step was not reached:", err)
	os.Exit(1)
}

// askingStep returns the innermost method of Guard that is on the stack and names a step.
func askingStep() string {
	stack := make([]uintptr, 8)
	frames := runtime.CallersFrames(stack[:runtime.Callers(3, stack)])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		for _, step := range steps {
			if strings.Contains(frame.Function+".", "(*Guard)."+step+".") {
				return step
			}
		}
	}
	return ""
}

func TestKilledWhileACommandRuns(t *testing.T) {
	s := newSite(t, "")
	s.Issue("coder", guardtest.Budget(1))
	g, agent := s.start(), s.Client("coder")
	answer := begin(t.Context(), agent, s.mark("waits", "cut-off"))
	s.awaitRun("cut-off")
	if commands, runners := s.processes(); len(commands) == 0 || len(runners) == 0 {
		t.Fatalf("the test cannot see what it looks for: %v, %v", commands, runners)
	}
	g.Stop(syscall.SIGKILL)
	s.awaitNothingLeft()
	s.start()
	<-answer
	if result := guardtest.Expect(t, agent, s.mark("waits", "cut-off"), "subprocess_blocked"); result.Record.Outcome != signed.OutcomeUnknown || s.runs("cut-off") != 1 {
		t.Errorf("outcome %s after %d runs", result.Record.Outcome, s.runs("cut-off"))
	}
	guardtest.Expect(t, agent, s.mark("plain", "next"), "token_budget_exhausted")
}
