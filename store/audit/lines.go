package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"golang.org/x/mod/sumdb/tlog"
)

// MaxEntryBytes bounds an entry, so that whatever is logged can be exported, sent and verified.
const MaxEntryBytes = 60 << 20

const (
	formatVersion = 1
	maxLineBytes  = MaxEntryBytes + 1<<20
)

// frame is any line but an entry's. Each line has one spelling, so no other JSON reader can see in it
// something that was not checked.
type frame struct {
	Export     int             `json:"log_export,omitempty"`
	Proof      int             `json:"log_proof,omitempty"`
	Checkpoint string          `json:"checkpoint,omitempty"`
	Hashes     []tlog.Hash     `json:"hashes,omitempty"`
	Pruned     []tlog.Hash     `json:"pruned,omitempty"`
	Index      *int64          `json:"index,omitempty"`
	Entry      json.RawMessage `json:"entry,omitempty"`
}

func (f frame) appendTo(out []byte) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(f); err != nil {
		return out // only an entry that is no JSON fails, and what lacks its line does not verify
	}
	// A note's dash is the one character that is not ASCII.
	return append(out, bytes.ReplaceAll(line.Bytes(), []byte("—"), []byte(`\u2014`))...)
}

func (f frame) spells(line []byte) bool {
	return bytes.Equal(bytes.TrimSuffix(f.appendTo(nil), []byte("\n")), line)
}

// AppendHeader begins an export. Its checkpoint has the size of the first index, and subtrees are the hashes
// of the full subtrees that make up that much of the log, largest first.
func AppendHeader(out []byte, checkpoint string, subtrees []tlog.Hash) []byte {
	return frame{Export: formatVersion, Checkpoint: checkpoint, Hashes: subtrees}.appendTo(out)
}

// AppendPruned adds the hashes of entries that the guard no longer has.
func AppendPruned(out []byte, hashes []tlog.Hash) []byte { return frame{Pruned: hashes}.appendTo(out) }

// AppendEntry adds an entry, with the hash that it had when it was logged.
func AppendEntry(out []byte, index int64, hash tlog.Hash, entry []byte) []byte {
	return append(append(appendEntryHead(out, index, hash), entry...), "}\n"...)
}

// AppendCheckpoint adds the checkpoint of all that stands before it.
func AppendCheckpoint(out []byte, checkpoint string) []byte {
	return frame{Checkpoint: checkpoint}.appendTo(out)
}

// Proof is a file that shows one entry to be in the log of a checkpoint.
func Proof(checkpoint string, path []tlog.Hash, index int64, entry []byte) []byte {
	return frame{Proof: formatVersion, Checkpoint: checkpoint, Hashes: path, Index: &index, Entry: entry}.appendTo(nil)
}

const (
	indexLabel = `{"index":`
	entryLabel = `,"entry":`
)

func appendEntryHead(out []byte, index int64, hash tlog.Hash) []byte {
	return fmt.Appendf(out, `%s%d,"hash":"%s"%s`, indexLabel, index, hash, entryLabel)
}

// readEntry returns the entry of a line, if it is the one with that index and is as it was logged.
func readEntry(line []byte, index int64) ([]byte, tlog.Hash, error) {
	digits, _, _ := bytes.Cut(line[len(indexLabel):], []byte(","))
	if found, err := strconv.ParseInt(string(digits), 10, 64); err == nil && found != index {
		return nil, tlog.Hash{}, fault(Missing, "entry %d should stand here, and entry %d does; lines were removed, added or moved", index, found).at(index)
	}
	_, rest, _ := bytes.Cut(line, []byte(entryLabel))
	entry, closed := bytes.CutSuffix(rest, []byte("}"))
	hash := tlog.RecordHash(entry)
	if !closed || !bytes.HasPrefix(line, appendEntryHead(nil, index, hash)) {
		return nil, hash, fault(Altered, "entry %d does not match its hash; it was changed, cut off or reformatted", index).at(index)
	}
	return entry, hash, nil
}
