package sandbox

import (
	"runtime"

	"golang.org/x/sys/unix"
)

func probe() Level {
	var level Level
	if abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno == 0 {
		level.ABI = int(abi)
	}
	// Only trying tells: a container's manager may already hold the one listener that a process can have.
	onSpareThread(func() {
		allowAll := []unix.SockFilter{{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}}
		if level.noSeccomp = noNewPrivileges(); level.noSeccomp != nil {
			return
		}
		var listener int
		if listener, level.noListener = installFilter(allowAll, true); level.noListener == nil {
			_ = unix.Close(listener)
			return
		}
		_, level.noSeccomp = installFilter(allowAll, false)
	})
	return level
}

// onSpareThread runs work on a thread that ends with it. That is never the main thread, which cannot end.
func onSpareThread(work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			defer runtime.UnlockOSThread()
			onSpareThread(work)
			return
		}
		work()
	}()
	<-done
}
