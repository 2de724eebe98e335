package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
)

// Finding is what a file that verifies has shown.
type Finding struct {
	Guard      string
	Span              // for a proof, its one entry
	Size       int64  // of the log, in the last checkpoint
	Checkpoint string // that checkpoint
	Records    int64  // how many signed records were checked
	Entry      []byte // only for a proof
}

type verifier struct {
	lines   *bufio.Scanner
	line    int64
	records records
	finding Finding
}

// Verify checks an export or a proof as it reads it. One of keys must have signed its checkpoints, which vouch
// for the guard's earlier keys. Unless since is empty, it is an earlier checkpoint, with whose log an export's
// must begin. If the evidence is at fault, the error is a *Fault.
func Verify(file io.Reader, keys []ed25519.PublicKey, since string) (*Finding, error) {
	v := &verifier{lines: bufio.NewScanner(file)}
	v.lines.Buffer(make([]byte, 256<<10), maxLineBytes)
	err := v.verify(keys, since)
	// An entry that still waits stands before the line at which reading ended.
	if err = cmp.Or(v.records.settle(), v.readError(), err); err != nil {
		return nil, err
	}
	v.finding.Records = v.records.checked
	return &v.finding, nil
}

func (v *verifier) readError() error {
	if errors.Is(v.lines.Err(), bufio.ErrTooLong) {
		v.line++
		return v.here(fault(Malformed, "the line is longer than any entry; check that this is the output of `genesisguard log export`"))
	}
	return v.lines.Err()
}

// next returns the next line that is not blank, or nil at the end.
func (v *verifier) next() []byte {
	for v.lines.Scan() {
		line := v.lines.Bytes()
		if v.line++; v.line == 1 {
			line = bytes.TrimPrefix(line, []byte(byteOrderMark))
		}
		if line = bytes.Trim(line, " \t\r"); len(line) > 0 {
			return line
		}
	}
	return nil
}

// here gives a fault the present line, unless it has one.
func (v *verifier) here(err error) error {
	if f, is := errors.AsType[*Fault](err); is && f.Line == 0 {
		f.Line = v.line
	}
	return err
}

func (v *verifier) verify(keys []ed25519.PublicKey, since string) error {
	head, err := readHead(v.next())
	if err != nil {
		return v.here(err)
	}
	opening, err := OpenCheckpoint(head.Checkpoint, keys)
	if err != nil {
		return v.here(err)
	}
	v.records.keys = slices.Concat(keys, opening.EarlierKeys)
	v.finding = Finding{Guard: opening.Guard, Size: opening.N, Checkpoint: head.Checkpoint}
	if head.Export != 0 {
		return v.verifyExport(keys, opening, head.Hashes, since)
	}
	if since != "" {
		return fault(NotCovered, "a proof holds too little to compare with an earlier checkpoint; compare an export")
	}
	return v.here(v.verifyProof(opening, head))
}

func readHead(line []byte) (head frame, err error) {
	if err := checkEncoding(line); err != nil {
		return head, err
	}
	_ = json.Unmarshal(line, &head) // the spelling is compared below
	export := frame{Export: formatVersion, Checkpoint: head.Checkpoint, Hashes: head.Hashes}
	switch version := max(head.Export, head.Proof); {
	case line == nil:
		return head, fault(Truncated, "the file is empty; export the log again")
	case version > formatVersion:
		return head, fault(Malformed, "the file has format %d, and this release reads up to %d; use the release that wrote it", version, formatVersion)
	case export.spells(line), head.Index != nil && bytes.Equal(bytes.TrimSpace(Proof(head.Checkpoint, head.Hashes, *head.Index, head.Entry)), line):
		return head, nil
	}
	return head, fault(Malformed, "the file does not begin as `genesisguard log export` or `log prove` writes it; give their output, whole and not reformatted")
}

func (v *verifier) verifyProof(checkpoint *Checkpoint, proof frame) error {
	index := *proof.Index
	if tlog.CheckRecord(proof.Hashes, checkpoint.N, checkpoint.Hash, index, tlog.RecordHash(proof.Entry)) != nil {
		return fault(Altered, "entry %d is not in the log that the checkpoint signs; the entry or its proof was changed", index).at(index)
	}
	v.finding.Span, v.finding.Entry = Span{index, index, index + 1}, proof.Entry
	if err := v.records.add(index, v.line, proof.Entry); err != nil || v.next() == nil {
		return err
	}
	return fault(Malformed, "a proof is one line, and more follows; verify each file by itself")
}
