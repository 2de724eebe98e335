package store

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/genesisguard/genesisguard/store/audit"
)

var (
	noon    = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	testKey = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{7}, ed25519.SeedSize))
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openIn(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := Open(dir, nil)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// dirWith returns a state directory whose file has this content.
func dirWith(t testing.TB, content []byte) string {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, FileName), content, 0o600))
	return dir
}

func read[T any](t testing.TB, s *Store, get func(*Tx) T) (value T) {
	t.Helper()
	must(t, s.View(func(tx *Tx) { value = get(tx) }))
	return value
}

// appendMany adds entries of about that size, a second apart.
func appendMany(t testing.TB, s *Store, count, size int) {
	t.Helper()
	must(t, s.Update(func(tx *Tx) {
		for range count {
			n := tx.LogSize()
			tx.Append(&Entry{Kind: KindRefusal, Time: noon.Add(time.Duration(n) * time.Second), RequestID: fmt.Sprint(n), Detail: strings.Repeat("x", size)})
		}
	}))
}

func signerOf(span *audit.Span) func(tlog.Tree) (string, error) {
	return func(tree tlog.Tree) (string, error) {
		return (&audit.Checkpoint{Guard: "guard-1", Tree: tree, Export: span}).Sign(testKey)
	}
}

func checkpointOf(t testing.TB, s *Store) string {
	text, err := signerOf(nil)(read(t, s, func(tx *Tx) tlog.Tree { return tx.Tree(tx.LogSize()) }))
	must(t, err)
	return text
}

func spanOf(t testing.TB, s *Store, first int64) audit.Span {
	return audit.Span{First: first, Kept: max(first, read(t, s, (*Tx).Pruned)), End: read(t, s, (*Tx).LogSize)}
}

// verified exports the log from an index on, and checks it against an earlier checkpoint, or "".
func verified(t testing.TB, s *Store, first int64, since string, otherKeys ...ed25519.PublicKey) *audit.Finding {
	t.Helper()
	var file bytes.Buffer
	span := spanOf(t, s, first)
	must(t, s.Export(span, signerOf(&span), func(lines []byte) error {
		_, err := file.Write(lines)
		return err
	}))
	finding, err := audit.Verify(&file, append(otherKeys, testKey.Public().(ed25519.PublicKey)), since)
	must(t, err)
	return finding
}

func pruneTo(t testing.TB, s *Store, end int64) Pruning {
	t.Helper()
	done, err := s.PruneLog(end, time.Time{}, "admin", func() time.Time { return noon })
	must(t, err)
	return done
}
