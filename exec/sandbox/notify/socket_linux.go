package notify

import (
	"errors"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Socket returns a descriptor for the caller's socket fd, of the given family.
//
// Containers' default seccomp profiles forbid pidfd_getfd. There, the caller's socket is replaced by a new one,
// which lacks the options that it had set.
func (c *Call) Socket(fd, family int) (int, error) {
	socket, err := c.borrow(fd)
	if errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOSYS) {
		return c.replace(fd, family)
	}
	return socket, err
}

func (c *Call) borrow(fd int) (int, error) {
	status, err := c.fields("status")
	if err != nil {
		return -1, err
	}
	pid, _ := strconv.Atoi(status("Tgid"))
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(process)
	if err := c.StillWaits(); err != nil {
		return -1, err
	}
	return unix.PidfdGetfd(process, fd, 0)
}

func (c *Call) replace(fd, family int) (int, error) {
	info, err := c.fields("fdinfo/" + strconv.Itoa(fd))
	if err != nil {
		return -1, unix.EBADF
	}
	flags, _ := strconv.ParseUint(info("flags"), 8, 32)
	socket, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|int(flags&unix.O_NONBLOCK), 0)
	if err != nil {
		return -1, err
	}
	add := addition{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SETFD, from: uint32(socket), to: uint32(fd), targetFlags: uint32(flags & unix.O_CLOEXEC)}
	if err := c.listener.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&add)); err != nil {
		_ = unix.Close(socket)
		return -1, err
	}
	return socket, nil
}
