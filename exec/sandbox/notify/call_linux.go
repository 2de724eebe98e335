package notify

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Call is a system call that waits for its answer: Return or Continue, once.
type Call struct {
	Number int
	Args   [6]uint64
	// TID is the calling thread.
	TID int

	id       uint64
	listener listener
	proc     int // the caller's directory in /proc, which unlike its id cannot come to mean another thread
}

func (c *Call) attach(thread *identity) (err error) {
	if c.proc, err = unix.Open("/proc/"+strconv.Itoa(c.TID), unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
		return err
	}
	if err := c.StillWaits(); err != nil {
		return err
	}
	return thread.assume(c)
}

// StillWaits fails once the caller has died.
func (c *Call) StillWaits() error {
	return c.listener.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.id))
}

// Return ends the call with success, or with the errno in err.
func (c *Call) Return(err error) {
	errno, ok := errors.AsType[unix.Errno](err)
	if err != nil && !ok {
		errno = unix.EPERM
	}
	c.answer(response{id: c.id, errno: -int32(errno)})
}

// Continue lets the kernel carry out the call.
func (c *Call) Continue() { c.answer(response{id: c.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}) }

func (c *Call) answer(r response) {
	_ = c.listener.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) // fails only if the caller has died
	_ = unix.Close(c.proc)
}

// Int is an argument that the kernel reads as a C int.
func (c *Call) Int(n int) int { return int(int32(c.Args[n])) }

// Bytes copies up to size bytes from where argument n points; fewer if the caller's memory ends there.
func (c *Call) Bytes(n, size int) ([]byte, error) {
	memory, err := unix.Openat(c.proc, "mem", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, unix.EPERM
	}
	defer unix.Close(memory)
	data := make([]byte, size)
	if size, err = unix.Pread(memory, data, int64(c.Args[n])); err != nil {
		return nil, unix.EFAULT
	}
	return data[:size], nil
}

// String copies the C string that argument n points to.
func (c *Call) String(n int) (string, error) {
	data, err := c.Bytes(n, unix.PathMax)
	if err != nil {
		return "", err
	}
	text, _, ended := bytes.Cut(data, []byte{0})
	if !ended {
		return "", unix.ENAMETOOLONG
	}
	return string(text), nil
}

// Open returns an O_PATH descriptor for the file that the caller means by dir, path and the AT_ flags.
func (c *Call) Open(dir int, path string, flags int) (int, error) {
	if path == "" && flags&unix.AT_EMPTY_PATH == 0 {
		return -1, unix.ENOENT
	}
	start := "cwd"
	if dir != unix.AT_FDCWD {
		start = "fd/" + strconv.Itoa(dir)
	}
	// Followed by us, these would lead to our own descriptors.
	for _, prefix := range []string{"/proc/self/fd/", "/proc/thread-self/fd/", "/dev/fd/"} {
		if rest, ok := strings.CutPrefix(path, prefix); ok {
			number, below, _ := strings.Cut(rest, "/")
			start, path = "fd/"+number, below
		}
	}
	from := unix.AT_FDCWD
	if !strings.HasPrefix(path, "/") {
		var err error
		if from, err = unix.Openat(c.proc, start, unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
			return -1, unix.EBADF
		}
		if path == "" {
			return from, nil
		}
		defer unix.Close(from)
	}
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_MAGICLINKS}
	if flags&unix.AT_SYMLINK_NOFOLLOW != 0 {
		how.Flags |= unix.O_NOFOLLOW
	}
	return unix.Openat2(from, path, &how)
}

// fields reads a file of "name: value" lines from the caller's directory in /proc.
func (c *Call) fields(name string) (func(string) string, error) {
	fd, err := unix.Openat(c.proc, name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), name)
	defer file.Close()
	data, err := io.ReadAll(file)
	// The kernel escapes newlines in the one field that the caller chooses, its name.
	text := "\n" + string(data)
	return func(field string) string {
		_, rest, _ := strings.Cut(text, "\n"+field+":")
		value, _, _ := strings.Cut(rest, "\n")
		return strings.TrimSpace(value)
	}, err
}
