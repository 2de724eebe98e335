package confine

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/genesisguard/genesisguard/exec/sandbox/sandboxtest"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

func TestTheExitStatusIsPassedOn(t *testing.T) {
	shell(t, "exit 42").fails(t, 42, "")
	shell(t, "kill -TERM $$").fails(t, 128+int(syscall.SIGTERM), "")
}

func TestSignalsReachTheAgent(t *testing.T) {
	r := shell(t, `for s in HUP INT TERM USR1; do trap "echo $s" $s; done; echo ready; while :; do read line; done`).start(t)
	r.line(t)
	for name, s := range map[string]syscall.Signal{"HUP": syscall.SIGHUP, "INT": syscall.SIGINT, "TERM": syscall.SIGTERM, "USR1": syscall.SIGUSR1} {
		must(t, r.Process.Signal(s))
		_, _ = io.WriteString(r.stdin, "\n")
		if got := r.line(t); got != name {
			t.Errorf("sent %s, got %s", name, got)
		}
	}
}

func TestNothingIsLeft(t *testing.T) {
	for name, end := range map[string]func(r running, keeper int) error{
		"the agent ends":              func(r running, _ int) error { return r.stdin.Close() },
		"the launcher is killed":      func(r running, _ int) error { return r.Process.Kill() },
		"the launcher's group is too": func(r running, _ int) error { return syscall.Kill(-r.Process.Pid, syscall.SIGKILL) },
		"the keeper is killed":        func(_ running, keeper int) error { return syscall.Kill(keeper, syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			r := shell(t, `echo $PPID; (setsid sh -c 'echo /proc/$$ /proc/$0 $HOME; exec sleep 600' $$ &); read line`, "setsid", "sleep").start(t)
			keeper, _ := strconv.Atoi(r.line(t))
			paths := strings.Fields(r.line(t))
			for _, path := range paths {
				must(t, second(os.Stat(path)))
			}
			must(t, end(r, keeper))
			for _, path := range paths {
				testkit.Eventually(t, path+" is gone", func() bool { return second(os.Stat(path)) != nil })
			}
		})
	}
}

// onTerminal runs a command as a job of an interactive shell would be.
func onTerminal(t *testing.T, l launch, script string) (control *os.File, expect func(string)) {
	control, terminal := sandboxtest.Terminal(t)
	cmd := exec.Command(testkit.Program(t, "bash"), append([]string{"-c", "set -m; " + script, "bash"}, l.command(t).Args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = l.Dir, terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must(t, cmd.Start())
	terminal.Close()
	t.Cleanup(func() { control.Close(); _ = cmd.Wait() })
	lines := bufio.NewScanner(control)
	return control, func(want string) {
		t.Helper()
		var seen []string
		for lines.Scan() {
			if seen = append(seen, lines.Text()); strings.HasSuffix(lines.Text(), want) {
				return
			}
		}
		t.Fatalf("want %q, got %q", want, seen)
	}
}

func TestTheAgentKeepsItsTerminal(t *testing.T) {
	atEachABI(t, func(t *testing.T, abi int) {
		l := newLaunch(t, "python3", "-uc", `import os, signal, sys, termios
termios.tcgetattr(open("/dev/tty")); open(os.ttyname(0)); print("ready"); print("read", input())
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT]); print("waiting"); signal.sigwait([signal.SIGINT])
print("again:", signal.sigtimedwait([signal.SIGINT], 0.2))
input(); os.kill(0, signal.SIGTSTP); sys.exit(3)`)
		l.ABI = abi
		keys, expect := onTerminal(t, l, `"$@"; echo first stop $?; fg >/dev/null; echo second stop $?; fg >/dev/null; echo ended $?`)
		for _, step := range [][2]string{
			{"ready", "word\n"}, {"read word", ""}, {"waiting", "\x03"}, {"again: None", "\x1a"},
			{"first stop 148", "\n"}, {"second stop 148", ""}, {"ended 3", ""},
		} {
			expect(step[0])
			_, _ = io.WriteString(keys, step[1])
		}
	})
}
