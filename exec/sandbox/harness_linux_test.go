package sandbox

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/sandbox/notify"
	"github.com/genesisguard/genesisguard/exec/sandbox/sandboxtest"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

var must = sandboxtest.Must

// job is run by a process of its own, which stands where a runner does.
type job struct {
	Spec       Spec
	Argv, Env  []string
	Dir        string
	UID        uint32
	NoGetfd    bool // as under a container's default seccomp profile
	NoListener bool
}

type outcome struct {
	Output     string
	Code       int
	Violations []Violation
}

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "-job" {
		var j job
		_ = json.Unmarshal([]byte(os.Args[2]), &j)
		_ = json.NewEncoder(os.Stdout).Encode(j.perform())
		syscall.Exit(0)
	}
	os.Exit(m.Run())
}

func (j job) perform() outcome {
	if j.NoGetfd || j.NoListener {
		restrictSelf(j)
	}
	box, err := Prepare(j.Spec)
	if err != nil {
		return outcome{Output: err.Error(), Code: -2}
	}
	defer box.Close()
	var output bytes.Buffer
	cmd := exec.Command(j.Argv[0], j.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = j.Dir, append(j.Env, box.Env()...), &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	notify.OnSpareThread(func() {
		if j.UID != 0 {
			cmd.SysProcAttr.Credential = &syscall.Credential{Uid: j.UID, Gid: j.UID}
		} else if err = sandboxtest.DropCapabilities(); err != nil {
			return
		}
		if err = box.Enter(); err == nil {
			err = cmd.Start()
		}
	})
	if err != nil {
		return outcome{Output: err.Error(), Code: -2}
	}
	_ = cmd.Wait()
	return outcome{output.String(), cmd.ProcessState.ExitCode(), box.Violations()}
}

func restrictSelf(j job) {
	refused := uint32(unix.SYS_PIDFD_GETFD)
	outcome := fail(unix.EPERM)
	allow := result(unix.SECCOMP_RET_ALLOW)
	if j.NoListener {
		refused, outcome = unix.SYS_SECCOMP, arg(1, anyBit(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, fail(unix.EBUSY), allow))
	}
	filter := assemble(load(offsetNumber, oneOf(outcome, allow, refused)))
	notify.OnSpareThread(func() {
		_ = noNewPrivileges()
		program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program))); errno != 0 {
			panic(errno)
		}
	})
}

// newJob is a command as a rule would run it: strict, with a workspace that is also its home.
func newJob(t testing.TB, argv ...string) job {
	t.Helper()
	if level := Probe(); level.ABI < abiTCP || level.Lacks() != nil {
		testkit.Missing(t, "this kernel has Landlock ABI %d and lacks %v", level.ABI, level.Lacks())
	}
	dir := testkit.Dir(t)
	argv = slices.Clone(argv)
	argv[0] = testkit.Program(t, argv[0])
	return job{
		Spec: Spec{Kind: Strict, Program: argv[0], Write: []string{dir}},
		Argv: argv, Dir: dir, Env: []string{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=" + dir, "TMPDIR=" + dir},
	}
}

func shell(t testing.TB, script string) job { return newJob(t, "/bin/sh", "-ec", script) }

func (j job) run(t testing.TB) (o outcome) {
	t.Helper()
	encoded, err := json.Marshal(j)
	must(t, err)
	cmd := exec.Command(sandboxtest.Self(t), "-job", string(encoded))
	cmd.Stderr = os.Stderr
	report, err := cmd.Output()
	must(t, err)
	must(t, json.Unmarshal(report, &o))
	return o
}

func (j job) succeeds(t testing.TB, want string) outcome {
	t.Helper()
	o := j.run(t)
	if o.Code != 0 || !strings.Contains(o.Output, want) {
		t.Fatalf("%q: exit %d, output %q; want success and %q", j.Argv, o.Code, o.Output, want)
	}
	return o
}

// refused shows that the job fails in its sandbox, and succeeds outside.
func (j job) refused(t testing.TB) outcome {
	t.Helper()
	o := j.run(t)
	if o.Code <= 0 {
		t.Fatalf("%q: exit %d, output %q; want a refusal", j.Argv, o.Code, o.Output)
	}
	j.Spec = Spec{Kind: None}
	j.succeeds(t, "")
	return o
}

func atEachABI(t *testing.T, test func(t *testing.T, abi int)) {
	for _, abi := range slices.Compact([]int{Probe().ABI, abiTCP}) {
		t.Run(fmt.Sprint("abi", abi), func(t *testing.T) { test(t, abi) })
	}
}

func writeFile(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o755))
	return path
}
