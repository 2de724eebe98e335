package confine

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/exec/sandbox/sandboxtest"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

var must = sandboxtest.Must

const notStarted = 125

// launch is Options as a launcher of the test's own gets them. It appends violations to Log, and takes the
// guard to be down while there is a file named Down.
type launch struct {
	Argv, Runtime, Read, Write, Hide, Hosts, Env []string
	User                                         *syscall.Credential
	Shims                                        Shims
	ABI                                          int
	Dir, Log, Down                               string
}

func TestMain(m *testing.M) {
	if program, shims, _ := AsShim(); program != "" {
		fmt.Println("shim", program, os.Args[1:], filepath.Base(shims.Socket))
		syscall.Exit(0)
	}
	if len(os.Args) == 3 && os.Args[1] == "-launch" {
		var l launch
		_ = json.Unmarshal([]byte(os.Args[2]), &l)
		status, err := l.perform()
		switch {
		case err != nil:
			fmt.Println(err)
			syscall.Exit(notStarted)
		case status.Signaled():
			syscall.Exit(128 + int(status.Signal()))
		}
		syscall.Exit(status.ExitStatus())
	}
	os.Exit(m.Run())
}

func (l launch) perform() (syscall.WaitStatus, error) {
	log, err := os.OpenFile(l.Log, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return 0, err
	}
	c, err := Start(Options{
		Argv: l.Argv, Runtime: l.Runtime, Read: l.Read, Write: l.Write, Hide: l.Hide, Hosts: l.Hosts, Env: l.Env, User: l.User, Shims: l.Shims, ABI: l.ABI,
		Report: func(violations []sandbox.Violation) error {
			if _, err := os.Stat(l.Down); err == nil {
				return errors.Join(errors.New("the guard is down"), os.WriteFile(l.Down, []byte("tried"), 0o600))
			}
			for _, v := range violations {
				_ = json.NewEncoder(log).Encode(v)
			}
			return nil
		},
	})
	if err != nil {
		return 0, err
	}
	defer c.Close()
	return c.Run()
}

func newLaunch(t testing.TB, argv ...string) launch {
	t.Helper()
	if level := sandbox.Probe(); level.ABI < 4 || level.Lacks() != nil {
		testkit.Missing(t, "this kernel has Landlock ABI %d and lacks %v", level.ABI, level.Lacks())
	}
	testkit.Program(t, argv[0])
	root := testkit.Dir(t)
	l := launch{Argv: argv, Dir: root + "/work", Write: []string{root + "/work"}, Log: root + "/log", Down: root + "/down"}
	l.Shims = Shims{Socket: root + "/guard.sock", Identity: root + "/identity"}
	must(t, errors.Join(os.Mkdir(l.Dir, 0o755), os.Mkdir(l.Shims.Identity, 0o755)))
	return l
}

func shell(t testing.TB, script string, runtime ...string) launch {
	l := newLaunch(t, "sh", "-c", script)
	l.Runtime = runtime
	return l
}

// command has no terminal, whether or not the test has one.
func (l launch) command(t testing.TB) *exec.Cmd {
	encoded, err := json.Marshal(l)
	must(t, err)
	cmd := exec.Command(sandboxtest.Self(t), "-launch", string(encoded))
	cmd.Dir, cmd.SysProcAttr = l.Dir, &syscall.SysProcAttr{Setsid: true}
	return cmd
}

func (l launch) run(t testing.TB) (code int, output string) {
	cmd := l.command(t)
	out, _ := cmd.CombinedOutput()
	return cmd.ProcessState.ExitCode(), string(out)
}

// prints wants exactly this output, success, and no violation.
func (l launch) prints(t testing.TB, want string) {
	t.Helper()
	if code, out := l.run(t); code != 0 || out != want || l.violations(t) != nil {
		t.Errorf("%q: exit %d, output %q, violations %v; want %q", l.Argv, code, out, l.violations(t), want)
	}
}

func (l launch) fails(t testing.TB, wantCode int, want string) {
	t.Helper()
	if code, out := l.run(t); code != wantCode || !strings.Contains(out, want) {
		t.Errorf("%q: exit %d, output %q; want %d and %q", l.Argv, code, out, wantCode, want)
	}
}

func (l launch) violations(t testing.TB) (all []sandbox.Violation) {
	log, err := os.ReadFile(l.Log)
	must(t, err)
	for line := range bytes.Lines(log) {
		var v sandbox.Violation
		if json.Unmarshal(line, &v) == nil {
			all = append(all, v)
		}
	}
	return all
}

// running is a launcher whose agent can be talked to.
type running struct {
	*exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
}

func (l launch) start(t testing.TB) running {
	cmd := l.command(t)
	stdin, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, errors.Join(err, cmd.Start()))
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	return running{cmd, stdin, bufio.NewReader(stdout)}
}

func (r running) line(t testing.TB) string {
	t.Helper()
	line, err := r.stdout.ReadString('\n')
	must(t, err)
	return strings.TrimSpace(line)
}

func atEachABI(t *testing.T, test func(t *testing.T, abi int)) {
	for _, abi := range slices.Compact([]int{sandbox.Probe().ABI, 4}) {
		t.Run(fmt.Sprint("abi", abi), func(t *testing.T) { test(t, abi) })
	}
}

func writeFile(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)))
	return path
}
