// Package store keeps the guard's state in one bbolt file: budgets, request ids, holds, grants,
// revocations and the log. It decides nothing: callers read and write through a Tx.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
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
)

var buckets = []bucket{
	metaBucket, budgetsBucket, requestsBucket, runningBucket, resultsBucket, holdsBucket, liveHoldsBucket,
	holdInputsBucket, grantsBucket, revocationsBucket, confinementsBucket, logBucket,
}

// Store is safe for concurrent use.
type Store struct {
	db        *bolt.DB
	committed func(time.Duration)
	latest    atomic.Int64

	mu      sync.Mutex
	queue   []*write
	closed  bool
	changed chan struct{}
	wake    chan struct{}
	stopped chan struct{}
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
	db, err := openChecked(path)
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("another guard is using the state in %s; stop it, or give this one its own state directory", dir)
	}
	if err != nil {
		return nil, err
	}
	s := &Store{
		db: db, committed: committed,
		changed: make(chan struct{}), wake: make(chan struct{}, 1), stopped: make(chan struct{}),
	}
	if err := s.View(func(tx *Tx) { s.latest.Store(tx.number(metaBucket, clockKey)) }); err != nil {
		return nil, errors.Join(damaged(path, err), db.Close())
	}
	go s.commitLoop()
	return s, nil
}

// Close commits what is queued and releases the file.
func (s *Store) Close() error {
	s.mu.Lock()
	if !s.closed {
		s.closed = true
		close(s.wake)
	}
	s.mu.Unlock()
	<-s.stopped
	return s.db.Close()
}

// create builds the file aside and links it into place, so that an empty or half-made state file is
// always damage and never a first start that was cut off.
func create(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, "new-*.db")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	db, err := bolt.Open(draft.Name(), 0o600, nil)
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bolt.Tx) error {
		for _, name := range buckets {
			if _, err := tx.CreateBucket([]byte(name)); err != nil {
				return err
			}
		}
		return tx.Bucket([]byte(metaBucket)).Put([]byte(formatKey), numberBytes(formatVersion))
	})
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return errors.Join(syncDir(dir), syncDir(filepath.Dir(dir)))
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil // a parent that we may not read is not one that we have just made
	}
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// openChecked looks at the file read-only first, so that one which is refused is left untouched.
func openChecked(path string) (db *bolt.DB, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			err = damaged(path, fmt.Errorf("%v", fault))
		}
	}()
	if err := inspect(path); err != nil {
		return nil, err
	}
	// A large mapping spares writers from waiting for readers each time the file grows.
	return bolt.Open(path, 0o600, &bolt.Options{
		Timeout: time.Millisecond, FreelistType: bolt.FreelistMapType, InitialMmapSize: 1 << 30, NoStatistics: true,
	})
}

func inspect(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return damaged(path, errors.New("it is empty"))
	}
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Millisecond, ReadOnly: true})
	if errors.Is(err, bolterrors.ErrTimeout) || errors.Is(err, fs.ErrPermission) {
		return err
	}
	if err != nil {
		return damaged(path, err)
	}
	defer db.Close()
	return db.View(func(btx *bolt.Tx) error {
		if info.Size() < btx.Size() {
			return damaged(path, fmt.Errorf("it is cut off at %d of %d bytes", info.Size(), btx.Size()))
		}
		if btx.Bucket([]byte(metaBucket)) != nil {
			if version := (&Tx{bolt: btx}).number(metaBucket, formatKey); version > formatVersion {
				return fmt.Errorf("the state file %s has format %d, and this release reads up to %d; run the newer release that wrote it",
					path, version, formatVersion)
			}
		}
		for _, name := range buckets {
			if btx.Bucket([]byte(name)) == nil {
				return damaged(path, fmt.Errorf("it has no %s table", name))
			}
		}
		return nil
	})
}

func damaged(path string, cause error) error {
	return fmt.Errorf("the state file %s is damaged (%w) and was left as it is; restore it from a backup, "+
		"or move it away to start without its budgets, holds and log", path, cause)
}
