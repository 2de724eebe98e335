package exec

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	osexec "os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/exec/lease"
	"github.com/genesisguard/genesisguard/exec/proctree"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

func leasedTree(t *testing.T, rest string) Job {
	testkit.Program(t, "setsid")
	job := shell(tree + rest)
	job.Leases = []lease.Lease{{Secret: secret(t, "key", "made-up-key"), FileEnv: "KEY_FILE"}}
	return job
}

func TestNothingOutlivesItsCommand(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(*Pool, running)
		want Outcome
	}{
		"exit":           {func(_ *Pool, r running) { _ = syscall.Kill(r.pid, syscall.SIGUSR1) }, Exited},
		"cancel":         {func(_ *Pool, r running) { r.cancel() }, Cancelled},
		"close":          {func(p *Pool, _ running) { p.Close() }, Cancelled},
		"runner killed":  {func(_ *Pool, r running) { _ = syscall.Kill(r.runner, syscall.SIGKILL) }, Lost},
		"runner stopped": {func(_ *Pool, r running) { _ = syscall.Kill(r.runner, syscall.SIGSTOP) }, Lost},
	} {
		t.Run(name, func(t *testing.T) {
			pool := newPool(t, 2)
			bystander := start(t, pool, shell(tree+"wait"), IO{})
			r := start(t, pool, leasedTree(t, "wait"), IO{})
			if alive := leftovers(r.words); len(alive) != 6 {
				t.Fatalf("only %v of %v exist to begin with", alive, r.words)
			}
			c.end(pool, r)
			if result := r.wait(); result.Outcome != c.want || result.PID != r.pid || (result.Err == nil) != (c.want == Exited) {
				t.Errorf("%+v", result)
			}
			if left := leftovers(r.words); left != nil {
				t.Errorf("left: %v", left)
			}
			if name != "close" {
				output(t, pool, shell(`true`))
				if alive := leftovers(bystander.words); len(alive) != 5 {
					t.Errorf("of another command's %v, only %v are left", bystander.words, alive)
				}
			}
		})
	}
}

func TestTimeoutKillsTheTree(t *testing.T) {
	pool, job := newPool(t, 1), shell(tree+"wait")
	for job.Timeout = 100 * time.Millisecond; ; job.Timeout *= 2 { // until the tree has had time to grow
		result, out := run(pool, job)
		if result.Outcome != TimedOut || !strings.Contains(result.Err.Error(), job.Timeout.String()) {
			t.Fatalf("%+v", result)
		}
		if out != "" {
			wantGone(t, strings.Fields(out))
			return
		}
	}
}

func TestBlockedWriterDelaysNoKill(t *testing.T) {
	for _, want := range []Outcome{TimedOut, Cancelled} {
		ctx, cancel := context.WithCancel(t.Context())
		job, pid := shell(`exec yes`), 0
		if want == TimedOut {
			job.Timeout = 200 * time.Millisecond
		}
		result := runWith(ctx, newPool(t, 1), job, IO{Started: func(p int) { pid = p }, Stdout: writerFunc(func(p []byte) (int, error) {
			if want == Cancelled {
				cancel()
			}
			testkit.Eventually(t, "the command is killed", func() bool { return parentOf(pid) == 0 })
			return len(p), nil
		})})
		if cancel(); result.Outcome != want {
			t.Errorf("want %v, got %+v", want, result)
		}
	}
}

func TestProcessThatKeepsMovingIsCaught(t *testing.T) {
	testkit.Program(t, "setsid")
	hop := `echo up; test -d "$1" && exec setsid -f sh -c "$0" "$0" "$1"`
	r := start(t, newPool(t, 1), shell(`sh -c "$1" "$1" "$2"; exec sleep 600`, hop, t.TempDir()), IO{})
	r.cancel()
	if result := r.wait(); result.Outcome != Cancelled || childrenOf(r.runner) != nil {
		t.Errorf("%+v; the runner has children %v", result, childrenOf(r.runner))
	}
}

func TestOrphansAreReapedWhileTheCommandRuns(t *testing.T) {
	r := start(t, newPool(t, 1), shell(`(true & echo $!); exec sleep 600`), IO{})
	testkit.Eventually(t, "the orphan is reaped", func() bool { return leftovers(r.words) == nil })
}

func TestOtherChildrenAreLeftAlone(t *testing.T) {
	living, ended := osexec.Command("sleep", "600"), osexec.Command("sh", "-c", "exit 5")
	living.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	must(t, errors.Join(living.Start(), ended.Start()))
	pool := newPool(t, 1)
	r := start(t, pool, shell(tree+"wait"), IO{})
	must(t, syscall.Kill(r.runner, syscall.SIGKILL))
	r.wait()
	pool.Close()
	must(t, living.Process.Signal(syscall.SIGTERM))
	if got := fmt.Sprint(living.Wait(), "; ", ended.Wait()); got != "signal: terminated; exit status 5" {
		t.Errorf("they ended with %s", got)
	}
}

func TestIdleRunnerThatFailedIsReplaced(t *testing.T) {
	pool := newPool(t, 1)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		pid := number(output(t, pool, shell(`echo $PPID`)))
		must(t, syscall.Kill(pid, signal))
		testkit.Eventually(t, "the signal takes effect", func() bool { return !(&runner{pid: pid}).healthy() })
		output(t, pool, shell(`true`))
		testkit.Eventually(t, "the runner is reaped", func() bool { return parentOf(pid) == 0 })
	}
}

func TestRunnerThatSaysNothingIsLost(t *testing.T) {
	slot, err := newPool(t, 1).Acquire(t.Context(), "agent")
	must(t, err)
	defer slot.Release()
	slot.runner.expect(0) // it has no job, and so nothing to report
	if end := slot.await(0); end.Outcome != Lost || parentOf(slot.runner.pid) != 0 {
		t.Errorf("%+v", end)
	}
}

func init() {
	// A program with a pool: it runs a script, with a lease, on its own stdin and stdout.
	roles["guard"] = func(args []string) {
		pool, err := NewPool(Options{Size: 1, ScratchDir: args[0]})
		if err != nil {
			panic(err)
		}
		defer pool.Close()
		key, _ := lease.Source{Name: "key", Env: "KEY"}.Read()
		job := shell(args[1])
		job.Leases = []lease.Lease{{Secret: key, FileEnv: "KEY_FILE"}}
		fmt.Println(runWith(context.Background(), pool, job, IO{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stdout}).Outcome)
	}
}

func guardCommand(t *testing.T, script string) (guard *osexec.Cmd, scratch string) {
	scratch = filepath.Join(testkit.Dir(t), "scratch")
	return &osexec.Cmd{
		Path: role("guard").Path, Args: []string{"guard", scratch, script}, Env: []string{"KEY=made-up-key"},
		Stderr: os.Stderr, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}, scratch
}

func TestNothingOutlivesTheGuard(t *testing.T) {
	newPool(t, 1) // makes this process the one that inherits the runner
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		guard, scratch := guardCommand(t, tree+"wait")
		stdout, err := guard.StdoutPipe()
		must(t, errors.Join(err, guard.Start()))
		line, _ := bufio.NewReader(stdout).ReadString('\n')
		words := strings.Fields(line)
		if len(leftovers(words)) != 6 {
			t.Fatalf("the guard printed %q", line)
		}
		runner := parentOf(number(words[0]))
		if signal == syscall.SIGKILL {
			must(t, syscall.Kill(guard.Process.Pid, syscall.SIGSTOP)) // or it would see to the runner
			must(t, syscall.Kill(runner, syscall.SIGSTOP))
		}
		must(t, syscall.Kill(-guard.Process.Pid, signal)) // to its group, as a terminal does
		_ = guard.Wait()
		var status syscall.WaitStatus
		_, err = syscall.Wait4(runner, &status, 0, nil)
		must(t, err)
		if entries, _ := os.ReadDir(scratch); status != 0 || leftovers(words) != nil || len(entries) != 0 {
			t.Errorf("after %v the runner ended with %#x, and left %v and %v", signal, status, leftovers(words), entries)
		}
	}
}

func TestWantOfDescriptorsIsARefusal(t *testing.T) {
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual))
	pool, job := newPool(t, 1), shell(`true`)
	open := len(proctree.Numbered("/proc/self/fd"))
	for limit := uint64(0); ; limit++ {
		must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: limit, Max: usual.Max}))
		slot, err := pool.Acquire(t.Context(), "agent")
		must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &usual))
		if err == nil {
			slot.Release()
			break
		}
		if running, _ := pool.Stats(); !errors.Is(err, syscall.EMFILE) || running != 0 || len(proctree.Numbered("/proc/self/fd")) > open {
			t.Fatalf("with %d descriptors: %v, %d slots held, open %v", limit, err, running, proctree.Numbered("/proc/self/fd"))
		}
	}
	output(t, newPool(t, 1), job)
}

func TestNothingGrows(t *testing.T) {
	const size = 4
	pool, plain, leased := newPool(t, size), shell(`sleep 600 & : >file`), shell(`true`)
	leased.Leases = []lease.Lease{{Secret: secret(t, "key", "made-up-key"), FileEnv: "KEY_FILE"}}
	count := max(600, number(os.Getenv("SOAK_COMMANDS")))
	before := len(proctree.Numbered("/proc/self/fd"))
	var workers sync.WaitGroup
	for range size {
		workers.Go(func() {
			for i := range count / size {
				job := plain
				if i%(count/size/4) == 0 && i < count/size/2 {
					job = leased
				} else if i%10 == 0 {
					job.PathID = FileID{}
				}
				if result := runWith(t.Context(), pool, job, IO{Stdin: strings.NewReader("x")}); (result.Outcome == Exited) != (job.PathID != FileID{}) {
					t.Errorf("%+v", result)
					return
				}
			}
		})
	}
	workers.Wait()
	var runners []int
	testkit.Eventually(t, "the extra runners are retired, and the scratch directories gone", func() bool {
		runners = childrenOf(os.Getpid())
		files, _ := filepath.Glob(pool.scratch.path + "/*/*")
		return len(runners) == warmRunners && files == nil && len(proctree.Numbered("/proc/self/fd")) <= before+warmRunners
	})
	for _, pid := range append(runners, os.Getpid()) {
		// Only root can list a runner's descriptors.
		threads, descriptors := number(field(pid, "status", "Threads")), len(proctree.Numbered(fmt.Sprintf("/proc/%d/fd", pid)))
		t.Logf("process %d: %d threads, %d descriptors, %s", pid, threads, descriptors, field(pid, "status", "RssAnon"))
		if slices.Contains(runners, pid) && (threads > 20 || descriptors > 12 || childrenOf(pid) != nil) {
			t.Errorf("runner %d has grown; its children are %v", pid, childrenOf(pid))
		}
	}
	if pool.Close(); childrenOf(os.Getpid()) != nil {
		t.Errorf("children after Close: %v", childrenOf(os.Getpid()))
	}
}
