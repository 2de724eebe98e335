package store

import (
	"os"
	"syscall"
	"unsafe"

	bolt "go.etcd.io/bbolt"
)

// Every page that bbolt has read stays mapped, and would count as the guard's memory until that is the file's
// size. So the store keeps a rough count, and gives the pages back to the kernel's cache now and then.
const (
	releaseBytes = 2 << 20
	pathBytes    = 16 << 10 // the pages on the way to a row
)

func (s *Store) countMapped(bytes int) {
	if s.mapped.Add(int64(bytes)) < releaseBytes || s.mapped.Swap(0) < releaseBytes {
		return
	}
	_ = s.db.View(func(btx *bolt.Tx) error {
		// The mapping is read-only, and cannot move while a transaction is open.
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, s.db.Info().Data, uintptr(btx.Size()), syscall.MADV_DONTNEED)
		return nil
	})
}

// readAhead has the kernel read the whole blocks in which rows lie. bbolt asks it for one page at a time, which is
// slow for a log that has left the cache. The log's pages lie mostly in order.
type readAhead map[uintptr]bool

func (asked readAhead) around(row []byte) {
	const blockBytes = 1 << 20
	if block := uintptr(unsafe.Pointer(unsafe.SliceData(row))) &^ (blockBytes - 1); !asked[block] {
		asked[block] = true
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, block, blockBytes, syscall.MADV_WILLNEED)
	}
}

// bbolt grows its file with a hole, and a sync that must allocate blocks takes twice as long as one that need not.
// So the store writes zeros beyond the pages in use: little at a time, as the next commit waits for them.
const aheadBytes = 1 << 20

// allocateAhead is called within a write transaction, before its commit. A failure is left for that to find.
func (s *Store) allocateAhead(inUse int64) {
	if inUse+aheadBytes/8 < s.allocated {
		return
	}
	file, err := os.OpenFile(s.db.Path(), os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil {
		from := max(inUse, s.allocated)
		s.allocated = max(from, min(from+aheadBytes, info.Size()))
		for zeros := make([]byte, os.Getpagesize()); from < s.allocated && err == nil; from += int64(len(zeros)) {
			_, err = file.WriteAt(zeros, from)
		}
	}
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
