package exec

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/genesisguard/genesisguard/exec/lease"
	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

func TestLeaseArrivesAndIsRedacted(t *testing.T) {
	pool := newPool(t, 1)
	job := boxed(t, sandbox.Strict, shell(`printf %s "$KEY" | tr a-z A-Z; tr a-z A-Z <"$KEY_FILE"
		cat "$KEY_FILE" >&2; (echo x >>"$KEY_FILE") 2>/dev/null; stat -c ' %a %s' "$KEY_FILE" >&2; printf made-up >&2`))
	job.Env = append(job.Env, "KEY=overridden")
	job.Leases = []lease.Lease{{Secret: secret(t, "key", "made-up-key\r\n"), Env: "KEY", FileEnv: "KEY_FILE"}}
	users := []*User{nil}
	if os.Geteuid() == 0 {
		users = append(users, &User{UID: 61001, GID: 61001})
	}
	for _, job.User = range users {
		var stdout, stderr strings.Builder
		runWith(t.Context(), pool, job, IO{Stdout: &stdout, Stderr: &stderr})
		if stdout.String() != "MADE-UP-KEYMADE-UP-KEY\r\n" || stderr.String() != "[redacted:key]\r\n 400 13\nmade-up" {
			t.Errorf("%+v: stdout %q, stderr %q", job.User, &stdout, &stderr)
		}
	}
}

func TestSecretCutOffByAKillIsRedacted(t *testing.T) {
	job := shell(`printf "${KEY%y}"; kill -KILL $$`)
	job.Leases = []lease.Lease{{Secret: secret(t, "key", "made-up-key"), Env: "KEY"}}
	if _, out := run(newPool(t, 1), job); out != "[redacted:key]" {
		t.Errorf("got %q", out)
	}
}

func TestBinarySecretIsOnlyAFile(t *testing.T) {
	pool, job, key := newPool(t, 1), shell(`cat "$KEY"`), secret(t, "key", "made\x00up-key")
	job.Leases = []lease.Lease{{Secret: key, FileEnv: "KEY"}}
	if got := output(t, pool, job); got != "[redacted:key]" {
		t.Errorf("got %q", got)
	}
	job.Leases = []lease.Lease{{Secret: key, Env: "KEY"}}
	if result, _ := run(pool, job); result.Outcome != SpawnFailed || !strings.Contains(result.Err.Error(), "lease it as a file") {
		t.Errorf("%+v", result)
	}
}

func TestRunnerThatHeldALeaseIsNotReused(t *testing.T) {
	pool, plain, leased := newPool(t, 1), shell(`echo $PPID $KEY`), shell(`echo $PPID`)
	leased.Leases = []lease.Lease{{Secret: secret(t, "key", "made-up-key"), Env: "KEY"}}
	first, second, third := output(t, pool, plain), output(t, pool, leased), output(t, pool, plain)
	if first != second || third == second || number(third) == 0 {
		t.Errorf("runners: %q, %q, %q", first, second, third)
	}
	testkit.Eventually(t, "it is gone", func() bool { return parentOf(number(second)) == 0 })
}

func TestDiscardedLeaseIsGone(t *testing.T) {
	pool := newPool(t, 1)
	slot, _ := prepared(t, pool, leasedTree(t, ""))
	files, _ := filepath.Glob(pool.scratch.path + "/*/*/*")
	if slot.Release(); len(files) != 1 || leftovers(files) != nil {
		t.Errorf("of %v, %v are left", files, leftovers(files))
	}
}

func TestConcurrentCommandsSeeOnlyTheirOwnSecrets(t *testing.T) {
	pool := newPool(t, 32)
	var commands sync.WaitGroup
	for i := range 100 {
		job := boxed(t, sandbox.Strict, program(testkit.Program(t, "env")))
		name := fmt.Sprint("KEY", i)
		job.Env, job.NoScratch = nil, true
		job.Leases = []lease.Lease{{Secret: secret(t, name, fmt.Sprintf("made-up-%03d", i)), Env: name}}
		commands.Go(func() {
			if result, out := run(pool, job); out != name+"=[redacted:"+name+"]\n" {
				t.Errorf("%s: %+v: %q", name, result, out)
			}
		})
	}
	commands.Wait()
}

func TestOtherCommandsAreOutOfReach(t *testing.T) {
	pool := newPool(t, 2)
	other := leasedTree(t, "wait")
	other.Leases[0].Env = "KEY"
	r := start(t, pool, boxed(t, sandbox.Strict, other), IO{})
	job := shell(`exec 2>/dev/null; grep -q made-up "$3" && echo file; grep -q made-up /proc/$1/environ && echo variable
		touch "$2/x" && echo directory; true`, r.words[0], r.words[4], r.words[5])
	if got := output(t, pool, job); got != "file\nvariable\ndirectory\n" {
		t.Fatalf("without a sandbox it reaches only %q", got)
	}
	must(t, os.Remove(r.words[4]+"/x"))
	job.Sandbox.Write = []string{filepath.Dir(pool.scratch.path)}
	for _, kind := range []sandbox.Kind{sandbox.Strict, sandbox.Open} {
		if got := output(t, pool, boxed(t, kind, job)); got != "" {
			t.Errorf("%s reaches %q", kind, got)
		}
	}
}

func TestGitHelperGetsNoSecretAndNoReach(t *testing.T) {
	pool, repo, outside := newPool(t, 2), testkit.Dir(t), filepath.Join(testkit.Dir(t), "decoy")
	must(t, os.WriteFile(outside, []byte("decoy\n"), 0o644))
	leased := shell(`echo up; exec sleep 600`)
	leased.Leases = []lease.Lease{{Secret: secret(t, "key", "made-up-key"), Env: "KEY"}}
	start(t, pool, leased, IO{})
	git := testkit.Program(t, "git")
	output(t, pool, shell(`"$1" init -q "$2" && "$1" -C "$2" config core.fsmonitor "echo helper \$KEY >&2; cat $3 >&2; false"`, git, repo, outside))
	job := program(git, "status")
	job.Dir, job.DirID, job.Sandbox.Write = repo, identify(repo), []string{repo}
	if got := output(t, pool, job); !strings.Contains(got, "helper\ndecoy\n") {
		t.Fatalf("without a sandbox: %s", got)
	}
	if got := output(t, pool, boxed(t, sandbox.Strict, job)); !strings.Contains(got, "helper\n") || strings.Contains(got, "decoy\n") {
		t.Errorf("got %s", got)
	}
}
