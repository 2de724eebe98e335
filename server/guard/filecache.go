package guard

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/genesisguard/genesisguard/exec"
)

const (
	maxCachedFiles = 4096
	// A second write within one tick of the file system's clock leaves ctime as it was, so a file that
	// has just changed is not cached.
	settleTime = 2 * time.Second
)

// fileCache keeps what was made of a file for as long as the file stays the same.
type fileCache[T any] struct {
	mu    sync.Mutex
	files map[string]cachedFile[T]
}

type cachedFile[T any] struct {
	id    exec.FileID
	value T
}

// get takes id from a stat that the caller has just made.
func (c *fileCache[T]) get(path string, id exec.FileID, read func(path string) (T, error)) (T, error) {
	c.mu.Lock()
	cached, found := c.files[path]
	c.mu.Unlock()
	if found && cached.id == id {
		return cached.value, nil
	}
	settled := time.Since(time.Unix(0, id.CtimeNs)) > settleTime
	value, err := read(path)
	if err != nil || !settled || identify(path) != id {
		return value, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.files == nil || len(c.files) >= maxCachedFiles {
		c.files = map[string]cachedFile[T]{}
	}
	c.files[path] = cachedFile[T]{id, value}
	return value, nil
}

// identify returns the zero FileID, which is no file's, for a path that is not there.
func identify(path string) exec.FileID {
	info, err := os.Stat(path)
	if err != nil {
		return exec.FileID{}
	}
	return exec.Identify(info)
}

// openRegular never waits on a FIFO that was put in a file's place.
func openRegular(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return file, nil
}

func digestFile(path string) (string, error) {
	file, err := openRegular(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
