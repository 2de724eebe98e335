package store

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

// bbolt has no checksum on its data, and one flipped bit could refill a budget. So a row ends with the CRC-32C of
// its key and value. The log's rows have their hashes instead, and the format's must be readable by any release.
func hasChecksum(name bucket, key []byte) bool {
	return name != logBucket && (name != metaBucket || string(key) != formatKey)
}

func checksum(key, value []byte) uint32 {
	table := crc32.MakeTable(crc32.Castagnoli) // made once, and not at every start of the program
	return crc32.Update(crc32.Checksum(key, table), table, value)
}

func sealed(name bucket, key, value []byte) []byte {
	if !hasChecksum(name, key) {
		return value
	}
	return binary.BigEndian.AppendUint32(value[:len(value):len(value)], checksum(key, value))
}

// unsealed meets damage as bbolt does; see Tx.run.
func unsealed(name bucket, key, row []byte) []byte {
	if !hasChecksum(name, key) {
		return row
	}
	end := len(row) - crc32.Size
	if end < 0 || binary.BigEndian.Uint32(row[end:]) != checksum(key, row[:end]) {
		panic(fmt.Sprintf("a row of the %s table fails its checksum", name))
	}
	return row[:end]
}
