package store

import (
	"encoding/json"
	"fmt"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/store/audit"
)

// A row of the log is the tree hashes that its entry completed, leaf first, and then the entry.
// With both in one row, an append rewrites one path of pages and not two. Pruning moves the hashes to a table of
// their own, since bbolt frees no page for a row that only shrinks.

// LogSize returns the number of entries ever appended.
func (tx *Tx) LogSize() int64 { return int64(tx.bucket(logBucket).Sequence()) }

// Pruned returns how many entries, from the first on, have left only their hashes.
func (tx *Tx) Pruned() int64 { return int64(tx.bucket(prunedBucket).Sequence()) }

// Append adds an entry to the log and returns its index.
func (tx *Tx) Append(entry *Entry) int64 {
	index := tx.LogSize()
	entry.Time = entry.Time.UTC()
	text, err := json.Marshal(entry)
	tx.fail(err)
	text, err = signed.Canonical(text)
	tx.fail(err)
	if len(text) > audit.MaxEntryBytes {
		tx.fail(fmt.Errorf("a log entry of %d bytes could not be read back", len(text)))
	}
	hashes, err := tlog.StoredHashes(index, text, tx)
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
	if index < tx.Pruned() || index >= tx.LogSize() {
		return nil
	}
	_, text := tx.row(index)
	return decode[Entry](tx, text)
}

// row returns what is left of an entry that has been appended. Both parts last as long as the transaction.
func (tx *Tx) row(index int64) (hashes, text []byte) {
	row := tx.get(logBucket, numberKey(index))
	if row == nil {
		row = tx.get(prunedBucket, numberKey(index))
	}
	length := (1 + bits.TrailingZeros64(uint64(index+1))) * tlog.HashSize
	if len(row) < length {
		panic(fmt.Sprintf("the log has lost entry %d", index)) // as bbolt meets other damage; see Tx.run
	}
	return row[:length], row[length:]
}

// ReadHashes makes a transaction a tlog.HashReader, for trees no larger than the log.
func (tx *Tx) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		hashes[i] = tx.hash(tlog.SplitStoredHashIndex(index))
	}
	return hashes, nil
}

// hash returns that of the nth full subtree with this many levels below its root.
func (tx *Tx) hash(level int, n int64) tlog.Hash {
	hashes, _ := tx.row((n+1)<<level - 1)
	return tlog.Hash(hashes[level*tlog.HashSize:])
}

// Tree returns what the log was at that size.
func (tx *Tx) Tree(size int64) tlog.Tree {
	root, err := tlog.TreeHash(size, tx)
	tx.fail(err)
	return tlog.Tree{N: size, Hash: root}
}
