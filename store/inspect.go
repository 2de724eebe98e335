package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"math"
	"os"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
	"golang.org/x/mod/sumdb/tlog"
)

// A start must not take longer as the log grows. So a small file is read whole, and of a large one the end of
// each table. The rest is checked when it is used.
const (
	smallFileBytes = 16 << 20
	sampleBytes    = 1 << 20
)

// inspect opens the file read-only, and returns why it must not be used.
func inspect(path string, info fs.FileInfo) error {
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
		tx := &Tx{bolt: btx}
		if btx.Bucket([]byte(metaBucket)) != nil {
			if version := tx.metaNumber(formatKey); version > formatVersion {
				return fmt.Errorf("the state file %s has format %d, and this release reads up to %d; run the newer release that wrote it",
					path, version, formatVersion)
			}
		}
		tx.fail(checkHeaders(path, db.Info().PageSize))
		if tx.run((*Tx).checkTables); tx.err != nil {
			return damaged(path, tx.err)
		}
		return nil
	})
}

// checkHeaders refuses a file in which either of bbolt's two meta pages is bad. bbolt would use the other without
// a word, and so might undo the last commit. No crash leaves one so: what counts of it lies within one sector.
func checkHeaders(path string, pageSize int) error {
	const pageHeader, summed = 16, 56
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for page := range 2 {
		meta, sum := make([]byte, summed+8), fnv.New64a()
		if _, err := file.ReadAt(meta, int64(page*pageSize+pageHeader)); err != nil {
			return err
		}
		if sum.Write(meta[:summed]); sum.Sum64() != binary.NativeEndian.Uint64(meta[summed:]) {
			return fmt.Errorf("its header page %d fails its checksum", page)
		}
	}
	return nil
}

func (tx *Tx) checkTables() {
	for _, name := range buckets {
		if tx.bolt.Bucket([]byte(name)) == nil {
			panic(fmt.Sprintf("it has no %s table", name))
		}
	}
	budget := sampleBytes
	if tx.bolt.Size() <= smallFileBytes {
		budget = math.MaxInt
	}
	for _, name := range buckets {
		tx.checkTable(name, budget)
	}
	if tx.metaNumber(formatKey) != formatVersion {
		tx.fail(errors.New("it has no format number"))
	}
	tx.Tree(tx.LogSize())
	if tx.err == nil && budget == math.MaxInt {
		for err := range tx.bolt.Check() { // its goroutine is not proof against wild offsets, so it comes last
			tx.fail(err)
		}
	}
}

func (tx *Tx) checkTable(name bucket, budget int) {
	cursor, index := tx.bucket(name).Cursor(), tx.LogSize()
	for key, row := cursor.Last(); key != nil && budget > 0 && tx.err == nil; key, row = cursor.Prev() {
		if budget -= len(key) + len(unsealed(name, key, row)); name == logBucket {
			index--
			tx.checkEntry(index, key)
		}
	}
	if name == logBucket && budget > 0 && index != tx.Pruned() {
		tx.fail(fmt.Errorf("the log has lost entry %d", index-1))
	}
}

func (tx *Tx) checkEntry(index int64, key []byte) {
	stored, text := tx.row(index)
	hashes, err := tlog.StoredHashes(index, text, tx)
	same := func(row []byte, hash tlog.Hash) bool { return bytes.Equal(row, hash[:]) }
	if string(key) != numberKey(index) || !slices.EqualFunc(slices.Collect(slices.Chunk(stored, tlog.HashSize)), hashes, same) {
		tx.fail(cmp.Or(err, fmt.Errorf("entry %d of the log does not match its hashes", index)))
	}
}
