package main

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

const anyScript = `rules: [{name: sh, capability: run, command: "sh -c {script}", args: {script: {text: true}}, consequence: reversible}]`

func TestRacersOnABudgetOfTenGetTenRunsAndAKillRefundsNone(t *testing.T) {
	t.Parallel()
	site := guardtest.New(t, anyScript)
	site.Issue("coder", guardtest.Budget(10))
	guard := site.Start()
	command := site.In("sh", "-c", "echo >> runs")
	reasons := make(chan string, 200)
	var racers sync.WaitGroup
	for range cap(reasons) {
		agent := site.Client("coder")
		racers.Go(func() {
			_, err := agent.Run(t.Context(), command)
			reasons <- guardtest.Reason(err)
		})
	}
	racers.Wait()
	close(reasons)
	counts := map[string]int{}
	for reason := range reasons {
		counts[reason]++
	}
	guard.Stop(syscall.SIGKILL)
	site.Start()
	guardtest.Expect(t, site.Client("coder"), command, "token_budget_exhausted")
	if runs := len(site.Read("workspace/runs")); runs != 10 || counts[""] != 10 || counts["token_budget_exhausted"] != 190 {
		t.Error(runs, counts)
	}
}

// begin starts `run` on a script, and returns once that has printed a line.
func begin(t *testing.T, site *guardtest.Site, script string) (*exec.Cmd, *bufio.Reader) {
	run := site.Command("run", "--", "sh", "-c", script)
	stdout, err := run.StdoutPipe()
	guardtest.Must(t, err)
	guardtest.Must(t, run.Start())
	t.Cleanup(func() { _ = run.Process.Kill() })
	lines := bufio.NewReader(stdout)
	_, err = lines.Peek(1)
	guardtest.Must(t, err)
	return run, lines
}

func TestRunPassesSignalsOnAndItsDeathEndsTheCommand(t *testing.T) {
	t.Parallel()
	site := guardtest.New(t, anyScript)
	site.Start()
	run, _ := begin(t, site, "trap 'exit 9' TERM; echo; while :; do sleep 0.01; done")
	guardtest.Must(t, run.Process.Signal(syscall.SIGTERM))
	if err := run.Wait(); run.ProcessState.ExitCode() != 9 {
		t.Error(err)
	}

	run, lines := begin(t, site, "setsid sh -c 'echo $$; exec sleep 1000' & wait")
	line, _ := lines.ReadString('\n')
	pid, err := strconv.Atoi(strings.TrimSpace(line))
	guardtest.Must(t, err)
	guardtest.Must(t, syscall.Kill(pid, 0))
	guardtest.Must(t, run.Process.Kill())
	testkit.Eventually(t, "the command's child is gone", func() bool { return syscall.Kill(pid, 0) != nil })
}

func TestSIGTERMLetsCommandsFinishAndAdmitsNoMore(t *testing.T) {
	t.Parallel()
	site := guardtest.New(t, anyScript)
	guard := site.Start()
	run, _ := begin(t, site, "echo; until [ -e go ]; do sleep 0.01; done")
	guardtest.Must(t, guard.Process.Signal(syscall.SIGTERM))
	testkit.Eventually(t, "the guard refuses", func() bool {
		_, err := site.Client("coder").Run(t.Context(), site.In("sh", "-c", "true"))
		return guardtest.Reason(err) == "guard_busy"
	})
	if site.Command("health").Run() == nil {
		t.Error("a guard that is stopping counts as healthy")
	}
	site.Write("workspace/go", "", 0o644)
	guardtest.Must(t, run.Wait())
	if code := guard.Stop(0); code != 0 {
		t.Errorf("the guard exited with %d", code)
	}
}

func TestSIGHUPReloads(t *testing.T) {
	t.Parallel()
	site := guardtest.New(t, anyScript)
	guard := site.Start()
	guardtest.Expect(t, site.Client("coder"), site.In("true"), "command_not_in_allowlist")
	site.Configure("allowlist: [true]")
	guardtest.Must(t, guard.Process.Signal(syscall.SIGHUP))
	testkit.Eventually(t, "the guard has reloaded", func() bool { return strings.Contains(guard.Output(), "reloaded") })
	guardtest.Expect(t, site.Client("coder"), site.In("true"), "")
}

func TestAGibibyteStreamsIntactWithoutBeingHeldInMemory(t *testing.T) {
	t.Parallel()
	const size, line = 1 << 30, "sixty-three characters and a line feed, again and again.......!\n"
	site := guardtest.New(t, anyScript)
	guard := site.Start()
	run, output := begin(t, site, fmt.Sprintf("yes '%s' | head -c %d", line[:63], size))
	got, want, block := sha256.New(), sha256.New(), []byte(strings.Repeat(line, 1<<14))
	_, err := io.Copy(got, output)
	guardtest.Must(t, err)
	guardtest.Must(t, run.Wait())
	for range size / len(block) {
		want.Write(block)
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", guard.Process.Pid))
	guardtest.Must(t, err)
	peak, _ := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	if string(got.Sum(nil)) != string(want.Sum(nil)) || peak<<10 > 100e6 {
		t.Errorf("digests %x and %x; the guard's peak was %d kB", got.Sum(nil), want.Sum(nil), peak)
	}
}

func TestOnlyAdmittedUIDsMayUseTheSocket(t *testing.T) {
	t.Parallel()
	testkit.Root(t)
	site := guardtest.New(t, "allowlist: [true]\nallow_uids: [61001]\nagents: {coder: {keys: [keys/coder.pub], uid: 61002}}")
	site.Start()
	as := func(uid uint32, args ...string) string {
		guardtest.Must(t, os.Chown(site.Identity("coder")+"/agent.key", int(uid), int(uid)))
		cmd := site.Command(args...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: uid}}
		output, _ := cmd.CombinedOutput()
		return string(output)
	}
	for _, c := range [][2]string{
		{as(61001, "health"), "serving"}, {as(61003, "health"), "uid 61003 may not"}, {as(61003, "run", "true"), "peer_not_allowed"},
		{as(61001, "run", "true"), "tied to uid 61002"}, {as(61002, "run", "--json", "true"), `"uid":61002,"unix_sockets"`},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("want %q in %q", c[1], c[0])
		}
	}
}
