package confine

import (
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Raise ends a launcher or a shim by the signal that ended its program. A shell stops a script for a child that
// died of Ctrl-C, and not for one that exited with 130. It returns if the signal is blocked.
func Raise(signal syscall.Signal) {
	runtime.LockOSThread()
	// A limit of 1 stops a core dump, also one to a pipe.
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{Cur: 1, Max: 1})
	// After signal.Reset, Go would still ignore some signals and print its stacks for others.
	const sigsetSize = 8
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(new([4]uint64))), 0, sigsetSize, 0, 0)
	_ = unix.Tgkill(unix.Getpid(), unix.Gettid(), signal)
}
