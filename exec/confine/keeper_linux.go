package confine

import (
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/proctree"
	"github.com/genesisguard/genesisguard/exec/rmtree"
)

// The argv[0] that makes this binary a keeper, or the process that enters the sandbox.
const (
	keeperName  = "genesisguard-keeper"
	entrantName = "genesisguard-entrant"
)

// Both have a socket to the launcher. The keeper also has the entrant's, to pass on.
const (
	launcherFD = 3
	rulesetFD  = 4
	entrantFD  = 5
)

// An initialiser is locked to the main thread, which the entrant needs for its sandbox and the keeper for Pdeathsig.
func init() {
	if len(os.Args) != 1 || os.Args[0] != keeperName && os.Args[0] != entrantName {
		return
	}
	launcher, role := os.NewFile(launcherFD, "launcher"), keep
	if os.Args[0] == entrantName {
		role = enter
	}
	var end ending
	err := unix.CloseRange(launcherFD, ^uint(0), unix.CLOSE_RANGE_CLOEXEC)
	if err == nil {
		end.Status, err = role(json.NewDecoder(launcher), json.NewEncoder(launcher))
	}
	if err != nil {
		end.Failure = err.Error()
	}
	_ = json.NewEncoder(launcher).Encode(end)
	syscall.Exit(0)
}

// charge is the launcher's first message to the keeper. Each later one is a signal for the agent.
type charge struct {
	Stage stage
	User  *syscall.Credential
	// OnTerminal leaves the agent in the launcher's process group, which the terminal reads for and signals.
	OnTerminal bool
}

// ending is the last message to the launcher.
type ending struct {
	Status  syscall.WaitStatus
	Failure string
}

// keep starts the entrant, and returns when nothing is left of the confinement.
func keep(orders *json.Decoder, _ *json.Encoder) (syscall.WaitStatus, error) {
	var c charge
	if err := orders.Decode(&c); err != nil {
		return 0, err
	}
	defer func() { _ = rmtree.Remove(string(c.Stage)) }()
	defer proctree.KillDescendants(func(int, unix.WaitStatus) {})
	if dir, err := unix.Open(string(c.Stage), unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
		_ = unix.Flock(dir, unix.LOCK_EX|unix.LOCK_NB) // systemd-tmpfiles sweeps no directory that is locked
	}
	_ = os.WriteFile("/proc/self/comm", []byte("guard-keeper"), 0)
	catch(make(chan os.Signal, 1)) // a service manager signals every process of the service
	changed := make(chan os.Signal, 1)
	signal.Notify(changed, unix.SIGCHLD)
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	launcher := os.Getppid()
	agent, err := syscall.ForkExec(c.Stage.shims()+"/"+shimBinary, []string{entrantName}, &syscall.ProcAttr{
		Files: []uintptr{0, 1, 2, launcherFD: entrantFD, rulesetFD: rulesetFD},
		Sys:   &syscall.SysProcAttr{Credential: c.User, Setpgid: !c.OnTerminal, Pdeathsig: unix.SIGKILL},
	})
	if err != nil {
		return 0, err
	}
	_ = unix.Close(entrantFD)
	_, _ = unix.Setsid() // what stops or kills the launcher's group must leave the keeper
	signals := make(chan syscall.Signal)
	go func() {
		defer close(signals)
		for s := syscall.Signal(0); orders.Decode(&s) == nil; {
			signals <- s
		}
	}()
	for {
		select {
		case s, open := <-signals:
			switch {
			case !open:
				return 0, errors.New("the launcher has ended")
			case !c.OnTerminal && fromKeyboard(s):
				_ = unix.Kill(-agent, s)
			default:
				_ = unix.Kill(agent, s)
			}
		case <-changed:
			status, found := reap(agent)
			if found && !status.Stopped() {
				return status, nil
			}
			// An editor that suspends itself cannot signal the launcher, for which the shell is waiting.
			if found && c.OnTerminal && os.Getppid() == launcher {
				_ = unix.Kill(launcher, unix.SIGTSTP)
			}
		}
	}
}

// reap collects what children have to say, and returns the agent's latest.
func reap(agent int) (latest syscall.WaitStatus, found bool) {
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, unix.WNOHANG|unix.WUNTRACED|unix.WALL, nil)
		if pid <= 0 {
			return latest, found
		}
		if pid == agent {
			latest, found = status, true
		}
	}
}

// catch takes the signals that are passed on to the agent. One that is ignored, as under nohup, stays so.
func catch(signals chan<- os.Signal) {
	for _, s := range []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
}

func fromKeyboard(s os.Signal) bool { return s == unix.SIGINT || s == unix.SIGQUIT }
