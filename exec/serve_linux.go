package exec

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/proctree"
	"github.com/genesisguard/genesisguard/exec/rmtree"
)

// runnerName is the argv[0] that makes this binary a runner. The argument is its directory.
const runnerName = "genesisguard-runner"

// reapEvery bounds how long an orphan of a running command stays a zombie.
const reapEvery = 100 * time.Millisecond

func init() {
	if len(os.Args) != 2 || os.Args[0] != runnerName {
		return
	}
	// An initialiser is locked to the main thread. Keeping it here leaves only threads that can end to be sandboxed.
	go func() {
		if err := serve(os.Args[1]); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", runnerName, err)
			syscall.Exit(1)
		}
		syscall.Exit(0)
	}()
	select {}
}

// serve is the whole life of a runner. It ends when the guard closes its socket, or dies.
func serve(dir string) error {
	if err := settle(dir); err != nil {
		return err
	}
	guard, stock := newControl(), &stock{dir: dir}
	for {
		o, err := guard.next()
		if err != nil {
			stock.tidying.Wait()
			return rmtree.Remove(dir)
		}
		if o.Plan == nil {
			continue
		}
		c := &command{job: o.Plan, stdio: guard.received, stock: stock}
		guard.received = nil
		c.failure = c.prepare()
		end := c.supervise(guard)
		if c.child != nil {
			c.child.close()
		}
		if len(o.Plan.Secrets) > 0 {
			c.removeFiles()
		}
		guard.tell(end)
		stock.tidy()
	}
}

// settle makes this process safe to be a runner, and a clean parent.
func settle(dir string) error {
	if _, err := unix.GetsockoptUcred(controlFD, unix.SOL_SOCKET, unix.SO_PEERCRED); err != nil {
		return errors.New("only a guard can start a runner")
	}
	for _, fd := range proctree.Numbered("/proc/self/fd") {
		if fd >= controlFD {
			unix.CloseOnExec(fd)
		}
	}
	_ = os.WriteFile("/proc/self/comm", []byte("guard-runner"), 0) // or it is listed as "exe"
	// A service manager signals every process of the service; the guard may want to drain first.
	signal.Ignore(unix.SIGHUP, unix.SIGINT, unix.SIGTERM, unix.SIGPIPE)
	// Go has raised the soft limit on descriptors, and only Exec puts back the one that commands should get.
	_ = syscall.Exec("", nil, nil)
	unix.Umask(0o022)
	runtime.GOMAXPROCS(2)
	debug.SetGCPercent(25)
	return errors.Join(
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
		unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0),
		os.MkdirAll(dir, passThrough),
	)
}

// supervise carries out the guard's orders until the command is over, and kills all that is left of it.
func (c *command) supervise(guard *control) report {
	o, err := guard.next()
	if err != nil || !o.Start {
		return c.finish(Cancelled)
	}
	if c.failure == nil {
		c.failure = c.start(o.Stdin)
	}
	for deadline := time.Now().Add(c.job.Timeout); c.failure == nil; {
		events := []unix.PollFd{{Fd: int32(c.child.gate)}, {Fd: c.child.pidfd, Events: unix.POLLIN}, {Fd: controlFD, Events: unix.POLLIN}}
		wait := unix.NsecToTimespec(int64(max(0, min(time.Until(deadline), reapEvery))))
		if guard.buffer.Buffered() > 0 {
			wait = unix.Timespec{}
		}
		_, _ = unix.Ppoll(events, &wait, nil)
		switch passed, ended, ordered := events[0].Revents != 0, events[1].Revents != 0, events[2].Revents != 0; {
		case passed:
			if c.failure = c.child.executed(); c.failure == nil {
				c.started = true
				guard.tell(report{PID: c.child.pid})
			}
		case ended && c.started:
			return c.finish(Exited)
		case !time.Now().Before(deadline):
			return c.finish(TimedOut)
		case ordered || guard.buffer.Buffered() > 0:
			if o, err := guard.next(); err != nil || o.Kill {
				return c.finish(Cancelled)
			} else if o.Signal > 0 {
				_ = unix.Kill(-c.child.pid, o.Signal)
			}
		default:
			c.child.reapOthers()
		}
	}
	return c.finish(SpawnFailed)
}

func (c *command) finish(outcome Outcome) report {
	end := report{Outcome: outcome, ExitCode: -1}
	if outcome == SpawnFailed {
		end.Why = c.failure.Error()
	}
	if c.child == nil {
		return end
	}
	code := c.child.kill()
	if c.started {
		end.PID, end.ExitCode = c.child.pid, code
		end.Violations = c.box.Violations()
	}
	return end
}
