package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"iter"

	bolt "go.etcd.io/bbolt"
)

// Tx is one transaction. Its methods return no errors: the first one fails the whole transaction,
// and Update or View reports it.
type Tx struct {
	bolt    *bolt.Tx
	err     error
	written bool
	touched int // bytes, roughly
}

func (tx *Tx) fail(err error) {
	if tx.err == nil {
		tx.err = err
	}
}

func (tx *Tx) bucket(name bucket) *bolt.Bucket {
	b := tx.bolt.Bucket([]byte(name))
	if name == logBucket || name == prunedBucket || name == resultsBucket {
		b.FillPercent = 1 // their keys only rise, so a page that splits is never added to
	}
	return b
}

func (tx *Tx) get(name bucket, key string) []byte {
	if row := tx.bucket(name).Get([]byte(key)); row != nil {
		tx.touched += len(row)
		return unsealed(name, []byte(key), row)
	}
	return nil
}

func (tx *Tx) put(name bucket, key string, value []byte) {
	tx.written, tx.touched = true, tx.touched+len(value)
	tx.fail(tx.bucket(name).Put([]byte(key), sealed(name, []byte(key), value)))
}

func (tx *Tx) remove(name bucket, key string) {
	tx.written, tx.touched = true, tx.touched+pathBytes/4
	tx.fail(tx.bucket(name).Delete([]byte(key)))
}

// scan yields the rows whose keys begin with prefix. The bucket must not change meanwhile.
func (tx *Tx) scan(name bucket, prefix string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		cursor := tx.bucket(name).Cursor()
		for key, value := cursor.Seek([]byte(prefix)); key != nil && bytes.HasPrefix(key, []byte(prefix)); key, value = cursor.Next() {
			if tx.touched += len(value); !yield(string(key), unsealed(name, key, value)) {
				return
			}
		}
	}
}

func (tx *Tx) metaNumber(key string) int64 {
	if value := tx.get(metaBucket, key); value != nil {
		return numberIn(value)
	}
	return 0
}

func (tx *Tx) save(name bucket, key string, row any) {
	value, err := json.Marshal(row)
	tx.fail(err)
	tx.put(name, key, value)
}

// load returns nil where there is no such row.
func load[Row any](tx *Tx, name bucket, key string) *Row {
	if value := tx.get(name, key); value != nil {
		return decode[Row](tx, value)
	}
	return nil
}

func loadAll[Row any](tx *Tx, name bucket, prefix string) []*Row {
	var rows []*Row
	for _, value := range tx.scan(name, prefix) {
		rows = append(rows, decode[Row](tx, value))
	}
	return rows
}

func decode[Row any](tx *Tx, value []byte) *Row {
	row := new(Row)
	tx.fail(json.Unmarshal(value, row))
	return row
}

func numberBytes(n int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(n)) }
func numberKey(n int64) string   { return string(numberBytes(n)) }
func numberIn(b []byte) int64    { return int64(binary.BigEndian.Uint64(b)) }

// hashKey makes a key of fixed length from names that others chose, of any length and content.
func hashKey(names ...string) string {
	var joined []byte
	for _, name := range names {
		joined = append(append(joined, numberBytes(int64(len(name)))...), name...)
	}
	sum := sha256.Sum256(joined)
	return string(sum[:])
}
