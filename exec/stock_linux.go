package exec

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/rmtree"
	"github.com/genesisguard/genesisguard/exec/sandbox"
)

const maxBoxes = 16

// stock is what a runner keeps from one command to the next, since making it costs more than starting a program.
type stock struct {
	dir     string // the runner's own
	forkers forkers
	boxes   []stockedBox // the most recently used is last
	private string       // a temporary directory that no command has left a trace in
	asMade  unix.Stat_t
	tidying sync.WaitGroup
}

type stockedBox struct {
	spec sandbox.Spec
	box  *sandbox.Box
}

// box returns a sandbox, which stays the stock's to close.
func (s *stock) box(spec sandbox.Spec) (*sandbox.Box, error) {
	at := slices.IndexFunc(s.boxes, func(b stockedBox) bool { return b.spec.Program == spec.Program && reflect.DeepEqual(b.spec, spec) })
	if at >= 0 && s.boxes[at].box.Current() {
		used := s.boxes[at]
		s.boxes = append(slices.Delete(s.boxes, at, at+1), used)
		return used.box, nil
	}
	if at >= 0 || len(s.boxes) == maxBoxes {
		at = max(at, 0)
		s.boxes[at].box.Close()
		s.boxes = slices.Delete(s.boxes, at, at+1)
	}
	box, err := sandbox.Prepare(spec)
	if err == nil {
		s.boxes = append(s.boxes, stockedBox{spec, box})
	}
	return box, err
}

// privateDir returns an empty directory that is the user's alone.
func (s *stock) privateDir(user *User) (string, error) {
	uid, gid := os.Geteuid(), os.Getegid()
	if user != nil {
		uid, gid = int(user.UID), int(user.GID)
	}
	if int(s.asMade.Uid) == uid && int(s.asMade.Gid) == gid && s.privateIsUntouched() {
		return s.private, nil
	}
	s.dropPrivate()
	path := filepath.Join(s.dir, randomName())
	err := os.Mkdir(path, 0o700)
	if errors.Is(err, os.ErrNotExist) && os.MkdirAll(s.dir, passThrough) == nil { // old temporary files get swept
		err = os.Mkdir(path, 0o700)
	}
	if err != nil {
		return "", err
	}
	s.private = path
	return path, errors.Join(os.Lchown(path, uid, gid), unix.Lstat(path, &s.asMade))
}

// privateIsUntouched does not rest on the change time alone, which a change in the same tick leaves as it was.
func (s *stock) privateIsUntouched() bool {
	fd, err := unix.Open(s.private, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	dir := os.NewFile(uintptr(fd), s.private)
	defer dir.Close()
	var now unix.Stat_t
	if unix.Fstat(fd, &now) != nil || now.Ino != s.asMade.Ino || now.Ctim != s.asMade.Ctim || now.Mode != s.asMade.Mode || now.Uid != s.asMade.Uid {
		return false
	}
	_, err = dir.Readdirnames(1)
	return errors.Is(err, io.EOF)
}

// tidy removes, in the background, what the last command left in its directory.
func (s *stock) tidy() {
	if !s.privateIsUntouched() {
		s.dropPrivate()
	}
}

func (s *stock) dropPrivate() {
	if path := s.private; path != "" {
		s.private = ""
		s.tidying.Go(func() { _ = rmtree.Remove(path) })
	}
}
