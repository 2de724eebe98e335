package rmtree

import (
	"crypto/rand"
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Remove removes a directory whatever its modes and depth, with three descriptors, and follows no link.
// It never descends more than one level: it moves the directories that it finds there up to the top instead.
func Remove(path string) error {
	err := unix.Rmdir(path)
	if errors.Is(err, unix.ENOTDIR) {
		err = unix.Unlink(path)
	}
	if err == nil || errors.Is(err, unix.ENOENT) {
		return nil
	}
	top, err := openUp(unix.AT_FDCWD, path)
	if err != nil {
		return err
	}
	defer top.Close()
	topFD := int(top.Fd())
	empty(top, func(name string) bool {
		dir, err := openUp(topFD, name)
		if err != nil {
			return false
		}
		defer dir.Close()
		changed := empty(dir, func(name string) bool {
			inner, err := openUp(int(dir.Fd()), name) // moving a directory needs the right to write to it
			if err != nil {
				return false
			}
			inner.Close()
			return unix.Renameat(int(dir.Fd()), name, topFD, rand.Text()) == nil
		})
		return unix.Unlinkat(topFD, name, unix.AT_REMOVEDIR) == nil || changed
	})
	return unix.Rmdir(path)
}

// empty unlinks a directory's files and gives its directories to handle, for as long as that changes anything.
func empty(dir *os.File, handle func(name string) (changed bool)) (changed bool) {
	for again := true; again; changed = changed || again {
		again = false
		if _, err := dir.Seek(0, 0); err != nil {
			break
		}
		for names, _ := dir.Readdirnames(256); len(names) > 0; names, _ = dir.Readdirnames(256) {
			for _, name := range names {
				if err := unix.Unlinkat(int(dir.Fd()), name, 0); err == nil || handle(name) {
					again = true
				}
			}
		}
	}
	return changed
}

// openUp opens a directory, and gives its owner every right to it.
func openUp(parent int, name string) (*os.File, error) {
	place, err := unix.Openat(parent, name, unix.O_PATH|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(place)
	_ = unix.Chmod("/proc/self/fd/"+strconv.Itoa(place), 0o700) // fchmod takes no O_PATH descriptor
	fd, err := unix.Openat(place, ".", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}
