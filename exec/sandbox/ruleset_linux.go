package sandbox

import (
	"errors"
	"fmt"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// access is a set of Landlock's rights over files.
type access uint64

const (
	list    access = unix.LANDLOCK_ACCESS_FS_READ_DIR
	read           = unix.LANDLOCK_ACCESS_FS_READ_FILE | list
	execute access = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE
	// fileRights are those that apply to a file itself.
	fileRights = execute | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	// write leaves out the making of device nodes.
	write = read | fileRights&^unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_MAKE_DIR |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO |
		unix.LANDLOCK_ACCESS_FS_MAKE_SYM
	// shared is for /dev/shm, where semaphores live: only names that a command already knows are of use to it.
	shared = write &^ list
)

// ruleset is a Landlock ruleset in the making.
type ruleset struct {
	fd       int
	handled  access
	hide     hidden
	hideEnds []string // where each of Spec.Hide leads
	granted  granted
	basis    basis
	err      error
}

func buildRuleset(s Spec) (*ruleset, error) {
	attr := handledBy(s)
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return nil, fmt.Errorf("creating a Landlock ruleset: %w", errno)
	}
	r := &ruleset{fd: int(fd), handled: access(attr.Handled_access_fs)}
	r.basis = basis{facts: map[string]fact{}, builtAt: time.Now()}
	for _, path := range s.Hide {
		r.basis.note(path, false)
	}
	r.hide, r.hideEnds = resolveHidden(s.Hide)
	listings.Lock()
	defer listings.Unlock()
	r.grantSystem(s)
	for _, path := range s.Read {
		r.grantNamed(path, read, s)
	}
	for _, path := range s.Write {
		r.grantNamed(path, write, s)
	}
	r.grantPrograms(s)
	if r.err != nil {
		closeFD(r.fd)
		return nil, r.err
	}
	return r, nil
}

func handledBy(s Spec) unix.LandlockRulesetAttr {
	rights := write | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
	if s.Exec != nil {
		rights |= execute
	}
	if s.ABI < abiRefer {
		rights &^= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if s.ABI < abiTruncate {
		rights &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if s.ABI < abiIoctl {
		rights &^= unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: uint64(rights)}
	if s.ABI >= abiTCP && !s.Network {
		attr.Handled_access_net = unix.LANDLOCK_ACCESS_NET_CONNECT_TCP // a second fence behind the filter
	}
	if s.ABI >= abiScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	return attr
}

func (r *ruleset) add(fd int, rights access) {
	attr := unix.LandlockPathBeneathAttr{Allowed_access: uint64(rights & r.handled), Parent_fd: int32(fd)}
	_, _, errno := unix.RawSyscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r.fd), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&attr)), 0, 0, 0)
	switch {
	case errno == unix.EINVAL && rights&^fileRights != 0: // not a directory
		r.add(fd, rights&fileRights)
	case errno != 0 && errno != unix.ENOMSG && errno != unix.EBADFD: // no rights left; a pipe or the like
		r.err = fmt.Errorf("adding a Landlock rule: %w", errno)
	}
}

// skip passes over a path that cannot be reached, which grants less. Running out of resources is an error.
func (r *ruleset) skip(path string, err error) {
	if errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) || errors.Is(err, unix.ENOMEM) || errors.Is(err, unix.ENOSYS) {
		r.err = fmt.Errorf("opening %s for the sandbox: %w", path, err)
	}
}

// openExact opens a path that has no symlink in it, so that the name which was judged is the file which is granted.
func openExact(path string) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

func closeFD(fd int) { _ = unix.Close(fd) }
