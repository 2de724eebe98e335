package store

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"github.com/genesisguard/genesisguard/policy/signed"
)

// A read of the log stops after this much, so that no transaction is long and no reply large.
const (
	maxSearchedBytes = 8 << 20
	maxFoundBytes    = 1 << 20
)

// Filter selects the entries that meet every field that is set.
type Filter struct {
	Kind         Kind
	Agent, Rule  string
	Outcome      string // or a reason
	ID           string // of a request, hold or grant
	Since, Until time.Time
	First        int64 // the lowest index
}

// Found is an entry as it was hashed.
type Found struct {
	Index int64
	JSON  []byte
}

// Page is the result of one search.
type Page struct {
	Found        []Found
	Next         int64 // where to go on
	More         bool  // from there
	Size, Pruned int64 // of the log
}

// Search looks through a bounded part of the log for at most limit entries, from the index start on, or from
// there backwards.
func (s *Store) Search(filter Filter, start int64, backwards bool, limit int) (page Page, err error) {
	matches := filter.compile()
	err = s.View(func(tx *Tx) {
		page = Page{Size: tx.LogSize(), Pruned: tx.Pruned()}
		lowest, step := max(filter.First, page.Pruned), int64(1)
		if page.Next = max(start, lowest); backwards {
			page.Next, step = min(start, page.Size-1), -1
		}
		ahead := readAhead{}
		for searched, found := 0, 0; lowest <= page.Next && page.Next < page.Size; page.Next += step {
			if page.More = len(page.Found) == limit || searched > maxSearchedBytes || found > maxFoundBytes; page.More {
				return
			}
			hashes, text := tx.row(page.Next)
			ahead.around(hashes)
			if searched += len(text); matches(tx, text) {
				page.Found, found = append(page.Found, Found{page.Next, bytes.Clone(text)}), found+len(text)
			}
		}
	})
	return page, err
}

// compile returns a test that decodes only the entries whose text holds every value sought.
func (f Filter) compile() func(tx *Tx, text []byte) bool {
	var sought [][]byte
	for _, value := range []string{f.ID, f.Outcome, f.Rule, f.Agent, string(f.Kind)} {
		if value != "" {
			text, _ := json.Marshal(value) // no string fails, here or below
			text, _ = signed.Canonical(text)
			sought = append(sought, text)
		}
	}
	among := func(value string, has ...string) bool { return value == "" || slices.Contains(has, value) }
	return func(tx *Tx, text []byte) bool {
		if at := timeOf(tx, text); at.Before(f.Since) || !f.Until.IsZero() && at.After(f.Until) ||
			slices.ContainsFunc(sought, func(value []byte) bool { return !bytes.Contains(text, value) }) {
			return false
		}
		if len(sought) == 0 {
			return true
		}
		e := decode[Entry](tx, text)
		return among(string(f.Kind), string(e.Kind)) && among(f.Agent, e.Agent) && among(f.Rule, e.Rule) &&
			among(f.Outcome, e.Outcome, e.Reason) && among(f.ID, e.RequestID, e.HoldID, e.GrantID)
	}
}

// timeOf spares decoding an entry. Of its members, which are sorted, the time is the last.
func timeOf(tx *Tx, text []byte) (at time.Time) {
	const label = `"time":`
	tx.fail(at.UnmarshalJSON(text[bytes.LastIndex(text, []byte(label))+len(label) : len(text)-1]))
	return at
}
