package server

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/config"
)

const maxSocketPath = len(syscall.RawSockaddrUnix{}.Path) - 1

var errSocketInUse = errors.New("another guard is listening there; stop it, or give this one its own socket")

// listenUnix lets several guards that were given only a port run side by side: a later one takes a
// socket beside the default one.
func (s *Server) listenUnix(c *config.Config) (net.Listener, error) {
	listener, err := listenAt(c.Socket)
	if errors.Is(err, errSocketInUse) && s.source.File == "" && s.source.Flags.Socket == "" {
		return listenAt(strings.TrimSuffix(c.Socket, ".sock") + "-" + signed.Digest([]byte(c.StateDir))[:8] + ".sock")
	}
	return listener, err
}

func listenAt(path string) (listener net.Listener, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot listen on %s: %w", path, err)
		}
	}()
	if len(path) > maxSocketPath {
		return nil, fmt.Errorf("a socket's path can have at most %d bytes; name a shorter one with --socket or socket", maxSocketPath)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	if err := removeStale(path); err != nil {
		return nil, err
	}
	if listener, err = net.Listen("unix", path); err != nil {
		return nil, err
	}
	// Who may call is decided by each peer's credentials, which a reload can change.
	if err := os.Chmod(path, 0o666); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// removeStale removes the socket that a killed guard left, and nothing else.
func removeStale(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return nil
	}
	if info.Mode().Type() != fs.ModeSocket {
		return errors.New("something that is no socket has that name; move it, or name another path")
	}
	conn, err := net.Dial("unix", path)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return os.Remove(path)
	}
	if err != nil {
		return err
	}
	_ = conn.Close()
	return errSocketInUse
}
