package store

import "time"

// These bound one transaction, so that commands do not wait behind a long one.
const (
	pruneBatch = 500
	pruneBytes = 4 << 20
)

// PruneExpired drops grants that lapsed before now, and the budgets, holds, request ids and output whose
// time ended more than keep ago. It leaves the log alone.
func (s *Store) PruneExpired(now time.Time, keep time.Duration) error {
	horizon := now.Add(-keep)
	for more := true; more; {
		err := s.Update(func(tx *Tx) {
			more = false
			for key, result := range oldResults(tx, horizon) {
				tx.remove(resultsBucket, key)
				tx.remove(requestsBucket, string(result.Request))
				more = true
			}
		})
		if err != nil {
			return err
		}
	}
	return s.Update(func(tx *Tx) {
		s.saveLatest(tx) // things expire while nothing else is written, too
		prune(tx, budgetsBucket, func(b *budget) bool { return b.ExpiresAt.Before(horizon) })
		prune(tx, grantsBucket, func(g *Grant) bool { return g.ExpiresAt.Before(now) })
		for _, hold := range prune(tx, holdsBucket, func(h *Hold) bool { return !h.State.Open() && h.ExpiresAt.Before(horizon) }) {
			tx.unbind(hold)
		}
	})
}

// oldResults stops at the first young one: results stand in the order of their admissions.
func oldResults(tx *Tx, horizon time.Time) map[string]*Result {
	old, bytes := map[string]*Result{}, 0
	for key, value := range tx.scan(resultsBucket, "") {
		result := decode[Result](tx, value)
		if len(old) == pruneBatch || bytes > pruneBytes || !result.FinishedAt.Before(horizon) {
			break
		}
		old[key], bytes = &Result{Request: result.Request}, bytes+len(value)
	}
	return old
}

func prune[Row any](tx *Tx, name bucket, expired func(*Row) bool) map[string]*Row {
	dropped := map[string]*Row{}
	for key, value := range tx.scan(name, "") {
		if row := decode[Row](tx, value); expired(row) {
			dropped[key] = row
		}
	}
	for key := range dropped {
		tx.remove(name, key)
	}
	return dropped
}
