package exec

import (
	"errors"
	"fmt"
	"os"
	osexec "os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

func TestCommandStartsClean(t *testing.T) {
	const report = `grep -E '^(SigBlk|SigIgn|Umask)' /proc/self/status; ls /proc/self/fd; ulimit -Sn`
	const clean = "Umask: 0022 SigBlk: 0000000000000000 SigIgn: 0000000000000000 0 1 2 3 500" // 3 is ls's own
	untidy := func(args ...string) string {
		script := `trap '' HUP INT TTOU; umask 077; ulimit -Sn 500; exec 7</dev/null; exec -a "$0" "$@"`
		command := osexec.Command(testkit.Program(t, "bash"), append([]string{"-c", script}, args...)...)
		command.Env = []string{"KEY=made-up-key"}
		out, err := command.CombinedOutput()
		must(t, err)
		return strings.Join(strings.Fields(string(out)), " ")
	}
	guard, scratch := guardCommand(t, report)
	if got := untidy("guard", guard.Path, scratch, report); got != clean+" exited" {
		t.Errorf("got %s", got)
	}
	if got := untidy("sh", "/bin/sh", "-c", report); !strings.Contains(got, "0077") || !strings.Contains(got, " 7 ") {
		t.Errorf("without a pool, the state is not inherited either: %s", got)
	}
}

func TestCommandHasNoTerminal(t *testing.T) {
	const script = `(: </dev/tty) 2>/dev/null && echo terminal || echo none`
	guard, _ := guardCommand(t, script)
	for command, want := range map[*osexec.Cmd]string{guard: "none\nexited\n", osexec.Command("sh", "-c", script): "terminal\n"} {
		master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
		if err != nil {
			testkit.Missing(t, "no terminals: %v", err)
		}
		defer master.Close()
		must(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
		n, err := unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN)
		must(t, err)
		terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", n), os.O_RDWR|unix.O_NOCTTY, 0)
		must(t, err)
		defer terminal.Close()
		command.Stdin, command.SysProcAttr = terminal, &syscall.SysProcAttr{Setsid: true, Setctty: true}
		if out, err := command.Output(); err != nil || string(out) != want {
			t.Errorf("%s: %q, %v", command.Args[0], out, err)
		}
	}
}

func TestCommandCannotSignalItsRunner(t *testing.T) {
	if lacks := sandbox.Probe().Lacks(); lacks != nil {
		testkit.Missing(t, "this kernel lacks %v", lacks)
	}
	pool := newPool(t, 1)
	// Signal 0 asks only whether a signal could be sent. The thread that forked has an id just below the command's.
	job := shell(`for thread in /proc/$PPID/task/*; do kill -0 ${thread##*/} 2>/dev/null && echo reached; done; true`)
	if output(t, pool, job) == "" {
		t.Fatal("without a sandbox it cannot either")
	}
	for range 100 {
		for _, kind := range []sandbox.Kind{sandbox.Strict, sandbox.Open} {
			if got := output(t, pool, boxed(t, kind, job)); got != "" {
				t.Fatalf("%s: %s", kind, got)
			}
		}
	}
}

func TestRunnerIsClosedAndEmpty(t *testing.T) {
	t.Setenv("GUARD_ONLY", "made-up")
	pool := newPool(t, 1)
	// Opening mem takes the right to trace. Even without a sandbox, only the command's own will open.
	if got := output(t, pool, shell(`for p in self $PPID; do head -c0 /proc/$p/mem 2>/dev/null && echo $p; done; true`)); got != "self\n" {
		t.Errorf("opened the memory of %q", got)
	}
	environ, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", number(output(t, pool, shell(`echo $PPID`)))))
	if len(environ) != 0 || err != nil && !errors.Is(err, os.ErrPermission) {
		t.Errorf("the runner's environment is %q, %v", environ, err)
	}
}

func TestIdentity(t *testing.T) {
	pool := newPool(t, 1)
	check := func(user *User, want map[string]string) {
		t.Helper()
		job := boxed(t, sandbox.Strict, shell(`touch "$TMPDIR/x" && cat /proc/self/status >/dev/stdout`))
		job.User = user
		status := output(t, pool, job)
		for name, value := range want {
			if got := strings.Join(strings.Fields(row(status, name)), " "); got != value {
				t.Errorf("%+v: %s is %q, not %q", user, name, got, value)
			}
		}
	}
	const zero = "0000000000000000"
	none := map[string]string{"CapPrm": zero, "CapEff": zero, "CapInh": zero, "CapAmb": zero, "NoNewPrivs": "1"}
	check(nil, none)
	check(&User{UID: uint32(os.Getuid()), GID: uint32(os.Getgid())}, none)
	if os.Geteuid() != 0 {
		job := shell(`true`)
		job.User = &User{}
		if result, _ := run(pool, job); result.Outcome != SpawnFailed || !strings.Contains(result.Err.Error(), "run as uid 0") {
			t.Errorf("an ordinary user's command as root: %+v", result)
		}
		return
	}
	none["CapBnd"] = zero
	check(nil, none)
	check(&User{}, none)
	check(&User{UID: 61001, GID: 61002}, none)
	check(&User{UID: 61001, GID: 61002}, map[string]string{"Uid": "61001 61001 61001 61001", "Gid": "61002 61002 61002 61002", "Groups": ""})
	check(&User{UID: 61001, GID: 61002, Groups: []uint32{61003, 61004}}, map[string]string{"Groups": "61003 61004"})
	check(&User{KeepCapabilities: true}, map[string]string{"CapEff": field(os.Getpid(), "status", "CapEff")})
}

func TestRunnerLendsNoAccessOfItsOwn(t *testing.T) {
	testkit.Root(t)
	pool, closed := newPool(t, 1), testkit.Dir(t)
	binary, err := os.ReadFile("/bin/sh")
	must(t, errors.Join(err, os.Mkdir(closed+"/dir", 0o755), os.WriteFile(closed+"/sh", binary, 0o755)))
	inDir := shell(`true`)
	inDir.Dir, inDir.DirID = closed+"/dir", identify(closed+"/dir")
	for _, job := range []Job{inDir, program(filepath.Join(closed, "sh"), "-c", "true")} {
		job.User = &User{UID: 61001, GID: 61001}
		must(t, os.Chmod(closed, 0o755))
		output(t, pool, job)
		must(t, os.Chmod(closed, 0o700))
		if result, _ := run(pool, job); result.Outcome != SpawnFailed {
			t.Errorf("%s in %q: %+v", job.Path, job.Dir, result)
		}
	}
}

func TestOnlyAnInheritedDirectoryMayBeClosedToTheUser(t *testing.T) {
	testkit.Root(t)
	pool, job := newPool(t, 1), program("/usr/bin/id", "-u")
	job.Dir, job.User = testkit.Dir(t), &User{UID: 65534, GID: 65534}
	must(t, os.Chmod(job.Dir, 0o700))
	job.DirID = identify(job.Dir)
	if result, _ := run(pool, job); result.Outcome != SpawnFailed {
		t.Errorf("%+v", result)
	}
	if job.InheritDir = true; output(t, pool, job) != "65534\n" {
		t.Error("the command kept the guard's uid")
	}
}
