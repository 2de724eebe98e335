package exec

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/rmtree"
)

// Each runner has a directory in the pool's scratch directory, and there makes its commands' private directories
// and lease files. Commands of other uids can pass through both, and list neither.
const (
	runnerDirPrefix = "runner-"
	passThrough     = 0o711
)

// scratchRoot is a pool's scratch directory, locked against other pools.
type scratchRoot struct {
	path string
	lock *os.File
}

func claimScratch(path string) (_ *scratchRoot, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, passThrough); err != nil {
		return nil, err
	}
	dir, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, fmt.Errorf("it must be a directory, and no symbolic link: %w", err)
	}
	defer func() {
		if err != nil {
			dir.Close()
		}
	}()
	if info, err := dir.Stat(); err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() || info.Mode()&os.ModeSticky != 0 {
		return nil, errors.New("it is shared, or belongs to another user; name a directory that is the guard's alone")
	}
	if unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		return nil, errors.New("it is in use by another guard; stop that one, or give this one its own")
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	names, err := dir.Readdirnames(0)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if strings.HasPrefix(name, runnerDirPrefix) {
			_ = rmtree.Remove(filepath.Join(path, name)) // its runner may be at the same work
		}
	}
	return &scratchRoot{path, dir}, dir.Chmod(passThrough)
}

func (s *scratchRoot) newDir() string { return filepath.Join(s.path, runnerDirPrefix+randomName()) }

func (s *scratchRoot) release() {
	_ = unix.Rmdir(s.path)                         // unless someone has put something there
	_ = unix.Flock(int(s.lock.Fd()), unix.LOCK_UN) // a child between fork and exec would keep the lock
	s.lock.Close()
}

// randomName is short, because programs make sockets in TMPDIR and a socket's path has only 107 bytes.
func randomName() string { return strings.ToLower(rand.Text()[:8]) }
