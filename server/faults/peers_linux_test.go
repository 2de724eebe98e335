package faults

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/testkit"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func (s site) awaitNoCommand() {
	s.T.Helper()
	testkit.Eventually(s.T, "no command is left", func() bool {
		commands, _ := s.processes()
		return len(commands) == 0
	})
}

func (s site) expectOutcome(id, want string) {
	s.T.Helper()
	result := guardtest.Expect(s.T, s.Client("coder"), s.mark(strings.Split(id, "-")[0], id), "subprocess_blocked")
	if result.Record.Outcome != want || s.runs(id) != 1 {
		s.T.Errorf("%s has the outcome %s after %d runs, want %s", id, result.Record.Outcome, s.runs(id), want)
	}
}

func TestRunnerKilledOrStopped(t *testing.T) {
	s := newSite(t, "")
	g, agent := s.start(), s.Client("coder")
	for n := range 2 * *rounds {
		id := fmt.Sprint("waits-", n)
		guardtest.Expect(t, agent, s.mark("forks", fmt.Sprint("before-", n)), "")
		answer := begin(t.Context(), agent, s.mark("waits", id))
		s.awaitRun(id)
		_, runners := s.processes()
		for _, runner := range runners { // the idle ones too
			if statusOf(runner, "PPid") == g.Process.Pid {
				_ = syscall.Kill(runner, []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP}[n%2])
			}
		}
		<-answer
		if commands, _ := s.processes(); len(commands) > 0 {
			t.Errorf("%v outlived their runner and the answer", commands)
		}
		s.expectOutcome(id, signed.OutcomeUnknown)
	}
	guardtest.Expect(t, agent, s.mark("plain", "after"), "")
	g.Stop(syscall.SIGTERM)
	s.awaitNothingLeft()
}

func TestClientVanishesOrStalls(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	g := s.start()
	caller := func(rule, id string) *os.Process {
		cmd := s.Command("run", "--request-id", id, "--", s.Path("mark"), rule, id)
		cmd.Stdout = io.Discard
		must(t, cmd.Start())
		t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
		s.awaitRun(id)
		return cmd.Process
	}
	gone, stalled := caller("waits", "waits-gone"), caller("floods", "floods-stalled")
	must(t, gone.Kill())
	must(t, stalled.Signal(syscall.SIGSTOP))
	testkit.Eventually(t, "the command of the client that is gone is ended", func() bool { return s.history("").outcomes[signed.OutcomeCancelled] == 1 })
	s.expectOutcome("waits-gone", signed.OutcomeCancelled)

	guardtest.Expect(t, s.Client("other"), s.mark("plain", "meanwhile"), "")
	if peak := statusOf(g.Process.Pid, "VmHWM"); peak > 100_000 {
		t.Errorf("output that nobody read took the guard to %d kB", peak)
	}
	_, err := s.Admin("admin").Freeze(t.Context(), &pb.FreezeRequest{})
	must(t, err)
	testkit.Eventually(t, "the stalled client's command is recorded", func() bool { return s.history("").outcomes[signed.OutcomeFrozen] == 1 })
	must(t, stalled.Kill())
	s.awaitNoCommand()
}

func (s site) idleConnections(count int) (closeAll func()) {
	var conns []net.Conn
	closeAll = func() {
		for _, conn := range conns {
			_ = conn.Close()
		}
	}
	s.T.Cleanup(closeAll)
	testkit.Eventually(s.T, "all have connected", func() bool {
		for len(conns) < count {
			conn, err := net.Dial("unix", s.Socket)
			if err != nil { // the backlog is full
				return false
			}
			if conns = append(conns, conn); len(conns)%2 == 0 { // half say nothing, and half begin to speak HTTP/2
				_, _ = io.WriteString(conn, "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\x00\x00\x00\x04\x00\x00\x00\x00\x00")
			}
		}
		return true
	})
	return closeAll
}

func TestIdleConnectionsLockNobodyOut(t *testing.T) {
	for _, descriptors := range []int{8192, 256} { // room for them all, and not
		s := newSite(t, "")
		s.Launch(s.limited(descriptors))
		agent := s.Client("coder")
		answer := begin(t.Context(), agent, s.mark("waits", "busy"))
		s.awaitRun("busy")
		closeAll := s.idleConnections(1000)
		guardtest.Expect(t, s.Client("other"), s.mark("plain", "newcomer"), "")
		_, err := s.Admin("admin").GetStatus(t.Context(), &pb.GetStatusRequest{})
		must(t, err)
		if s.release("busy"); <-answer != "" {
			t.Error("a command that was under way lost its answer")
		}
		closeAll()
	}
}

func TestDescriptorsRunOut(t *testing.T) {
	s := newSite(t, "")
	g, agent := s.start(), s.Client("coder")
	s.Issue("coder", guardtest.Budget(30))
	guardtest.Expect(t, agent, s.mark("plain", "before"), "")
	reasons := map[string]int{}
	for spare := range 24 { // each call that needs a descriptor is the first to lack one, in its turn
		lift, id := limit(t, g, unix.RLIMIT_NOFILE, uint64(3+spare)), fmt.Sprint("short-", spare)
		reason := <-begin(t.Context(), agent, s.mark("leased", id))
		if reasons[reason]++; reason != "" && s.runs(id) > 0 {
			t.Errorf("%s ran, and was refused as %s", id, reason)
		}
		lift()
	}
	if t.Log(reasons); reasons["guard_busy"] == 0 {
		t.Errorf("the guard was never short: %v", reasons)
	}
	lift := limit(t, g, unix.RLIMIT_NOFILE, 3)
	closeAll := s.idleConnections(20) // which it cannot accept
	lift()
	closeAll()
	guardtest.Expect(t, s.Client("coder"), s.mark("leased", "after"), "")
	if h := s.history(""); len(h.results) != len(h.admitted) {
		t.Errorf("%d admissions have %d results", len(h.admitted), len(h.results))
	}
}

func TestFloodStarvesNobody(t *testing.T) {
	s := newSite(t, "max_commands: 4")
	s.start()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	flooder, admin := s.Client("coder"), s.Admin("admin")
	const flood = 400
	answers := make([]<-chan string, flood)
	for n := range answers {
		answers[n] = begin(ctx, flooder, s.mark("waits", fmt.Sprint("flood-", n)))
	}
	testkit.Eventually(t, "every runner and the queue are the flooder's", func() bool {
		status, err := admin.GetStatus(ctx, &pb.GetStatusRequest{})
		return err == nil && status.GetRunning() == 4 && status.GetQueued() == 16
	})
	for n := range 5 {
		guardtest.Expect(t, s.Client("other"), s.mark("plain", fmt.Sprint("other-", n)), "")
	}
	_, err := admin.Freeze(ctx, &pb.FreezeRequest{})
	must(t, err)
	for _, answer := range answers {
		if reason := <-answer; reason != "guard_busy" && reason != "guard_frozen" {
			t.Fatalf("one of the flood was answered with %q", reason)
		}
	}
	s.awaitNoCommand()
}
