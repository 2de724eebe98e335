package store

import (
	"bytes"
	"fmt"
	"time"
)

// Pruning is how far PruneLog got.
type Pruning struct {
	Dropped, FirstKept int64
	AtRunning          bool // the first entry kept admits a command that has no result yet
}

// PruneLog drops the entries below end, up to the first that is not older than before, unless that is zero. It keeps
// their hashes, so every proof can still be made, and it leaves request ids alone. Its first transaction logs it
// in the admin's name.
func (s *Store) PruneLog(end int64, before time.Time, admin string, now func() time.Time) (done Pruning, err error) {
	for more := true; more && err == nil; {
		var step Pruning
		if err = s.Update(func(tx *Tx) {
			first := tx.Pruned()
			if step, more = tx.pruneLog(end, before); step.Dropped > 0 && done.Dropped == 0 {
				tx.Append(&Entry{Kind: KindAdmin, Time: now(), Admin: admin, Action: "prune", Detail: pruneDetail(first, end, before)})
			}
		}); err == nil {
			step.Dropped += done.Dropped
			done = step
		}
	}
	return done, err
}

func pruneDetail(first, end int64, before time.Time) string {
	detail := fmt.Sprintf("from entry %d on, by an export of %d entries", first, end)
	if !before.IsZero() {
		detail += ", what is older than " + before.UTC().Format(time.RFC3339)
	}
	return detail
}

func (tx *Tx) pruneLog(end int64, before time.Time) (step Pruning, more bool) {
	// A crash is settled from the admission's entry, so that must stay.
	running := tx.Running()
	for step.FirstKept = tx.Pruned(); step.FirstKept < end; step.FirstKept++ {
		hashes, text := tx.row(step.FirstKept)
		if !before.IsZero() && !timeOf(tx, text).Before(before) {
			break
		}
		step.AtRunning = len(running) > 0 && running[0] == step.FirstKept
		if more = step.Dropped == pruneBatch; more || step.AtRunning {
			break
		}
		tx.put(prunedBucket, numberKey(step.FirstKept), bytes.Clone(hashes))
		tx.remove(logBucket, numberKey(step.FirstKept))
		step.Dropped++
	}
	tx.fail(tx.bucket(prunedBucket).SetSequence(uint64(step.FirstKept)))
	return step, more
}
