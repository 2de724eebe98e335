package store

import (
	"syscall"

	bolt "go.etcd.io/bbolt"
)

// Every page that bbolt has read stays mapped, and would count as the guard's memory until that is the file's size.
const commitsPerRelease = 128

// viewBulk is View for a read of many pages. It gives them back to the kernel's cache afterwards.
func (s *Store) viewBulk(read func(*Tx)) error {
	return s.View(func(tx *Tx) {
		read(tx)
		// The mapping is read-only, and cannot move while a transaction is open.
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, s.db.Info().Data, uintptr(tx.bolt.Size()), syscall.MADV_DONTNEED)
	})
}

// Each commit writes the whole list of free pages, which takes megabytes after a large prune. Above this
// many, commits leave it out; a start after a crash then walks the file to find them.
const maxListedPages = 4096

// lastCommit spares the next start that walk, and tells it how late it has been.
func (s *Store) lastCommit() {
	s.db.NoFreelistSync = false
	_ = s.db.Update(func(btx *bolt.Tx) error {
		tx := &Tx{bolt: btx}
		tx.run(s.saveLatest)
		return tx.err
	})
}
