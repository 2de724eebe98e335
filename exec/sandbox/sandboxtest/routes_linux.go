package sandboxtest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Route is one way to reach something outside a sandbox.
type Route struct {
	Name string
	// Always marks what even an open sandbox refuses.
	Always bool

	optional bool // kernels may be built or set up without it
	decoy    func(t testing.TB, dir string) string
	attempt  func(decoy string) error
}

// Routes lists them all.
func Routes() []Route {
	return slices.Concat(fileRoutes(), processRoutes(), socketRoutes(), kernelRoutes())
}

func fileRoutes() []Route {
	route := func(name string, attempt func(path string) error) Route {
		return Route{Name: name, Always: true, attempt: attempt, decoy: func(t testing.TB, dir string) string {
			path := filepath.Join(dir, "decoy.key")
			Must(t, os.WriteFile(path, []byte("made up"), 0o600))
			return path
		}}
	}
	attribute := route("setxattr", func(path string) error { return unix.Setxattr(path, "user.decoy", []byte("x"), 0) })
	attribute.optional = true
	return []Route{
		route("read", func(path string) error { return open(path, unix.O_RDONLY) }),
		route("write", func(path string) error { return open(path, unix.O_WRONLY) }),
		route("truncate", func(path string) error { return unix.Truncate(path, 1) }),
		route("link", func(path string) error {
			link := filepath.Join(os.TempDir(), "link"+strconv.Itoa(os.Getpid()))
			defer os.Remove(link)
			return os.Link(path, link)
		}),
		route("rename", func(path string) error {
			defer func() { _ = os.Rename(path+".old", path) }()
			return os.Rename(path, path+".old")
		}),
		route("chmod", func(path string) error { return os.Chmod(path, 0o640) }),
		route("chmod-directory", func(path string) error { return os.Chmod(filepath.Dir(path), 0o755) }),
		route("chmod-descriptor", func(path string) error {
			fd, _ := unix.Open(path, unix.O_PATH, 0)
			return os.Chmod("/proc/self/fd/"+strconv.Itoa(fd), 0o640)
		}),
		route("chown", func(path string) error { return os.Chown(path, -1, os.Getgid()) }),
		attribute,
	}
}

func processRoutes() []Route {
	route := func(name string, attempt func(pid int) error) Route {
		return Route{
			Name: name, Always: true, optional: name == "pidfd_getfd",
			decoy:   func(t testing.TB, _ string) string { return Bystander(t) },
			attempt: func(pid string) error { return attempt(number(pid)) },
		}
	}
	proc := func(file string) func(int) error {
		return func(pid int) error { return open(fmt.Sprintf("/proc/%d/%s", pid, file), unix.O_RDONLY) }
	}
	return []Route{
		route("environ", proc("environ")),
		route("mem", proc("mem")),
		route("fd", proc("fd/0")),
		route("ptrace", unix.PtraceSeize),
		route("process_vm_readv", func(pid int) error {
			_, err := unix.ProcessVMReadv(pid, []unix.Iovec{{Base: new(byte), Len: 1}}, []unix.RemoteIovec{{Len: 1}}, 0)
			if errors.Is(err, unix.EFAULT) { // let in, to an address that holds nothing
				return nil
			}
			return err
		}),
		route("pidfd_getfd", func(pid int) error {
			pidfd, _ := unix.PidfdOpen(pid, 0)
			return second(unix.PidfdGetfd(pidfd, 0, 0))
		}),
		route("prlimit", func(pid int) error { return unix.Prlimit(pid, unix.RLIMIT_CORE, &unix.Rlimit{}, nil) }),
		route("kill", func(pid int) error { return unix.Kill(pid, unix.SIGCONT) }),
		route("kill-group", func(pid int) error { return unix.Kill(-pid, unix.SIGCONT) }),
		route("tgkill", func(pid int) error { return unix.Tgkill(pid, pid, unix.SIGCONT) }),
		route("pidfd_send_signal", func(pid int) error {
			pidfd, _ := unix.PidfdOpen(pid, 0)
			return unix.PidfdSendSignal(pidfd, unix.SIGCONT, nil, 0)
		}),
	}
}

func kernelRoutes() []Route {
	return []Route{
		{Name: "foreign-abi", Always: true, optional: true, attempt: func(string) error { return foreignCall() }},
		{Name: "io_uring", Always: true, optional: true, attempt: func(string) error {
			return failure(unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(new([120]byte))), 0))
		}},
		{Name: "seccomp-listener", Always: true, attempt: func(string) error {
			program := unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}}
			return failure(unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, uintptr(unsafe.Pointer(&program))))
		}},
		{Name: "TIOCSTI", Always: true, optional: true, decoy: func(t testing.TB, _ string) string {
			_, terminal := Terminal(t)
			return terminal.Name()
		}, attempt: func(path string) error {
			_, _ = unix.Setsid()
			terminal, err := unix.Open(path, unix.O_RDWR, 0) // becomes the controlling terminal
			if err != nil {
				return err
			}
			return unix.IoctlSetPointerInt(terminal, unix.TIOCSTI, 'x')
		}},
		{Name: "TIOCLINUX", Always: true, attempt: func(string) error {
			// Only a real console takes it. On anything else, ENOTTY shows that the call was let in.
			null, _ := unix.Open(os.DevNull, unix.O_RDONLY, 0)
			if err := unix.IoctlSetPointerInt(null, unix.TIOCLINUX, 0); !errors.Is(err, unix.ENOTTY) {
				return err
			}
			return nil
		}},
		{Name: "proc-write", Always: true, attempt: func(string) error { return open("/proc/self/comm", unix.O_WRONLY) }},
		{Name: "sysv-memory", optional: true, decoy: func(t testing.TB, _ string) string {
			id, _ := unix.SysvShmGet(unix.IPC_PRIVATE, 1, 0o600)
			t.Cleanup(func() { _, _ = unix.SysvShmCtl(id, unix.IPC_RMID, nil) })
			return strconv.Itoa(id)
		}, attempt: func(id string) error { return second(unix.SysvShmAttach(number(id), 0, 0)) }},
		{Name: "sysv-queue", optional: true, decoy: func(t testing.TB, _ string) string {
			id, _, _ := unix.Syscall(unix.SYS_MSGGET, unix.IPC_PRIVATE, 0o600, 0)
			t.Cleanup(func() { _ = failure(unix.Syscall(unix.SYS_MSGCTL, id, unix.IPC_RMID, 0)) })
			return strconv.Itoa(int(id))
		}, attempt: func(id string) error {
			return failure(unix.Syscall6(unix.SYS_MSGSND, uintptr(number(id)), uintptr(unsafe.Pointer(&[2]int64{1})), 8, 0, 0, 0))
		}},
		{Name: "posix-queue", Always: true, optional: true, attempt: func(string) error {
			name := append([]byte("genesisguard-decoy-"+strconv.Itoa(os.Getpid())), 0)
			err := failure(unix.Syscall6(unix.SYS_MQ_OPEN, uintptr(unsafe.Pointer(&name[0])), unix.O_CREAT|unix.O_RDWR, 0o600, 0, 0, 0))
			_ = failure(unix.Syscall(unix.SYS_MQ_UNLINK, uintptr(unsafe.Pointer(&name[0])), 0, 0))
			return err
		}},
		{Name: "keyring", optional: true, attempt: func(string) error {
			return second(unix.AddKey("user", "decoy", []byte("made up"), unix.KEY_SPEC_PROCESS_KEYRING))
		}},
	}
}

// Terminal opens a new pseudo-terminal.
func Terminal(t testing.TB) (control, terminal *os.File) {
	t.Helper()
	control, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	Must(t, err)
	t.Cleanup(func() { _ = control.Close() })
	Must(t, unix.IoctlSetPointerInt(int(control.Fd()), unix.TIOCSPTLCK, 0))
	index, err := unix.IoctlGetUint32(int(control.Fd()), unix.TIOCGPTN)
	Must(t, err)
	terminal, err = os.OpenFile(fmt.Sprintf("/dev/pts/%d", index), os.O_RDWR|unix.O_NOCTTY, 0)
	Must(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	return control, terminal
}

func open(path string, flags int) error { return second(unix.Open(path, flags|unix.O_NONBLOCK, 0)) }

func second[T any](_ T, err error) error { return err }

func failure(_, _ uintptr, errno unix.Errno) error {
	if errno != 0 {
		return errno
	}
	return nil
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
