package audit

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"errors"

	"golang.org/x/mod/sumdb/tlog"
)

// exportReader follows an export from its header to its last checkpoint.
type exportReader struct {
	*verifier
	keys   []ed25519.PublicKey
	tree   tree
	signed int64 // the size of the latest checkpoint

	since      *Checkpoint
	sinceHolds bool
}

func (v *verifier) verifyExport(keys []ed25519.PublicKey, opening *Checkpoint, subtrees []tlog.Hash, since string) (err error) {
	r := &exportReader{verifier: v, keys: keys, tree: tree{opening.N, subtrees}, signed: opening.N}
	if opening.Export == nil || opening.Export.First != opening.N || !r.tree.is(opening.Tree) || opening.N == 0 && len(subtrees) > 0 {
		return v.here(fault(Malformed, "the first line was changed: its checkpoint does not begin an export with these hashes; export the log again"))
	}
	v.finding.Span = *opening.Export
	if since != "" {
		if r.since, err = OpenCheckpoint(since, v.records.keys); err != nil {
			f, _ := errors.AsType[*Fault](err)
			return fault(f.Reason, "the earlier checkpoint: %s", f.Detail)
		}
		r.compare()
	}
	for r.signed < v.finding.End {
		if err := r.read(v.next()); err != nil {
			return v.here(err)
		}
	}
	if v.next() != nil {
		return v.here(fault(Malformed, "the export has ended, and more follows that no checkpoint covers; verify each export by itself").at(r.signed))
	}
	return r.concludeSince()
}

func (r *exportReader) read(line []byte) error {
	index := r.tree.size
	if line == nil {
		return fault(Truncated, "the file ends before the checkpoint that closes its %d entries, so nothing from entry %d on is vouched for; export the log again",
			r.finding.End, r.signed).at(r.signed)
	}
	if bytes.HasPrefix(line, []byte(indexLabel)) {
		entry, hash, err := readEntry(line, index)
		if err != nil {
			return err
		}
		r.add(hash)
		return r.records.add(index, r.line, entry)
	}
	var f frame
	_ = json.Unmarshal(line, &f) // the spelling is compared below
	switch {
	case f.Checkpoint != "" && (frame{Checkpoint: f.Checkpoint}).spells(line):
		return r.checkpoint(f.Checkpoint)
	case len(f.Pruned) == 0 || !(frame{Pruned: f.Pruned}).spells(line):
		return fault(Altered, "entry %d or a checkpoint should stand here, and the line is neither; it was changed, cut off or reformatted", index).at(index)
	case index+int64(len(f.Pruned)) > r.finding.Kept:
		first := max(index, r.finding.Kept)
		return fault(Missing, "entry %d is given as pruned, and the guard exported it whole; it was taken out", first).at(first)
	}
	for _, hash := range f.Pruned {
		r.add(hash)
	}
	return nil
}

func (r *exportReader) add(leaf tlog.Hash) {
	r.tree.add(leaf)
	r.compare()
}

func (r *exportReader) checkpoint(text string) error {
	c, err := OpenCheckpoint(text, r.keys)
	switch size := r.tree.size; {
	case err != nil:
		return err
	case c.Export == nil || *c.Export != r.finding.Span:
		return fault(Malformed, "this checkpoint is not from this export; export the log again").at(r.signed)
	case c.N > size:
		return fault(Missing, "entry %d should stand here, and a later checkpoint does; lines were removed or moved", size).at(size)
	case !r.tree.is(c.Tree):
		return fault(Altered, "entries %d to %d are not those that the guard signed; one was added, or changed along with its hash", r.signed, size-1).at(r.signed)
	}
	r.signed, r.finding.Size, r.finding.Checkpoint = c.N, c.N, text
	return nil
}

func (r *exportReader) compare() {
	if r.since != nil && r.since.N == r.tree.size {
		r.sinceHolds = r.tree.is(r.since.Tree)
	}
}

// concludeSince comes last, so that a file that was changed is not taken for a log that was.
func (r *exportReader) concludeSince() error {
	switch span := r.finding.Span; {
	case r.since == nil || r.sinceHolds:
		return nil
	case r.since.N > span.End:
		return fault(Truncated, "the earlier checkpoint has %d entries and this export only %d; unless the export is the older of the two, the log has been cut back", r.since.N, span.End).at(span.End)
	case r.since.N < span.First:
		return fault(NotCovered, "the export begins at entry %d, after the earlier checkpoint; make one with `log export --from %d`", span.First, r.since.N)
	}
	return fault(Rewritten, "the log's first %d entries are not those of the earlier checkpoint; it has been rewritten, restored from a backup or begun anew", r.since.N)
}
