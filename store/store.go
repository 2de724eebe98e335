// Package store keeps the guard's state in one bbolt file: budgets, request ids, holds, grants,
// revocations and the log. It decides nothing: callers read and write through a Tx.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// FileName is the store's file in the state directory.
const FileName = "guard.db"

const formatVersion = 1

type bucket string

const (
	metaBucket         bucket = "meta"
	budgetsBucket      bucket = "budgets"
	requestsBucket     bucket = "requests"
	runningBucket      bucket = "running"
	resultsBucket      bucket = "results"
	holdsBucket        bucket = "holds"
	liveHoldsBucket    bucket = "live_holds"
	holdInputsBucket   bucket = "hold_inputs"
	grantsBucket       bucket = "grants"
	revocationsBucket  bucket = "revocations"
	confinementsBucket bucket = "confinements"
	logBucket          bucket = "log"
	prunedBucket       bucket = "pruned_log"
)

var buckets = []bucket{
	metaBucket, budgetsBucket, requestsBucket, runningBucket, resultsBucket, holdsBucket, liveHoldsBucket,
	holdInputsBucket, grantsBucket, revocationsBucket, confinementsBucket, logBucket, prunedBucket,
}

// Store is safe for concurrent use.
type Store struct {
	db        *bolt.DB
	committed func(time.Duration)
	latest    atomic.Int64
	mapped    atomic.Int64
	allocated int64 // how much of the file is known to have blocks; the leader's alone
	closing   sync.Once

	mu      sync.Mutex
	queue   []*write
	closed  bool
	changed chan struct{}
	led     bool // some goroutine is committing
	leader  sync.WaitGroup
}

// Open opens the store in dir, and makes both if they are new. It calls committed, if that is not nil,
// with the time that each commit took.
func Open(dir string, committed func(time.Duration)) (*Store, error) {
	path := filepath.Join(dir, FileName)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("cannot create the state file %s: %w", path, err)
		}
	}
	return open(path, committed)
}

func open(path string, committed func(time.Duration)) (*Store, error) {
	db, err := openChecked(path)
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("another guard is using the state in %s; stop it, or give this one its own state directory", filepath.Dir(path))
	}
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, committed: committed, changed: make(chan struct{})}
	if err := s.View(func(tx *Tx) { s.latest.Store(tx.metaNumber(clockKey)) }); err != nil {
		return nil, errors.Join(damaged(path, err), db.Close())
	}
	return s, nil
}

// Close commits what is queued and releases the file.
func (s *Store) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.leader.Wait()
	s.closing.Do(s.lastCommit)
	return s.db.Close()
}
