package faults

import (
	"bytes"
	"encoding/json"
	"os"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/genesisguard/genesisguard/exec/testkit"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/store"
	"github.com/genesisguard/genesisguard/store/audit"
)

// history is what a log says has happened.
type history struct {
	entries          int
	admitted         map[string]int // by request id
	results          map[string]string
	started, exited  map[string]int // by mark
	outcomes         map[string]int
	left             map[string]int // uses of each approval and grant
	tokens           map[string]int
	actions          map[string]bool
	approved, grants int // commands that ran by either
}

// history reads the verified log, and fails the test on anything that was spent twice or ran unrecorded.
func (s site) history(since string) *history {
	s.T.Helper()
	h := &history{
		admitted: map[string]int{}, results: map[string]string{}, started: map[string]int{}, exited: map[string]int{}, outcomes: map[string]int{},
		left: map[string]int{}, tokens: map[string]int{}, actions: map[string]bool{},
	}
	for text := range bytes.Lines(s.export(since)) {
		var line struct{ Entry *store.Entry }
		if must(s.T, json.Unmarshal(text, &line)); line.Entry != nil {
			h.entries++
			s.replay(h, line.Entry)
		}
	}
	marks, err := os.ReadDir(s.Path("workspace/marks"))
	must(s.T, err)
	for _, mark := range marks {
		if runs := s.runs(mark.Name()); runs > h.started[mark.Name()] {
			s.T.Errorf("%s ran %d times, and the log admits %d", mark.Name(), runs, h.started[mark.Name()])
		}
	}
	for mark, exits := range h.exited {
		if runs := s.runs(mark); runs < exits {
			s.T.Errorf("%s ran %d times, and the log has %d exits", mark, runs, exits)
		}
	}
	return h
}

func (s site) replay(h *history, e *store.Entry) {
	switch e.Action {
	case "approve":
		h.left[e.HoldID]++
		h.actions[e.HoldID] = true
	case "grant":
		h.left[e.GrantID] = int(e.Grant.UsesLeft)
	case "granted":
		h.actions[e.HoldID+e.GrantID] = true
	}
	if e.Record == nil {
		return
	}
	r, err := signed.ParseRecord(e.Record)
	must(s.T, err)
	mark := r.Argv[len(r.Argv)-1]
	if e.Kind == store.KindResult {
		if h.admitted[r.RequestID] != 1 || h.results[r.RequestID] != "" {
			s.T.Errorf("%s has a result too many", r.RequestID)
		}
		h.results[r.RequestID] = digestOf(r)
		if h.outcomes[r.Outcome]++; r.Outcome == signed.OutcomeExited && len(r.Argv) > 1 {
			h.exited[mark]++
		}
		return
	}
	h.started[mark]++
	if h.admitted[r.RequestID]++; h.admitted[r.RequestID] > 1 {
		s.T.Errorf("%s was admitted twice", r.RequestID)
	}
	if h.tokens[r.TokenID]++; r.Agent == "other" && h.tokens[r.TokenID] > tokenUses {
		s.T.Errorf("token %s was overspent", r.TokenID)
	}
	if r.Consequence != "reversible" {
		if h.left[r.HoldID+r.GrantID]--; h.left[r.HoldID+r.GrantID] < 0 {
			s.T.Errorf("%s ran with no approval or grant use left", r.RequestID)
		}
		h.approved, h.grants = h.approved+min(len(r.HoldID), 1), h.grants+min(len(r.GrantID), 1)
	}
}

// audit stops the crowd, and holds a running guard to all that it has acknowledged.
func (c *crowd) audit() *history {
	c.T.Helper()
	testkit.Eventually(c.T, "budgets, approvals and grants have all been in play", func() bool {
		return c.seen("token_budget_exhausted") > 0 && c.runs("held0")+c.runs("held1") > 0 && c.runs("granted0")+c.runs("granted1") > 0
	})
	c.stop()
	h := c.history(c.checkpoints[0])
	if len(h.results) != len(h.admitted) {
		c.T.Errorf("%d admissions have %d results", len(h.admitted), len(h.results))
	}
	for id, digest := range c.records {
		if h.results[id] != digest {
			c.T.Errorf("the log lacks the acknowledged result of %s", id)
		}
	}
	for _, action := range c.actions {
		if !h.actions[action] {
			c.T.Errorf("the log lacks the acknowledged approval or grant %s", action)
		}
	}
	c.checkCheckpoints()
	c.T.Logf("%d entries; %d commands admitted, %d by an approval and %d by a grant; %d acknowledged; outcomes %v; answers %v; %d checkpoints",
		h.entries, len(h.admitted), h.approved, h.grants, len(c.records), h.outcomes, c.reasons, len(c.checkpoints))
	return h
}

// checkCheckpoints shows that no fault has undone anything that the guard had signed.
func (c *crowd) checkCheckpoints() {
	verifier := pb.NewVerifyServiceClient(c.Conn(""))
	reply, err := verifier.GetCheckpoint(c.T.Context(), &pb.GetCheckpointRequest{})
	must(c.T, err)
	last, err := audit.OpenCheckpoint(reply.GetCheckpoint(), guardKeys)
	must(c.T, err)
	for _, text := range c.checkpoints {
		earlier, err := audit.OpenCheckpoint(text, guardKeys)
		must(c.T, err)
		reply, err := verifier.ProveConsistency(c.T.Context(), &pb.ProveConsistencyRequest{EarlierSize: earlier.N, LogSize: last.N})
		must(c.T, err)
		var proof tlog.TreeProof
		for _, hash := range reply.GetHashes() {
			proof = append(proof, tlog.Hash(hash))
		}
		must(c.T, tlog.CheckTree(proof, last.N, last.Hash, earlier.N, earlier.Hash))
	}
}
