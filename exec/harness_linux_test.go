package exec

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/exec/lease"
	"github.com/genesisguard/genesisguard/exec/proctree"
	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

// roles are what this binary does, in place of the tests, when it is started with a role's name as argv[0].
var roles = map[string]func(args []string){}

func TestMain(m *testing.M) {
	if role := roles[os.Args[0]]; role != nil {
		role(os.Args[1:])
		return
	}
	m.Run()
}

func newPool(t testing.TB, size int) *Pool {
	t.Helper()
	pool, err := NewPool(Options{Size: size, Queue: 200, ScratchDir: filepath.Join(testkit.Dir(t), "scratch")})
	must(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func identify(path string) FileID {
	info, err := os.Stat(path)
	if err != nil {
		panic(err)
	}
	return Identify(info)
}

// usualSandbox is that of every job, until it is boxed.
var usualSandbox = sandbox.Spec{Kind: sandbox.None}

func program(path string, args ...string) Job {
	path, _ = filepath.EvalSymlinks(path)
	return Job{
		Path: path, PathID: identify(path), Argv: append([]string{filepath.Base(path)}, args...),
		Env: []string{"PATH=/usr/bin:/bin"}, Timeout: time.Minute, Sandbox: usualSandbox,
	}
}

func shell(script string, args ...string) Job {
	job := program("/bin/sh", append([]string{"-c", script, "sh"}, args...)...)
	job.Argv[0] = "sh"
	return job
}

func role(name string, args ...string) Job {
	job := program("/proc/self/exe", args...)
	job.Argv[0] = name
	return job
}

func boxed(t testing.TB, kind sandbox.Kind, job Job) Job {
	t.Helper()
	job.Sandbox.Kind = kind
	if err := sandbox.Probe().Check(job.Sandbox); err != nil {
		testkit.Missing(t, "%v", err)
	}
	return job
}

func secret(t testing.TB, name, value string) lease.Secret {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(value), 0o600))
	s, err := lease.Source{Name: name, File: path}.Read()
	must(t, err)
	return s
}

func runWith(ctx context.Context, pool *Pool, job Job, io IO) Result {
	slot, err := pool.Acquire(ctx, "agent")
	if err != nil {
		return Result{Err: err}
	}
	defer slot.Release()
	slot.Prepare(job)
	return slot.Run(ctx, io)
}

// run returns a command's result, with its stdout and stderr together.
func run(pool *Pool, job Job) (Result, string) {
	var out bytes.Buffer
	return runWith(context.Background(), pool, job, IO{Stdout: &out, Stderr: &out}), out.String()
}

// output runs a command that must succeed.
func output(t testing.TB, pool *Pool, job Job) string {
	t.Helper()
	result, out := run(pool, job)
	if result.Outcome != Exited || result.ExitCode != 0 || result.Err != nil {
		t.Fatalf("%q: %+v: %s", job.Argv, result, out)
	}
	return out
}

// running is a command that has printed its first line.
type running struct {
	words  []string // of that line
	pid    int
	runner int
	cancel context.CancelFunc
	wait   func() Result
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

func start(t *testing.T, pool *Pool, job Job, io IO) running {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	lines, done := make(chan string, 1), make(chan Result, 1)
	r := running{cancel: cancel, wait: sync.OnceValue(func() Result { return <-done })}
	io.Started = func(pid int) { r.pid, r.runner = pid, parentOf(pid) }
	var first sync.Once
	io.Stdout = writerFunc(func(p []byte) (int, error) {
		first.Do(func() { lines <- string(p) })
		return len(p), nil
	})
	go func() { done <- runWith(ctx, pool, job, io) }()
	select {
	case line := <-lines:
		r.words = strings.Fields(line)
	case result := <-done:
		t.Fatalf("%q ended before its first line: %+v", job.Argv, result)
	}
	t.Cleanup(func() { cancel(); r.wait() })
	return r
}

// tree starts a child, an orphan in a session of its own and that orphan's child, all of which hold the pipes and
// ignore SIGTERM. It prints their ids and its own, and goes on with whatever is appended.
const tree = `trap '' TERM; sleep 600 & a=$!; mkfifo "$TMPDIR/ids"
(setsid sh -c 'sleep 600 & echo $$ $! >"$TMPDIR/ids"; wait' &)
read ids <"$TMPDIR/ids"; echo $$ $a $ids $TMPDIR $KEY_FILE; `

// leftovers returns those of the processes and paths that still exist, zombies included.
func leftovers(words []string) (left []string) {
	for _, word := range words {
		path := word
		if !filepath.IsAbs(word) {
			path = "/proc/" + word
		}
		if _, err := os.Lstat(path); err == nil {
			left = append(left, word)
		}
	}
	return left
}

// wantGone checks what tree printed: its processes are gone already, and its files soon.
func wantGone(t *testing.T, words []string) {
	t.Helper()
	if left := leftovers(words[:4]); left != nil {
		t.Errorf("processes left: %v", left)
	}
	testkit.Eventually(t, "the command's files are gone", func() bool { return leftovers(words[4:]) == nil })
}

// field returns a row of a process's status or the like.
func field(pid int, file, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	return row(string(text), name)
}

func row(text, name string) string {
	_, rest, _ := strings.Cut("\n"+text, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

func number(text string) int {
	n, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(text), " kB"))
	return n
}

func parentOf(pid int) int { return number(field(pid, "status", "PPid")) }

func childrenOf(parent int) (children []int) {
	for _, pid := range proctree.Numbered("/proc") {
		if parentOf(pid) == parent {
			children = append(children, pid)
		}
	}
	return children
}
