package store

import (
	"errors"
	"io"
	"time"
)

const restoredReason = "its state was restored from a backup, which knows nothing of what was spent or revoked after it was taken"

// Backup writes the state file as of the last commit. Commits go on meanwhile.
func (s *Store) Backup(to io.Writer) error {
	return s.View(func(tx *Tx) {
		_, err := tx.bolt.WriteTo(to)
		tx.fail(err)
	})
}

// SealBackup checks that a backup opens, and freezes it: a guard that starts from it must not honour budgets,
// approvals and grants that have been used since, before an admin has had a look.
func SealBackup(path string, now time.Time) (logSize int64, err error) {
	s, err := open(path, nil)
	if err != nil {
		return 0, err
	}
	s.db.AllocSize = 0 // a backup needs no room to grow
	err = s.Update(func(tx *Tx) {
		tx.Append(&Entry{Kind: KindAdmin, Time: now, Action: "freeze", Detail: restoredReason})
		tx.Freeze(restoredReason)
		logSize = tx.LogSize()
	})
	return logSize, errors.Join(err, s.Close())
}
