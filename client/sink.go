package client

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"

	"github.com/genesisguard/genesisguard/policy/signed"
)

const (
	maxKeptBytes = 1 << 20
	// storedBytes of a stream are what the guard keeps at the least, for a reply that was lost.
	storedBytes = 64 << 10
)

// sink takes one stream of a command's output, and digests all that arrives.
type sink struct {
	to       io.Writer // nil keeps the output
	kept     []byte
	hash     hash.Hash
	received int64
	dropped  bool
}

func newSink(to io.Writer) *sink { return &sink{to: to, hash: sha256.New()} }

// deliver returns the writer's first error, and drops what comes after it.
func (s *sink) deliver(data []byte) (err error) {
	s.hash.Write(data)
	s.received += int64(len(data))
	switch {
	case s.dropped || len(data) == 0:
	case s.to == nil:
		room := maxKeptBytes - len(s.kept)
		s.kept, s.dropped = append(s.kept, data[:min(room, len(data))]...), len(data) > room
	default:
		_, err = s.to.Write(data)
		s.dropped = err != nil
	}
	return err
}

// finish takes what a reply holds beyond what was streamed, and compares the whole with the record.
// A stored result may hold only the beginning of the output, which no digest covers.
func (s *sink) finish(inReply []byte, recorded signed.Output, replayed bool) (truncated, agrees bool) {
	_ = s.deliver(inReply[min(s.received, int64(len(inReply))):]) // a failure shows as dropped
	if replayed && s.received != recorded.Bytes {
		return true, storedBytes <= s.received && s.received < recorded.Bytes || recorded.SHA256 == ""
	}
	neverRecorded := recorded.SHA256 == "" && s.received == 0
	return s.dropped || recorded.Truncated, neverRecorded || hex.EncodeToString(s.hash.Sum(nil)) == recorded.SHA256
}
