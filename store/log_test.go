package store

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/tlog"
	"pgregory.net/rapid"
)

func TestEveryProofHoldsAfterAnyPruning(t *testing.T) {
	s := openIn(t, t.TempDir())
	var leaves []tlog.Hash
	var trees []tlog.Tree
	var checkpoints []string
	for size := int64(1); size <= 40; size++ {
		if size%9 == 0 {
			pruneTo(t, s, size-3) // which logs itself
		} else {
			appendMany(t, s, 1, 10)
		}
		page, err := s.Search(Filter{}, size-1, false, 1)
		must(t, err)
		leaves, checkpoints = append(leaves, tlog.RecordHash(page.Found[0].JSON)), append(checkpoints, checkpointOf(t, s))
		trees = append(trees, read(t, s, func(tx *Tx) tlog.Tree { return tx.Tree(size) }))
	}
	must(t, s.View(func(tx *Tx) {
		for _, tree := range trees {
			for n := range tree.N {
				path, err := tlog.ProveRecord(tree.N, n, tx)
				proof, other := tlog.ProveTree(tree.N, n+1, tx)
				if err := errors.Join(err, other, tlog.CheckRecord(path, tree.N, tree.Hash, n, leaves[n]), tlog.CheckTree(proof, tree.N, tree.Hash, n+1, trees[n].Hash)); err != nil {
					t.Errorf("entry %d of %d: %v", n, tree.N, err)
				}
			}
		}
	}))
	for n, since := range checkpoints {
		verified(t, s, 0, since)
		verified(t, s, int64(n+1), since)
	}
}

func TestPruningStopsWhereItMust(t *testing.T) {
	s := openIn(t, t.TempDir())
	appendMany(t, s, 1200, 10)
	must(t, s.Update(func(tx *Tx) { tx.Admit(&Entry{Kind: KindAdmission, Time: noon, Agent: "a", RequestID: "r"}, "command") }))
	appendMany(t, s, 10, 10)
	byTime, err := s.PruneLog(1211, noon.Add(100*time.Second), "admin", time.Now)
	must(t, err)
	got := []Pruning{byTime, pruneTo(t, s, 150), pruneTo(t, s, 150), pruneTo(t, s, 1211)}
	must(t, s.Update(func(tx *Tx) { tx.Finish(1200, &Entry{Kind: KindResult}, Result{}) }))
	got = append(got, pruneTo(t, s, 1211))
	if want := []Pruning{{100, 100, false}, {50, 150, false}, {0, 150, false}, {1050, 1200, true}, {11, 1211, false}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	must(t, s.View(func(tx *Tx) {
		if tx.Entry(1210) != nil || tx.Entry(1211).Action != "prune" || tx.Admission("a", "r") == nil {
			t.Error("an entry is left, the prune is not logged, or a request id is free again")
		}
	}))
}

func TestPrunedSpaceIsUsedAgain(t *testing.T) {
	dir := t.TempDir()
	s := openIn(t, dir)
	size := func(tx *Tx) int64 { return tx.bolt.Size() }
	appendMany(t, s, 400, 50_000)
	full := read(t, s, size)
	pruneTo(t, s, 400)
	appendMany(t, s, 1, 10)
	if !read(t, s, func(*Tx) bool { return s.db.NoFreelistSync }) {
		t.Fatal("each commit still writes the long list of free pages")
	}
	var crashed bytes.Buffer
	must(t, s.Backup(&crashed))
	must(t, s.Close())
	for _, dir := range []string{dir, dirWith(t, crashed.Bytes())} { // with that list, and without
		s = openIn(t, dir)
		if appendMany(t, s, 350, 50_000); read(t, s, size) > full*11/10 {
			t.Errorf("%s grew from %d to %d bytes", filepath.Base(dir), full, read(t, s, size))
		}
	}
}

func TestAnExportHoldsNobodyUp(t *testing.T) {
	s := openIn(t, t.TempDir())
	appendMany(t, s, 3*partEntries, 10)
	span, parts := spanOf(t, s, 0), 0
	err := s.Export(span, signerOf(&span), func([]byte) error {
		if appendMany(t, s, 1, 10); s.db.Stats().OpenTxN != 0 {
			t.Error("a transaction is open while the reader takes its time")
		}
		if parts++; parts == 2 {
			pruneTo(t, s, span.End)
		}
		return nil
	})
	if !errors.Is(err, ErrPrunedMeanwhile) {
		t.Errorf("an export that a prune overtook: %v", err)
	}
}

func TestSearchAgreesWithAPlainFilter(t *testing.T) {
	s := openIn(t, t.TempDir())
	words := []string{"", "a", "ab", "é\"<\n", `","time":"`}
	var all []Entry
	must(t, s.Update(func(tx *Tx) {
		for n := range 300 {
			word := func(salt int) string { return words[(n/salt+n*salt)%len(words)] }
			all = append(all, Entry{
				Kind: Kinds()[n%7], Time: noon.Add(time.Duration(n*37%100) * time.Second), Agent: word(1), Rule: word(2), Outcome: word(3), Reason: word(7),
				RequestID: word(11), HoldID: word(13), Target: word(17), Detail: word(19), Rules: map[string]string{"time": "x"},
			})
			tx.Append(&all[n])
		}
	}))
	rapid.Check(t, func(t *rapid.T) {
		word, second := rapid.SampledFrom(append(words, "", "", "", "")), rapid.IntRange(0, 100)
		f := Filter{
			Agent: word.Draw(t, "agent"), Rule: word.Draw(t, "rule"), Outcome: word.Draw(t, "outcome"), ID: word.Draw(t, "id"), First: int64(second.Draw(t, "first")),
			Kind:  rapid.SampledFrom([]Kind{"", "", KindResult}).Draw(t, "kind"),
			Since: noon.Add(time.Duration(second.Draw(t, "since")) * time.Second), Until: noon.Add(time.Duration(100-second.Draw(t, "until")) * time.Second),
		}
		var want, got []int64
		for n, e := range all {
			if (f.Kind == "" || f.Kind == e.Kind) && (f.Agent == "" || f.Agent == e.Agent) && (f.Rule == "" || f.Rule == e.Rule) &&
				(f.Outcome == "" || f.Outcome == e.Outcome || f.Outcome == e.Reason) && (f.ID == "" || f.ID == e.RequestID || f.ID == e.HoldID) &&
				!e.Time.Before(f.Since) && !e.Time.After(f.Until) && int64(n) >= f.First {
				want = append(want, int64(n))
			}
		}
		page, backwards, limit := Page{More: true}, rapid.Bool().Draw(t, "backwards"), rapid.IntRange(1, 30).Draw(t, "limit")
		if backwards {
			page.Next = math.MaxInt64
			slices.Reverse(want)
		}
		for err := error(nil); page.More; {
			if page, err = s.Search(f, page.Next, backwards, limit); err != nil || len(page.Found) > limit {
				t.Fatal(err, len(page.Found))
			}
			for _, found := range page.Found {
				got = append(got, found.Index)
			}
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
