package store

import (
	"encoding/json"
	"fmt"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/genesisguard/genesisguard/policy/signed"
)

// A row of the log is the tree hashes that its entry completed, leaf first, and then the entry.
// With both in one row, an append rewrites one path of pages and not two.

// LogSize returns the number of entries ever appended.
func (tx *Tx) LogSize() int64 { return int64(tx.bucket(logBucket).Sequence()) }

// Append adds an entry to the log and returns its index.
func (tx *Tx) Append(entry *Entry) int64 {
	index := tx.LogSize()
	entry.Time = entry.Time.UTC()
	text, err := json.Marshal(entry)
	tx.fail(err)
	text, err = signed.Canonical(text)
	tx.fail(err)
	hashes, err := tlog.StoredHashes(index, text, tlog.HashReaderFunc(tx.readHashes))
	tx.fail(err)
	row := make([]byte, 0, len(hashes)*tlog.HashSize+len(text))
	for _, hash := range hashes {
		row = append(row, hash[:]...)
	}
	tx.put(logBucket, numberKey(index), append(row, text...))
	tx.fail(tx.bucket(logBucket).SetSequence(uint64(index + 1)))
	return index
}

// Entry returns nil for an index that is past the end or pruned.
func (tx *Tx) Entry(index int64) *Entry {
	row := tx.get(logBucket, numberKey(index))
	if len(row) <= hashesLength(index) {
		return nil
	}
	return decode[Entry](tx, row[hashesLength(index):])
}

func hashesLength(index int64) int {
	return (1 + bits.TrailingZeros64(uint64(index+1))) * tlog.HashSize
}

func (tx *Tx) readHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		level, n := tlog.SplitStoredHashIndex(index)
		completedBy := (n+1)<<level - 1
		row := tx.get(logBucket, numberKey(completedBy))
		if len(row) < hashesLength(completedBy) {
			return nil, fmt.Errorf("the log has lost the hashes of entry %d", completedBy)
		}
		copy(hashes[i][:], row[level*tlog.HashSize:])
	}
	return hashes, nil
}
