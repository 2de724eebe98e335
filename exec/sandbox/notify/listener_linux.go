package notify

import (
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The kernel's struct seccomp_notif, seccomp_notif_resp and seccomp_notif_addfd.
type (
	notification struct {
		id         uint64
		tid, flags uint32
		number     int32
		arch       uint32
		ip         uint64
		args       [6]uint64
	}
	response struct {
		id    uint64
		value int64
		errno int32
		flags uint32
	}
	addition struct {
		id                           uint64
		flags, from, to, targetFlags uint32
	}
)

type listener struct{ syscall.RawConn }

// Serve takes over a listener, and calls handle for each call until no process is left under the filter.
// handle runs on a thread that has the caller's rights over files. It must answer, but may do so later.
func Serve(fd int, handle func(*Call)) {
	_ = unix.SetNonblock(fd, true)
	file := os.NewFile(uintptr(fd), "seccomp listener")
	defer file.Close()
	conn, err := file.SyscallConn()
	if err != nil {
		return
	}
	// Most commands never call, so the first wait takes no thread.
	var events int16
	if err := conn.Read(func(uintptr) bool { events = poll(fd, 0); return events != 0 }); err == nil && events&unix.POLLIN == 0 {
		return
	}
	OnSpareThread(func() {
		l, thread := listener{conn}, newIdentity()
		for poll(fd, -1)&unix.POLLIN != 0 {
			var n notification
			if l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) != nil {
				continue // the caller was interrupted
			}
			call := &Call{Number: int(n.number), Args: n.args, TID: int(n.tid), id: n.id, listener: l}
			if err := call.attach(thread); err != nil {
				call.Return(unix.EPERM)
				continue
			}
			handle(call)
		}
	})
}

func poll(fd, timeout int) int16 {
	fds := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	for {
		// The kernel reports POLLERR when a signal interrupts it as it takes the filter's lock.
		if _, err := unix.Poll(fds, timeout); err != unix.EINTR && fds[0].Revents != unix.POLLERR {
			return fds[0].Revents
		}
	}
}

func (l listener) ioctl(request uintptr, argument unsafe.Pointer) error {
	errno := unix.EINTR
	if err := l.Control(func(fd uintptr) {
		for errno == unix.EINTR {
			_, _, errno = unix.Syscall(unix.SYS_IOCTL, fd, request, uintptr(argument))
		}
	}); err != nil {
		return err
	}
	if errno != 0 {
		return errno
	}
	return nil
}

// OnSpareThread runs work on a thread that ends with it. That is never the main thread, which cannot end.
func OnSpareThread(work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			defer runtime.UnlockOSThread()
			OnSpareThread(work)
			return
		}
		work()
	}()
	<-done
}
