package guardtest

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/genesisguard/genesisguard/store"
)

// Give hands files of the site, and all beneath them, to a uid. It needs root.
func (s *Site) Give(uid int, names ...string) {
	s.T.Helper()
	for _, name := range names {
		Must(s.T, filepath.WalkDir(s.Path(name), func(path string, _ fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			return os.Lchown(path, uid, uid)
		}))
	}
}

// As makes a command run under a uid, which takes root unless it is the test's own.
func As(uid int, cmd *exec.Cmd) *exec.Cmd {
	if uid != os.Geteuid() {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}}
	}
	return cmd
}

// Outcome runs a command, and returns its exit code and all that it printed.
func Outcome(cmd *exec.Cmd) (code int, output string) {
	var printed strings.Builder
	cmd.Stdout, cmd.Stderr = &printed, &printed
	if err := cmd.Run(); cmd.ProcessState == nil {
		return -1, err.Error()
	}
	return cmd.ProcessState.ExitCode(), printed.String()
}

// StoredEntries stops a guard, and returns the entries of one kind in its log.
func (s *Site) StoredEntries(guard *Process, kind store.Kind) (entries []*store.Entry) {
	s.T.Helper()
	guard.Stop(syscall.SIGTERM)
	state, err := store.Open(s.Path("state"), nil)
	Must(s.T, err)
	defer state.Close()
	Must(s.T, state.View(func(tx *store.Tx) {
		for i := range tx.LogSize() {
			if entry := tx.Entry(i); entry != nil && entry.Kind == kind {
				entries = append(entries, entry)
			}
		}
	}))
	return entries
}
