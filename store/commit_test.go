package store

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/store/audit"
)

func uses(tx *Tx) int64 { return tx.Uses("issuer", "token") }
func spend(tx *Tx)      { tx.SpendUse("issuer", "token", noon) }

func TestRacingWritersSpendABudgetOnce(t *testing.T) {
	dir := t.TempDir()
	s := openIn(t, dir)
	var writers sync.WaitGroup
	for range 200 {
		writers.Go(func() {
			if err := s.Update(func(tx *Tx) {
				if uses(tx) < 10 {
					spend(tx)
					tx.Append(&Entry{Kind: KindAdmission, Time: noon})
				}
			}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	must(t, s.Close())
	if err := s.Update(spend); !errors.Is(err, ErrClosed) {
		t.Errorf("a write after Close: %v", err)
	}
	if s = openIn(t, dir); read(t, s, uses) != 10 || read(t, s, (*Tx).LogSize) != 10 {
		t.Errorf("%d uses and %d entries", read(t, s, uses), read(t, s, (*Tx).LogSize))
	}
}

// queueTogether returns the errors of writes that have all waited for the same commit.
func queueTogether(s *Store, writes ...func(*Tx)) (errs []error) {
	busy, proceed := make(chan struct{}), make(chan struct{})
	s.Queue(func(*Tx) {
		close(busy)
		<-proceed
	})
	<-busy
	var answers []<-chan error
	for _, write := range writes {
		answers = append(answers, s.Queue(write))
	}
	close(proceed)
	for _, answer := range answers {
		errs = append(errs, <-answer)
	}
	return errs
}

func TestWritesShareACommitAndFailTogether(t *testing.T) {
	commits := 0
	s, err := Open(t.TempDir(), func(time.Duration) { commits++ })
	must(t, err)
	defer s.Close()
	changed := s.Changed()
	must(t, errors.Join(queueTogether(s, spend, spend, spend)...))
	if <-changed; commits != 1 {
		t.Errorf("three writes and one that wrote nothing took %d commits", commits)
	}
	for _, err := range queueTogether(s, spend, func(*Tx) { panic("a bad page") }) {
		if err == nil {
			t.Error("a write in a failed transaction succeeded")
		}
	}
	if must(t, s.Update(spend)); read(t, s, uses) != 4 {
		t.Errorf("%d uses", read(t, s, uses))
	}
}

func TestNothingIsWrittenThatCannotBeReadBack(t *testing.T) {
	dir := t.TempDir()
	s := openIn(t, dir)
	entry := func(detail string) func(*Tx) {
		return func(tx *Tx) { tx.Append(&Entry{Kind: KindHold, Time: noon, Detail: detail}) }
	}
	if s.Update(entry(strings.Repeat("x", audit.MaxEntryBytes))) == nil {
		t.Error("an entry above the limit was written")
	}
	must(t, s.Update(entry(strings.Repeat("\x01", 2<<20)))) // the longest command, with every byte escaped
	must(t, s.Close())
	if finding := verified(t, openIn(t, dir), 0, ""); finding.Size != 1 {
		t.Errorf("%+v", finding.Span)
	}
}

func TestExpiredRowsGoAndOthersStay(t *testing.T) {
	s, day := openIn(t, t.TempDir()), 24*time.Hour
	must(t, s.Update(func(tx *Tx) {
		for _, id := range []string{"old", "young"} {
			at := map[string]time.Time{"old": noon.Add(-2 * day), "young": noon.Add(-day / 2)}[id]
			tx.Finish(tx.Admit(&Entry{Kind: KindAdmission, Agent: "a", RequestID: id}, "command"), &Entry{Kind: KindResult}, Result{FinishedAt: at})
			tx.SpendUse("issuer", id, at)
			tx.SaveHold(&Hold{ID: id, Content: id, State: HoldDenied, ExpiresAt: at})
			tx.SaveGrant(&Grant{ID: id, UsesLeft: 1, ExpiresAt: at.Add(day)})
		}
		tx.Admit(&Entry{Kind: KindAdmission, Agent: "a", RequestID: "running"}, "command")
		tx.Revoke("agent", "a", "for good")
	}))
	must(t, s.PruneExpired(noon, day))
	must(t, s.View(func(tx *Tx) {
		for id, want := range map[string]bool{"old": false, "young": true} {
			if kept := [...]bool{tx.Admission("a", id) != nil, tx.Uses("issuer", id) == 1, tx.Hold(id) != nil, tx.HoldFor("", id) != nil}; kept != [...]bool{want, want, want, want} {
				t.Errorf("%s: kept %v", id, kept)
			}
		}
		if _, revoked := tx.Revoked("agent", "a"); !revoked || tx.Admission("a", "running") == nil || len(tx.Grants(time.Time{})) != 1 || tx.LogSize() != 5 {
			t.Error("the wrong rows are left")
		}
	}))
}

func TestACommandHasOneResult(t *testing.T) {
	s := openIn(t, t.TempDir())
	must(t, s.Update(func(tx *Tx) {
		admission := tx.Admit(&Entry{Kind: KindAdmission, Agent: "ab", RequestID: "c"}, "command")
		tx.Finish(admission, &Entry{Kind: KindResult}, Result{Stdout: []byte("first")})
		tx.Finish(admission, &Entry{Kind: KindResult}, Result{Stdout: []byte("second")})
		if string(tx.Result(admission).Stdout) != "first" || tx.LogSize() != 2 || len(tx.Running()) != 0 || tx.Admission("a", "bc") != nil {
			t.Error("a second result counted, or two agents share an id")
		}
	}))
}
