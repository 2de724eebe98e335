package audit_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/store/audit"
)

func key(seed byte) ed25519.PrivateKey { return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, 32)) }
func public(seed byte) []ed25519.PublicKey {
	return []ed25519.PublicKey{key(seed).Public().(ed25519.PublicKey)}
}

const oldKey, newKey, otherKey = 1, 2, 3

// log is a guard's log in memory. Its odd entries are results, signed with the old key below 6.
type log struct {
	entries [][]byte
	hashes  []tlog.Hash
}

func newLog(size int, replace map[int]string) *log {
	l := &log{}
	for n := range size {
		entry := fmt.Sprintf(`{"detail":"<%d>","kind":"refusal"}`, n)
		if n%2 == 1 {
			entry = result(n, map[bool]byte{true: oldKey, false: newKey}[n < 6])
		}
		if other, given := replace[n]; given {
			entry = other
		}
		hashes, _ := tlog.StoredHashes(int64(n), []byte(entry), l)
		l.entries, l.hashes = append(l.entries, []byte(entry)), append(l.hashes, hashes...)
	}
	return l
}

func result(n int, signer byte) string {
	record := signed.Record{Version: signed.RecordVersion, RequestID: fmt.Sprint("request-", n), Outcome: signed.OutcomeTimedOut}
	record.Sign(key(signer), "guard")
	return fmt.Sprintf(`{"kind":"result","record":%s}`, record.JSON())
}

func (l *log) ReadHashes(indexes []int64) (hashes []tlog.Hash, _ error) {
	for _, index := range indexes {
		hashes = append(hashes, l.hashes[index])
	}
	return hashes, nil
}

func (l *log) checkpoint(size int64, span *audit.Span, signer byte) string {
	root, _ := tlog.TreeHash(size, l)
	text, _ := (&audit.Checkpoint{Guard: "guard 1+é", Tree: tlog.Tree{N: size, Hash: root}, EarlierKeys: public(oldKey), Export: span}).Sign(key(signer))
	return text
}

// export has a checkpoint after every fourth entry. Its first index is 0 or a power of two.
func (l *log) export(first, kept int64) []string {
	span, subtrees := &audit.Span{First: first, Kept: kept, End: int64(len(l.entries))}, []tlog.Hash{}
	if root, _ := tlog.TreeHash(first, l); first > 0 {
		subtrees = append(subtrees, root)
	}
	file := audit.AppendHeader(nil, l.checkpoint(first, span, newKey), subtrees)
	for n := first; n < span.End; n++ {
		if hash := tlog.RecordHash(l.entries[n]); n < kept {
			file = audit.AppendPruned(file, []tlog.Hash{hash})
		} else {
			file = audit.AppendEntry(file, n, hash, l.entries[n])
		}
		if n%4 == 3 || n == span.End-1 {
			file = audit.AppendCheckpoint(file, l.checkpoint(n+1, span, newKey))
		}
	}
	return slices.Collect(strings.Lines(string(file)))
}

// verdict is "valid", or the reason and the entry that is named.
func verdict(file []string, since string) string {
	_, err := audit.Verify(strings.NewReader(strings.Join(file, "")), public(newKey), since)
	switch fault, _ := errors.AsType[*audit.Fault](err); {
	case err == nil:
		return "valid"
	case fault.Entry != nil:
		return fmt.Sprint(fault.Reason, " ", *fault.Entry)
	default:
		return fault.Reason
	}
}

func TestTheFirstBadEntryIsNamed(t *testing.T) {
	l := newLog(10, nil)
	good := l.export(0, 0) // lines 1-4, 6-9 and 11-12 are entries
	with := func(at, replaced int, lines ...string) []string {
		return slices.Replace(slices.Clone(good), at, at+replaced, lines...)
	}
	rehashed := func(n int64, entry string) string {
		return string(audit.AppendEntry(nil, n, tlog.RecordHash([]byte(entry)), []byte(entry)))
	}
	for name, c := range map[string]struct {
		file []string
		want string
	}{
		"as exported":           {good, "valid"},
		"after pruning":         {l.export(0, 5), "valid"},
		"from an index":         {l.export(4, 6), "valid"},
		"of nothing":            {newLog(8, nil).export(8, 8), "valid"},
		"changed":               {with(8, 1, strings.Replace(good[8], "<6>", "<7>", 1)), "entry_altered 6"},
		"changed with its hash": {with(8, 1, rehashed(6, `{"kind":"admin"}`)), "entry_altered 4"},
		"a record forged":       {with(7, 2, rehashed(5, result(5, otherKey)), "junk\n"), "invalid_record 5"},
		"logged forged":         {newLog(10, map[int]string{7: result(7, otherKey)}).export(0, 0), "invalid_record 7"},
		"removed":               {with(7, 1), "entry_missing 5"},
		"the last removed":      {with(12, 1), "entry_missing 9"},
		"repeated":              {with(7, 0, good[6]), "entry_missing 5"},
		"swapped":               {with(2, 2, good[3], good[2]), "entry_missing 1"},
		"passed off as pruned":  {with(1, 1, l.export(0, 5)[1]), "entry_missing 0"},
		"cut at a checkpoint":   {good[:11], "log_truncated 8"},
		"cut before the last":   {good[:13], "log_truncated 8"},
		"ended by another's":    {append(good[:10:10], newLog(8, nil).export(0, 0)[10]), "malformed_log 4"},
		"its head cut off":      {with(0, 6, l.export(4, 4)[0]), "malformed_log 4"},
		"added to":              {append(good[:14:14], rehashed(10, `{"kind":"admin"}`)), "malformed_log 10"},
		"an entry smuggled in":  {with(5, 1, strings.Replace(good[5], "{", `{"entry":{"kind":"admin"},`, 1)), "entry_altered 4"},
		"without its header":    {good[1:], "malformed_log"},
		"of a newer format":     {with(0, 1, `{"log_export":2}`+"\n"), "malformed_log"},
		"empty":                 {nil, "log_truncated"},
	} {
		if got := verdict(c.file, ""); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestNoByteCanChange(t *testing.T) {
	l := newLog(5, map[int]string{1: `{"kind":"admin"}`})
	path, _ := tlog.ProveRecord(5, 2, l)
	for _, file := range []string{strings.Join(l.export(1, 4), ""), string(audit.Proof(l.checkpoint(5, nil, newKey), path, 2, l.entries[2]))} {
		if got := verdict([]string{file}, ""); got != "valid" {
			t.Fatal(got)
		}
		for at := range len(file) - 1 {
			changed := []byte(file)
			changed[at] ^= 0x40
			if verdict([]string{string(changed)}, "") == "valid" || verdict([]string{file[:at]}, "") == "valid" {
				t.Fatalf("it verifies with byte %d changed, or cut there: %s", at, changed)
			}
		}
	}
}

func TestSinceShowsRewritingAndTruncation(t *testing.T) {
	l := newLog(10, nil)
	since, rewritten := l.checkpoint(6, nil, oldKey), newLog(10, map[int]string{2: `{"kind":"admin"}`})
	for want, files := range map[string][][]string{
		"valid":                  {l.export(0, 0), l.export(0, 9), l.export(4, 4), newLog(6, nil).export(0, 0)},
		"log_rewritten":          {rewritten.export(0, 0), rewritten.export(0, 9), rewritten.export(4, 4)},
		"log_truncated 5":        {newLog(5, nil).export(0, 0)},
		"checkpoint_not_covered": {l.export(8, 8)},
	} {
		for i, file := range files {
			if alone, got := verdict(file, ""), verdict(file, since); alone != "valid" || got != want {
				t.Errorf("%s %d: %s alone, and %s against the checkpoint", want, i, alone, got)
			}
		}
	}
	if got := verdict(l.export(0, 0), l.checkpoint(6, nil, otherKey)); got != "invalid_signature" {
		t.Errorf("a stranger's checkpoint: %s", got)
	}
	if _, err := audit.Verify(strings.NewReader(strings.Join(l.export(0, 0), "")), public(oldKey), ""); err == nil {
		t.Error("a key that has been replaced vouches for its successor")
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	l := newLog(10, nil)
	export, checkpoint := strings.Join(l.export(0, 2), ""), l.checkpoint(6, nil, newKey)
	asJSON, _ := json.Marshal(map[string]any{"checkpoint": checkpoint, "log_size": 6})
	for name, save := range map[string]func(string) string{
		"CRLF":        func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":         func(s string) string { return "\ufeff" + s },
		"blank lines": func(s string) string { return s + "\n \n\r\n" },
		"spaces":      func(s string) string { return strings.ReplaceAll(s, "\n", " \n") },
		"no line end": strings.TrimSpace,
	} {
		for _, earlier := range []string{checkpoint, string(asJSON), export} {
			since, err := audit.SavedCheckpoint([]byte(save(earlier)))
			if got := verdict([]string{save(export)}, since); got != "valid" || since == "" {
				t.Errorf("%s: %s, %v", name, got, err)
			}
		}
	}
	if _, err := audit.Verify(strings.NewReader("\xff\xfe{\x00"), public(newKey), ""); err == nil || !strings.Contains(err.Error(), "UTF-16") {
		t.Errorf("UTF-16: %v", err)
	}
}

func TestACheckpointIsAPlainSignedNote(t *testing.T) {
	text, err := note.NewEd25519VerifierKey("genesisguard/guard%201%2B%C3%A9", public(newKey)[0])
	verifier, other := note.NewVerifier(text)
	if err := errors.Join(err, other); err != nil {
		t.Fatal(err)
	}
	checkpoint := newLog(3, nil).checkpoint(3, nil, newKey)
	if _, err := note.Open([]byte(checkpoint), note.VerifierList(verifier)); err != nil {
		t.Error(err)
	}
	if c, err := audit.OpenCheckpoint(checkpoint, slices.Concat(public(newKey), public(newKey))); err != nil || c.Guard != "guard 1+é" {
		t.Error(c, err)
	}
}

func TestAnExportOfFormat1Verifies(t *testing.T) {
	file, err := os.ReadFile("testdata/format1.jsonl")
	key, other := signed.ReadPublicKey("testdata/format1.pub")
	if err := errors.Join(err, other); err != nil {
		t.Fatal(err)
	}
	if finding, err := audit.Verify(bytes.NewReader(file), []ed25519.PublicKey{key}, ""); err != nil || finding.Records < 3 || finding.Kept == 0 {
		t.Error(finding, err)
	}
}

func FuzzVerify(f *testing.F) {
	l := newLog(5, nil)
	path, _ := tlog.ProveRecord(5, 1, l)
	f.Add(strings.Join(l.export(1, 2), ""), l.checkpoint(3, nil, oldKey))
	f.Add(string(audit.Proof(l.checkpoint(5, nil, newKey), path, 1, l.entries[1])), "")
	f.Fuzz(func(t *testing.T, file, earlier string) {
		since, _ := audit.SavedCheckpoint([]byte(earlier))
		if verdict([]string{file}, since) != "valid" {
			return
		}
		for line := range strings.Lines(strings.TrimPrefix(file, "\ufeff")) {
			var read struct {
				Index int
				Entry json.RawMessage
			}
			if json.Unmarshal([]byte(line), &read) == nil && read.Entry != nil && !bytes.Equal(read.Entry, l.entries[read.Index]) {
				t.Errorf("it verifies with an entry that was never logged: %s", line)
			}
		}
	})
}
