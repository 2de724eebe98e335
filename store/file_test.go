package store

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/policy/signed"
)

// fixture is a state file that a real guard wrote in format 1. Every later release must open it.
func fixture(t *testing.T) []byte {
	file, err := os.Open("testdata/format1.db.gz")
	must(t, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	must(t, err)
	content, err := io.ReadAll(unpacked)
	must(t, err)
	return content
}

func testdata(t *testing.T, name string) string {
	content, err := os.ReadFile("testdata/" + name)
	must(t, err)
	return string(content)
}

// describe reads every table of the fixture as the guard would.
func describe(tx *Tx) string {
	var text strings.Builder
	fmt.Fprintln(&text, "log", tx.Pruned(), tx.LogSize(), tx.Tree(tx.LogSize()).Hash)
	fmt.Fprintln(&text, "keys", tx.SigningKeys())
	fmt.Fprintln(&text, "latest", time.Unix(0, tx.metaNumber(clockKey)).UTC())
	fmt.Fprintln(&text, "running", tx.Running())
	for index := tx.Pruned(); index < tx.LogSize(); index++ {
		e := tx.Entry(index)
		fmt.Fprintf(&text, "entry %d %s %q", index, e.Kind, e.Action+e.Outcome+e.Reason)
		if admission := tx.Admission(e.Agent, e.RequestID); e.Kind == KindResult {
			record, err := signed.ParseRecord(e.Record)
			tx.fail(err)
			fmt.Fprintf(&text, " of %d, output %q, uses %d", admission.Entry, tx.Result(admission.Entry).Stdout, tx.Uses(record.TokenIssuer, record.TokenID))
		}
		fmt.Fprintln(&text)
	}
	for _, h := range tx.HoldsAfter(0) {
		fmt.Fprintf(&text, "hold %s %s %q %v %q %v\n", h.ID, h.State, h.Argv, h.Approvers, tx.HoldInput(h.ID), tx.HoldFor(h.Agent, h.Content) != nil)
	}
	for _, g := range tx.Grants(time.Time{}) {
		fmt.Fprintln(&text, "grant", g.ID, g.Agent, g.Rule, g.UsesLeft, g.GrantedBy)
	}
	for _, c := range tx.Confinements() {
		fmt.Fprintln(&text, "confinement", c.Agent, c.UID)
	}
	reason, revoked := tx.Revoked("token", "stolen")
	fmt.Fprintln(&text, "revoked", revoked, reason)
	return text.String()
}

func TestFormat1OpensWhole(t *testing.T) {
	s := openIn(t, dirWith(t, fixture(t)))
	if got, want := read(t, s, describe), testdata(t, "format1.txt"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	appendMany(t, s, 1, 10)
	first, err := signed.ParsePublicKey([]byte(read(t, s, (*Tx).SigningKeys)[0]))
	must(t, err)
	second, err := signed.ParsePublicKey([]byte(read(t, s, (*Tx).SigningKeys)[1]))
	must(t, err)
	if finding := verified(t, s, 0, testdata(t, "format1.checkpoint"), first, second); finding.Records < 3 {
		t.Errorf("%d records", finding.Records)
	}
}

// Damage either stops the start and is left as it is, or lies where nothing is kept.
func TestDamageIsNeverTakenForState(t *testing.T) {
	whole, choose, refused := fixture(t), rand.New(rand.NewPCG(1, 2)), 0
	const page = 4096
	for round := range 150 {
		content, at := bytes.Clone(whole), choose.IntN(len(whole))
		switch round % 5 {
		case 0:
			content = content[:at]
		case 1:
			clear(content[at/page*page:][:page])
		case 2:
			content[at/page*page+choose.IntN(80)] ^= 1 << choose.IntN(8) // where bbolt keeps its own
		default:
			content[at] ^= 1 << choose.IntN(8)
		}
		dir := dirWith(t, content)
		s, err := Open(dir, nil)
		if err == nil {
			if got := read(t, s, describe); got != testdata(t, "format1.txt") {
				t.Errorf("round %d, at %d: it opens as:\n%s", round, at, got)
			}
			must(t, s.Close())
			continue
		}
		refused++
		if after, _ := os.ReadFile(filepath.Join(dir, FileName)); !bytes.Equal(after, content) || !strings.Contains(err.Error(), "the state file "+dir) {
			t.Errorf("round %d: the file was changed, or the error is unclear: %v", round, err)
		}
	}
	if refused < 50 {
		t.Errorf("only %d were refused", refused)
	}
}

func TestASecondGuardIsRefused(t *testing.T) {
	dir := t.TempDir()
	first := openIn(t, dir)
	if _, err := Open(dir, nil); err == nil || !strings.Contains(err.Error(), "another guard") {
		t.Errorf("got %v", err)
	}
	must(t, first.Close())
	openIn(t, dir)
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(data []byte) (int, error) { return w(data) }

func TestABackupIsOfOneMomentAndFrozen(t *testing.T) {
	s := openIn(t, t.TempDir())
	appendMany(t, s, 300, 1000)
	since := checkpointOf(t, s)
	var backup bytes.Buffer
	must(t, s.Backup(writerFunc(func(data []byte) (int, error) {
		appendMany(t, s, 20, 1000) // commits go on, and free pages that the backup has yet to copy
		pruneTo(t, s, read(t, s, (*Tx).LogSize))
		return backup.Write(data)
	})))
	dir := dirWith(t, backup.Bytes())
	size, err := SealBackup(filepath.Join(dir, FileName), noon)
	must(t, err)
	restored := openIn(t, dir)
	frozen := func(tx *Tx) bool { _, frozen := tx.Frozen(); return frozen }
	if finding := verified(t, restored, 0, since); size != 301 || finding.Size != size || finding.Kept != 0 || !read(t, restored, frozen) || read(t, s, frozen) {
		t.Errorf("size %d, %+v", size, finding.Span)
	}
}
