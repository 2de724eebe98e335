package store

import (
	"errors"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/genesisguard/genesisguard/store/audit"
)

// An export is read in parts, each with a transaction and a checkpoint of its own.
const (
	partEntries = 256
	partBytes   = 1 << 20
)

// ErrPrunedMeanwhile ends an export that a prune has overtaken.
var ErrPrunedMeanwhile = errors.New("the log was pruned during the export; export it again")

// Export passes the lines of a span of the log to send, which must not keep them. No transaction is open while it runs.
func (s *Store) Export(span audit.Span, sign func(tlog.Tree) (string, error), send func([]byte) error) error {
	var lines []byte
	for next, begun := span.First, false; !begun || next < span.End; begun = true {
		err := s.View(func(tx *Tx) {
			checkpoint := func() string {
				text, err := sign(tx.Tree(next))
				tx.fail(err)
				return text
			}
			if !begun {
				lines = audit.AppendHeader(lines, checkpoint(), tx.subtrees(next))
				return
			}
			lines, next = tx.exportPart(lines[:0], span, next)
			lines = audit.AppendCheckpoint(lines, checkpoint())
		})
		if err == nil {
			err = send(lines)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) exportPart(lines []byte, span audit.Span, next int64) ([]byte, int64) {
	if next < span.Kept {
		var pruned []tlog.Hash
		for ; next < span.Kept && len(pruned) < 16*partEntries; next++ {
			pruned = append(pruned, tx.hash(0, next))
		}
		return audit.AppendPruned(lines, pruned), next
	}
	if next < tx.Pruned() {
		tx.fail(ErrPrunedMeanwhile)
	}
	ahead := readAhead{}
	for end := min(next+partEntries, span.End); next < end && len(lines) < partBytes; next++ {
		hashes, text := tx.row(next)
		ahead.around(hashes)
		lines = audit.AppendEntry(lines, next, tlog.Hash(hashes), text)
	}
	return lines, next
}

// subtrees returns the hashes of the full subtrees that make up the log at that size, largest first.
func (tx *Tx) subtrees(size int64) (hashes []tlog.Hash) {
	for level := bits.Len64(uint64(size)) - 1; level >= 0; level-- {
		if n := size >> level; n&1 == 1 {
			hashes = append(hashes, tx.hash(level, n-1))
		}
	}
	return hashes
}
