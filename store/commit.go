package store

import (
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
)

// ErrClosed is the answer to a write after Close.
var ErrClosed = errors.New("the store is closed")

type write struct {
	apply func(*Tx)
	done  chan error
}

// Update calls apply once, after every write queued before it, and returns when its changes are durable.
// Writes that queue up during a commit share the next one, and fail together if it fails.
func (s *Store) Update(apply func(*Tx)) error {
	done, leads := s.enqueue(apply)
	if leads && s.commitQueued() { // on this goroutine, since waking another takes as long as a write
		go s.commitAll()
	}
	return <-done
}

// Queue is Update for a caller that does not wait. The channel need not be read.
func (s *Store) Queue(apply func(*Tx)) <-chan error {
	done, leads := s.enqueue(apply)
	if leads {
		go s.commitAll()
	}
	return done
}

// enqueue reports whether it is for the caller to commit, as nobody else is at it.
func (s *Store) enqueue(apply func(*Tx)) (done chan error, leads bool) {
	w := &write{apply: apply, done: make(chan error, 1)}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		w.done <- ErrClosed
		return w.done, false
	}
	s.queue = append(s.queue, w)
	if leads = !s.led; leads {
		s.led = true
		s.leader.Add(1)
	}
	return w.done, leads
}

// View calls read with the state as of the last commit. What it read counts only if the error is nil.
func (s *Store) View(read func(*Tx)) error {
	var tx Tx
	err := s.db.View(func(btx *bolt.Tx) error {
		tx.bolt = btx
		tx.run(read)
		return tx.err
	})
	s.countMapped(tx.touched)
	return err
}

// Changed is closed at the next commit. Take it before reading, so that no change slips between.
func (s *Store) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

func (s *Store) commitAll() {
	for s.commitQueued() {
	}
}

// commitQueued makes one commit, and gives up the lead unless more writes have come.
func (s *Store) commitQueued() (more bool) {
	s.mu.Lock()
	batch := s.queue
	s.queue = nil
	s.mu.Unlock()
	var tx Tx
	err := s.commit(&tx, batch)
	for _, w := range batch {
		w.done <- err
	}
	s.countMapped(pathBytes + tx.touched)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.led = len(s.queue) > 0; !s.led {
		s.leader.Done()
	}
	return s.led
}

func (s *Store) commit(tx *Tx, batch []*write) error {
	started := time.Now()
	btx, err := s.db.Begin(true)
	if err != nil {
		return err
	}
	pages := s.db.Stats()
	s.db.NoFreelistSync = pages.FreePageN+pages.PendingPageN > maxListedPages
	tx.bolt = btx
	for _, w := range batch {
		tx.run(w.apply)
	}
	if tx.err != nil || !tx.written {
		return errors.Join(tx.err, btx.Rollback())
	}
	tx.run(func(tx *Tx) {
		s.saveLatest(tx)
		s.allocateAhead(btx.Size())
		if tx.err == nil {
			tx.fail(btx.Commit())
		}
	})
	if tx.err != nil {
		_ = btx.Rollback() // a failed Commit has already rolled back
		return tx.err
	}
	if s.committed != nil {
		s.committed(time.Since(started))
	}
	s.mu.Lock()
	close(s.changed)
	s.changed = make(chan struct{})
	s.mu.Unlock()
	return nil
}

// run turns the panic or fault with which bbolt meets a damaged page into the transaction's error.
func (tx *Tx) run(step func(*Tx)) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			tx.fail(fmt.Errorf("the state could not be read: %v", fault))
		}
	}()
	step(tx)
}
