package exec

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

func TestOutputAndExitCode(t *testing.T) {
	pool := newPool(t, 1)
	for _, kind := range []sandbox.Kind{sandbox.None, sandbox.Strict, sandbox.Open} {
		var stdout, stderr bytes.Buffer
		var pid int
		result := runWith(t.Context(), pool, boxed(t, kind, shell(`echo $$; echo err >/dev/stderr; exit 7`)), IO{
			Stdout: &stdout, Stderr: &stderr,
			Started: func(started int) { pid = started * (1 - stdout.Len()) },
		})
		if !cmp.Equal(result, Result{PID: pid, Outcome: Exited, ExitCode: 7}) || number(stdout.String()) != pid || stderr.String() != "err\n" {
			t.Errorf("%s: %+v, started %d, stdout %q, stderr %q", kind, result, pid, &stdout, &stderr)
		}
	}
	if result, _ := run(pool, shell(`kill -USR1 $$`)); result.Outcome != Exited || result.ExitCode != -int(syscall.SIGUSR1) {
		t.Errorf("ended by a signal: %+v", result)
	}
}

func TestArgvArrivesUnchanged(t *testing.T) {
	pool := newPool(t, 1)
	job := shell(`cat /proc/$$/cmdline; true`, "", "$(x) `y`\n", "\xff\xfe", "*")
	job.Argv[0] = "another name"
	for _, extra := range [][]string{nil, slices.Repeat([]string{strings.Repeat("x", 100_000)}, 10)} {
		job.Argv = append(job.Argv, extra...)
		if got, want := output(t, pool, job), strings.Join(job.Argv, "\x00")+"\x00"; got != want {
			t.Errorf("got %.100q, want %.100q", got, want)
		}
	}
}

func TestEnvironmentIsBuiltFromEmpty(t *testing.T) {
	t.Setenv("GUARD_ONLY", "made-up")
	pool := newPool(t, 1)
	job := program(testkit.Program(t, "env"))
	job.Env = []string{"A=1"}
	got := strings.Fields(output(t, pool, job))
	if len(got) != 3 || got[0] != "A=1" || !strings.HasPrefix(got[1], "HOME="+pool.scratch.path) || got[2] != "TMPDIR="+got[1][5:] {
		t.Errorf("got %q", got)
	}
	job.Env = []string{"HOME=/home/x"}
	if got := strings.Fields(output(t, pool, job)); len(got) != 2 || got[0] != "HOME=/home/x" {
		t.Errorf("with HOME set: %q", got)
	}
	job.Env, job.NoScratch = nil, true
	if got := output(t, pool, job); got != "" {
		t.Errorf("with NoScratch: %q", got)
	}
}

func TestDirectory(t *testing.T) {
	pool, dir := newPool(t, 1), testkit.Dir(t)
	output(t, pool, boxed(t, sandbox.Strict, shell(`test "$(pwd -P)" = "$TMPDIR" && test -z "$(ls -A)" && touch x`)))

	job := boxed(t, sandbox.Strict, shell(`pwd -P; touch x 2>&1`))
	job.Dir, job.DirID = dir, identify(dir)
	if result, out := run(pool, job); result.ExitCode != 1 || !strings.HasPrefix(out, dir+"\n") {
		t.Errorf("the directory must not become writable by being chosen: %+v: %s", result, out)
	}
	job.Sandbox.Write = []string{dir}
	output(t, pool, job)
}

func TestStdin(t *testing.T) {
	pool := newPool(t, 1)
	if got := output(t, pool, shell(`cat; readlink /proc/self/fd/0`)); got != "/dev/null\n" {
		t.Errorf("the default stdin is %q", got)
	}
	input := bytes.Repeat([]byte("\x00\xff€\r\n"), 500_000)
	var out bytes.Buffer
	if result := runWith(t.Context(), pool, shell(`cat`), IO{Stdin: bytes.NewReader(input), Stdout: &out}); result.ExitCode != 0 || !bytes.Equal(out.Bytes(), input) {
		t.Errorf("%+v: %d of %d bytes came back", result, out.Len(), len(input))
	}
	silent, keptOpen := io.Pipe()
	defer keptOpen.Close()
	for _, unread := range []io.Reader{silent, bytes.NewReader(input)} {
		if result := runWith(t.Context(), pool, shell(`exit 3`), IO{Stdin: unread}); result.ExitCode != 3 {
			t.Errorf("with stdin still open: %+v", result)
		}
	}
}

func TestOutputIsDrainedBeforeTheResult(t *testing.T) {
	var pid, total int
	count := writerFunc(func(p []byte) (int, error) { // has no lock: the race detector would see two callers
		testkit.Eventually(t, "the command has ended", func() bool { return parentOf(pid) == 0 })
		total += len(p)
		return len(p), nil
	})
	job := shell(`for i in 1 2 3 4; do head -c 1000 /dev/zero; head -c 1000 /dev/zero >&2; done`)
	runWith(t.Context(), newPool(t, 1), job, IO{Stdout: count, Stderr: count, Started: func(p int) { pid = p }})
	if total != 8000 {
		t.Errorf("got %d of 8000 bytes", total)
	}
}

func TestResultDoesNotWaitForAnOutsiderWithThePipe(t *testing.T) {
	r := start(t, newPool(t, 1), shell(`echo up; exec sleep 600`), IO{})
	pipe, err := os.OpenFile(fmt.Sprintf("/proc/%d/fd/1", r.pid), os.O_WRONLY, 0)
	must(t, err)
	defer pipe.Close()
	must(t, syscall.Kill(r.pid, syscall.SIGTERM))
	if result := r.wait(); result.ExitCode != -int(syscall.SIGTERM) {
		t.Errorf("%+v", result)
	}
}

func TestFailedWriterIsABrokenPipe(t *testing.T) {
	broken := writerFunc(func([]byte) (int, error) { return 0, errors.New("gone") })
	result := runWith(t.Context(), newPool(t, 1), shell(`exec yes`), IO{Stdout: broken})
	if result.Outcome != Exited || result.ExitCode != -int(syscall.SIGPIPE) {
		t.Errorf("%+v", result)
	}
}

func TestSignalsReachTheGroup(t *testing.T) {
	signals := make(chan syscall.Signal, 2)
	r := start(t, newPool(t, 1), shell(`trap : USR1; sh -c 'echo up; exec sleep 600'; exit $?`), IO{Signals: signals})
	signals <- 1000
	signals <- syscall.SIGUSR1
	close(signals)
	if result := r.wait(); result.ExitCode != 128+int(syscall.SIGUSR1) {
		t.Errorf("%+v", result)
	}
}

func TestSpawnFailures(t *testing.T) {
	pool, dir := newPool(t, 1), testkit.Dir(t)
	must(t, os.WriteFile(filepath.Join(dir, "plain"), []byte("#!/bin/sh\n"), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "noise"), []byte("no format"), 0o755))
	with := func(change func(*Job)) Job {
		job := shell(`echo ran`)
		change(&job)
		return job
	}
	for want, job := range map[string]Job{
		"permission denied":      program(filepath.Join(dir, "plain")),
		"exec format error":      program(filepath.Join(dir, "noise")),
		"NUL byte":               shell(`echo ran`, "a\x00b"),
		"argument list too long": shell(`echo ran`, strings.Repeat("x", 1<<20)),
		"no such file":           with(func(j *Job) { j.Dir = filepath.Join(dir, "missing") }),
		"has changed":            with(func(j *Job) { j.PathID = FileID{} }),
		"a time limit":           with(func(j *Job) { j.Timeout = 0 }),
		"unknown sandbox kind":   with(func(j *Job) { j.Sandbox.Kind = "" }),
		"is no uid":              with(func(j *Job) { j.User = &User{UID: 1<<32 - 1} }),
	} {
		result, out := run(pool, job)
		if result.Outcome != SpawnFailed || result.PID != 0 || out != "" || !strings.Contains(result.Err.Error(), want) {
			t.Errorf("want %q, got %+v and %q", want, result, out)
		}
	}
	output(t, pool, shell(`true`))
}

// prepared returns a slot whose child has been forked, and waits at the gate.
func prepared(t *testing.T, pool *Pool, job Job) (slot *Slot, child int) {
	t.Helper()
	slot, err := pool.Acquire(t.Context(), "agent")
	must(t, err)
	t.Cleanup(slot.Release)
	slot.Prepare(job)
	testkit.Eventually(t, "the child waits", func() bool {
		for _, child = range childrenOf(slot.runner.pid) {
			return strings.HasPrefix(field(child, "status", "State"), "S")
		}
		return false
	})
	return slot, child
}

func TestNothingRunsWithoutRun(t *testing.T) {
	pool, marker := newPool(t, 1), filepath.Join(testkit.Dir(t), "ran")
	job := shell(`: >"$1"`, marker)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, instead := range map[string]func(*Slot, int){
		"release": func(*Slot, int) {},
		"cancel": func(s *Slot, _ int) {
			if result := s.Run(cancelled, IO{}); result.Outcome != Cancelled || result.PID != 0 {
				t.Errorf("%+v", result)
			}
		},
		"the runner's death": func(s *Slot, child int) {
			must(t, syscall.Kill(s.runner.pid, syscall.SIGKILL))
			testkit.Eventually(t, "the child gives up", func() bool { return strings.HasPrefix(field(child, "status", "State"), "Z") })
		},
		"the child's death": func(s *Slot, child int) {
			must(t, syscall.Kill(child, syscall.SIGKILL))
			if result := s.Run(t.Context(), IO{}); result.Outcome != SpawnFailed {
				t.Errorf("%+v", result)
			}
		},
	} {
		slot, child := prepared(t, pool, job)
		instead(slot, child)
		slot.Release()
		if left := leftovers([]string{marker, fmt.Sprint(child)}); left != nil {
			t.Fatalf("after %s: %v", name, left)
		}
	}
	if output(t, pool, job); leftovers([]string{marker}) == nil {
		t.Error("the job leaves no marker when it does run")
	}
}

func TestOnlyWhatWasJudgedRuns(t *testing.T) {
	pool := newPool(t, 1)
	binary, err := os.ReadFile("/bin/sh")
	must(t, err)
	for kind, content := range map[string][]byte{"binary": binary, "script": []byte("#!/bin/sh\ntest -x \"$0\" -a \"${0##*/}\" = sh\n")} {
		for name, change := range map[string]func(tool, dir string) error{
			"nothing":   func(_, dir string) error { return os.Mkdir(filepath.Join(dir, "new"), 0o755) },
			"rewritten": func(tool, _ string) error { return os.WriteFile(tool, append(content, '\n'), 0o755) },
			"replaced": func(tool, _ string) error {
				return errors.Join(os.Rename(tool, tool+".old"), os.WriteFile(tool, content, 0o755))
			},
			"directory": func(_, dir string) error { return errors.Join(os.Rename(dir, dir+".old"), os.Mkdir(dir, 0o755)) },
		} {
			for _, early := range []bool{true, false} {
				tool := filepath.Join(testkit.Dir(t), "sh")
				dir := tool + ".d"
				must(t, errors.Join(os.WriteFile(tool, content, 0o755), os.Mkdir(dir, 0o755)))
				job := program(tool, "-c", "true")
				job.Dir, job.DirID = dir, identify(dir)
				var result Result
				if early {
					must(t, change(tool, dir))
					result, _ = run(pool, job)
				} else {
					slot, _ := prepared(t, pool, job)
					must(t, change(tool, dir))
					result = slot.Run(t.Context(), IO{})
					slot.Release()
				}
				refused := result.Outcome == SpawnFailed && strings.Contains(result.Err.Error(), "has changed")
				if refused == (name == "nothing") || !refused && result.ExitCode != 0 {
					t.Errorf("%s, %s changed, before Prepare %v: %+v", kind, name, early, result)
				}
			}
		}
	}
}
