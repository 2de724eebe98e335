package sandbox

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/sandbox/notify"
)

// Landlock does not cover a file's mode, owner or extended attributes, and an access list is such an attribute.
// The supervisor makes these changes itself, to files that the sandbox may write.

// modeCall is one system call: how it names its file, and what it does with the arguments that follow.
type modeCall struct {
	number uint32
	naming naming
	flags  int // the argument that has the AT_ flags, if not zero
	change func(c *notify.Call, first int, file string) error
}

type naming int

const (
	byPath naming = iota
	byLink        // a path whose last symlink is not followed
	byDescriptor
	byDirAndPath
)

func modeCalls() []modeCall {
	return append(legacyModeCalls(), []modeCall{
		{unix.SYS_FCHMOD, byDescriptor, 0, chmod},
		{unix.SYS_FCHMODAT, byDirAndPath, 0, chmod},
		{unix.SYS_FCHMODAT2, byDirAndPath, 3, chmod},
		{unix.SYS_FCHOWN, byDescriptor, 0, chown},
		{unix.SYS_FCHOWNAT, byDirAndPath, 4, chown},
		{unix.SYS_SETXATTR, byPath, 0, setAttribute},
		{unix.SYS_LSETXATTR, byLink, 0, setAttribute},
		{unix.SYS_FSETXATTR, byDescriptor, 0, setAttribute},
		{unix.SYS_REMOVEXATTR, byPath, 0, removeAttribute},
		{unix.SYS_LREMOVEXATTR, byLink, 0, removeAttribute},
		{unix.SYS_FREMOVEXATTR, byDescriptor, 0, removeAttribute},
	}...)
}

func (s *supervisor) changeMode(c *notify.Call) error {
	calls := modeCalls()
	call := calls[slices.IndexFunc(calls, func(m modeCall) bool { return int(m.number) == c.Number })]
	fd, next, err := call.open(c)
	if err != nil {
		return err
	}
	defer closeFD(fd)
	path, stat, err := locate(fd)
	unnamed := strings.HasPrefix(path, "pipe:") || strings.HasPrefix(path, "socket:")
	if !unnamed && (err != nil || !s.granted.writes(path, stat)) {
		return unix.EPERM
	}
	return call.change(c, next, ownPath(fd))
}

// open returns the call's file, and the index of the first argument after its name.
func (m modeCall) open(c *notify.Call) (fd, next int, err error) {
	dir, flags := unix.AT_FDCWD, 0
	switch m.naming {
	case byDescriptor:
		if c.Int(0) < 0 {
			return -1, 0, unix.EBADF
		}
		fd, err = c.Open(c.Int(0), "", unix.AT_EMPTY_PATH)
		return fd, 1, err
	case byLink:
		flags = unix.AT_SYMLINK_NOFOLLOW
	case byDirAndPath:
		dir, next = c.Int(0), 1
	}
	if m.flags != 0 {
		flags = c.Int(m.flags)
	}
	path, err := c.String(next)
	if err == nil {
		fd, err = c.Open(dir, path, flags)
	}
	return fd, next + 1, err
}

func chmod(c *notify.Call, first int, file string) error {
	var stat unix.Stat_t
	if unix.Stat(file, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		return unix.EOPNOTSUPP
	}
	return unix.Chmod(file, uint32(c.Args[first]))
}

func chown(c *notify.Call, first int, file string) error {
	return unix.Chown(file, c.Int(first), c.Int(first+1))
}

func setAttribute(c *notify.Call, first int, file string) error {
	const maxValue = 64 << 10 // XATTR_SIZE_MAX
	name, err := c.String(first)
	if err != nil {
		return err
	}
	size := c.Args[first+2]
	if size > maxValue {
		return unix.E2BIG
	}
	value, err := c.Bytes(first+1, int(size))
	if err != nil || len(value) != int(size) {
		return unix.EFAULT
	}
	return unix.Setxattr(file, name, value, c.Int(first+3))
}

func removeAttribute(c *notify.Call, first int, file string) error {
	name, err := c.String(first)
	if err != nil {
		return err
	}
	return unix.Removexattr(file, name)
}

// ownPath names exactly the file behind one of our descriptors, even if that is a symlink.
func ownPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// locate says where a file is. It fails if that path, in our own view of the mounts, leads to another file.
func locate(fd int) (path string, stat unix.Stat_t, err error) {
	if path, err = os.Readlink(ownPath(fd)); err != nil {
		return "", stat, err
	}
	if err := unix.Fstat(fd, &stat); err != nil || stat.Nlink == 0 {
		return path, stat, err
	}
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	again, err := unix.Openat2(unix.AT_FDCWD, path, &how)
	if err != nil {
		return path, stat, err
	}
	defer closeFD(again)
	if identify(again) != idOf(stat) {
		return path, stat, unix.ESTALE
	}
	return path, stat, nil
}
