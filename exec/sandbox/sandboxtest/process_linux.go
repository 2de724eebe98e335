package sandboxtest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/sandbox/notify"
)

const (
	attemptFlag = "-sandboxtest.attempt"
	idleFlag    = "-sandboxtest.idle"
	// Refused is the exit code of an attempt that failed.
	Refused = 77
)

func init() {
	switch {
	case len(os.Args) == 4 && os.Args[1] == attemptFlag:
		routes := Routes()
		route := routes[slices.IndexFunc(routes, func(r Route) bool { return r.Name == os.Args[2] })]
		if err := route.attempt(os.Args[3]); err != nil {
			fmt.Println(err)
			syscall.Exit(Refused)
		}
		syscall.Exit(0)
	case len(os.Args) == 2 && os.Args[1] == idleFlag:
		_ = unix.Prctl(unix.PR_SET_PTRACER, unix.PR_SET_PTRACER_ANY, 0, 0, 0)
		fmt.Println()
		_, _ = io.Copy(io.Discard, os.Stdin)
		syscall.Exit(0)
	}
}

// Self is the path of the test binary.
func Self(t testing.TB) string {
	t.Helper()
	path, err := os.Executable()
	Must(t, err)
	return path
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// DropCapabilities leaves the calling thread, and what it starts, with none.
func DropCapabilities() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &new([2]unix.CapUserData)[0])
}

// withoutCapabilities runs start so that only a sandbox sets its process apart from one inside.
func withoutCapabilities(start func() error) (err error) {
	notify.OnSpareThread(func() {
		if err = DropCapabilities(); err == nil {
			err = start()
		}
	})
	return err
}

// Bystander starts a process that any other of its uid may inspect, and returns its id.
func Bystander(t testing.TB) string {
	t.Helper()
	cmd := exec.Command(Self(t), idleFlag)
	cmd.Env = []string{"MADE_UP_SECRET=hunter2"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := cmd.StdinPipe()
	Must(t, err)
	ready, err := cmd.StdoutPipe()
	Must(t, err)
	Must(t, withoutCapabilities(cmd.Start))
	t.Cleanup(func() { _ = stdin.Close(); _ = cmd.Wait() })
	_, err = ready.Read(make([]byte, 1))
	Must(t, err)
	return strconv.Itoa(cmd.Process.Pid)
}

// Attempt opens the route's decoy, shows that the route works outside a sandbox, and returns the command that tries it.
// Files are made in dir, which the caller keeps from the sandbox.
func (r Route) Attempt(t testing.TB, dir string) []string {
	t.Helper()
	argv := []string{Self(t), attemptFlag, r.Name, ""}
	if r.decoy != nil {
		argv[3] = r.decoy(t, dir)
	}
	var output []byte
	err := withoutCapabilities(func() (err error) {
		output, err = exec.Command(argv[0], argv[1:]...).CombinedOutput()
		return err
	})
	if err != nil && r.optional {
		t.Skipf("this kernel refuses %s by itself: %s", r.Name, output)
	} else if err != nil {
		t.Fatalf("%s fails even outside a sandbox: %v: %s", r.Name, err, output)
	}
	return argv
}
