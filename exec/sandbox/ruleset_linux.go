package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
)

// ruleset is a Landlock ruleset in the making.
type ruleset struct {
	fd      int
	handled access
	hide    hidden
	spelled hidden // Spec.Hide as given
	err     error
}

func buildRuleset(s Spec) (*ruleset, error) {
	attr := handledBy(s)
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return nil, fmt.Errorf("creating a Landlock ruleset: %w", errno)
	}
	r := &ruleset{fd: int(fd), handled: access(attr.Handled_access_fs), hide: resolveHidden(s.Hide), spelled: s.Hide}
	r.grantSystem(s)
	for _, path := range s.Read {
		r.grantNamed(path, read)
	}
	for _, path := range s.Write {
		r.grantNamed(path, write)
	}
	r.grantPrograms(s)
	if r.err != nil {
		r.close()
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

func (r *ruleset) grantPrograms(s Spec) {
	for _, program := range append(slices.Clip(s.Exec), s.Program) {
		// A missing link is left for the kernel to refuse: the command may never start this program.
		chain, _ := Chain(program, s.Path)
		for _, link := range chain {
			r.grant(link, execute, false)
		}
		if chain == nil && program != s.Program && filepath.IsAbs(program) {
			if info, err := os.Stat(program); err == nil && info.IsDir() {
				r.grant(program, execute|list, false)
			}
		}
	}
}

// grantNamed grants a Read or Write path. It reaches into a hidden directory only if it says so itself,
// never by way of a symlink, which a command may have planted.
func (r *ruleset) grantNamed(path string, rights access) {
	path = filepath.Clean(path)
	r.grant(path, rights, r.spelled.covers(path))
}

// grant gives rights beneath path, less what is hidden there.
func (r *ruleset) grant(path string, rights access, inHidden bool) {
	fd, err := openExact(path)
	if errors.Is(err, unix.ELOOP) {
		inHidden = inHidden && r.staysInHidden(path)
		path, _ = follow(path)
		fd, err = openExact(path)
	}
	if err != nil {
		r.skip(path, err)
		return
	}
	defer closeFD(fd)
	path = filepath.Clean(path)
	if slices.Contains(r.hide, path) || r.hide.covers(path) && !inHidden {
		return
	}
	if below := r.hide.below(path); below != nil {
		r.add(fd, rights&list)
		r.grantAround(path, below, rights)
		return
	}
	r.add(fd, rights)
}

// staysInHidden reports whether path has no symlink below the hidden directory that it is spelled beneath.
func (r *ruleset) staysInHidden(path string) bool {
	end, _ := follow(path)
	return slices.ContainsFunc(r.spelled, func(dir string) bool {
		realDir, _ := follow(dir)
		return within(path, dir) && end == filepath.Join(realDir, path[len(dir):])
	})
}

// grantAround grants the entries of dir one by one, as Landlock cannot take back part of a grant.
func (r *ruleset) grantAround(dir string, hide hidden, rights access) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		r.skip(dir, err)
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.Type()&os.ModeSymlink != 0 || slices.Contains(hide, path) {
			continue
		}
		if below := hide.below(path); below != nil {
			r.grantAround(path, below, rights)
		} else if fd, err := openExact(path); err == nil {
			r.add(fd, rights)
			closeFD(fd)
		} else {
			r.skip(path, err)
		}
	}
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

func (r *ruleset) close() {
	closeFD(r.fd)
	r.fd = -1
}

// openExact opens a path that has no symlink in it, so that the name which was judged is the file which is granted.
func openExact(path string) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

func closeFD(fd int) { _ = unix.Close(fd) }
