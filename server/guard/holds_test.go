package guard_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/rule"
	"github.com/genesisguard/genesisguard/server/guard"
	"github.com/genesisguard/genesisguard/server/guardtest"
	"github.com/genesisguard/genesisguard/store"
)

func TestRetriesJoinOneHoldAcrossARestartAndRacersGetOneRun(t *testing.T) {
	b := open(t, rules)
	id := b.hold("ask")
	b.restart()
	b.token, b.decision = guardtest.Authority("coder", nil)
	if again, other := b.hold("ask"), b.hold("ask more"); again != id || other == id {
		t.Fatalf("holds %s, %s and %s", id, again, other)
	}
	b.approve("admin", id)
	b.restart()
	b.expectRuns(0)
	if reasons := b.race(50, func() *policy.Request { return b.request("ask") }); reasons[""] != 1 || reasons[policy.ApprovalRequired] != 49 {
		t.Error(reasons)
	}
	b.expectRuns(1)
}

func TestSeveralApprovalsMustBeOfDistinctAdmins(t *testing.T) {
	b := open(t, rules)
	id := b.hold("grave")
	b.approve("admin", id)
	if _, err := b.Approve("admin", id); err == nil {
		t.Error("one admin approved twice")
	}
	b.hold("grave")
	b.approve("second", id)
	if record := b.expect(b.request("grave"), "").Record; strings.Join(record.Approvers, " ") != "admin second" || record.HoldID != id {
		t.Errorf("%s", record.JSON())
	}
}

func TestAnApprovalCoversOnlyWhatWasApproved(t *testing.T) {
	for name, change := range map[string]func(*bench, *policy.Request){
		"nothing":     func(*bench, *policy.Request) {},
		"script":      func(b *bench, _ *policy.Request) { b.Write("workspace/a/job", "rewritten", 0o644) },
		"executable":  func(b *bench, _ *policy.Request) { b.Write("tool", tool+"\n", 0o755) },
		"input":       func(_ *bench, r *policy.Request) { r.Stdin = []byte("other") },
		"consequence": func(_ *bench, r *policy.Request) { r.Consequence = rule.Irreversible },
		"rule":        func(b *bench, _ *policy.Request) { b.reload(rules + "env: {NEW: value}") },
		"directory": func(b *bench, _ *policy.Request) {
			guardtest.Must(b.T, os.Remove(b.Path("workspace/link")))
			guardtest.Must(b.T, os.Symlink("b", b.Path("workspace/link")))
		},
		"agent": func(_ *bench, r *policy.Request) {
			r.Token, r.Decision = guardtest.Authority("other", nil)
			r.Agent = "other"
		},
		"approver": func(b *bench, _ *policy.Request) {
			b.reload(rules + "admins: {x: {bearer_sha256: '" + guardtest.BearerSHA256("x") + "'}, y: {bearer_sha256: '" + guardtest.BearerSHA256("y") + "'}}")
		},
		"time": func(b *bench, r *policy.Request) { b.advance(61 * time.Minute); r.RequestedAt = b.now() },
	} {
		t.Run(name, func(t *testing.T) {
			b := open(t, rules)
			b.Write("workspace/a/job", "same", 0o644)
			b.Write("workspace/b/job", "same", 0o644)
			guardtest.Must(t, os.Symlink("a", b.Path("workspace/link")))
			request := func() *policy.Request {
				r := b.request("script job")
				r.Directory, r.Stdin = b.Path("workspace/link"), []byte("input")
				return r
			}
			b.approve("admin", b.expect(request(), policy.ApprovalRequired).HoldID)
			r, want := request(), policy.ApprovalRequired
			if change(b, r); name == "nothing" {
				want = ""
			}
			b.expect(r, want)
		})
	}
}

func TestAnApprovedCommandIsJudgedAgainInFull(t *testing.T) {
	b := open(t, rules)
	b.approve("admin", b.hold("ask"))
	_, err := b.Revoke("admin", policy.Authority{Kind: policy.KindToken, ID: b.token.ID}, "")
	guardtest.Must(t, err)
	b.expect(b.request("ask"), policy.Revoked)
	b.token, b.decision = guardtest.Authority("coder", nil)
	b.reload(rules + "  - {match: tool ask, at_least: forbidden}")
	b.expect(b.request("ask"), policy.CommandForbidden)
	b.reload(rules)
	b.expect(b.request("ask"), "")
}

func TestADenialCarriesTheAdminsWordsAndOutweighsAnApproval(t *testing.T) {
	b := open(t, rules)
	id := b.hold("ask")
	b.approve("admin", id)
	_, err := b.Deny("second", id, "not on a Friday")
	guardtest.Must(t, err)
	_, err = b.AddGrant("admin", "coder", "ask", nil, guard.Terms{})
	guardtest.Must(t, err)
	if result := b.expect(b.request("ask"), policy.ApprovalDenied); !strings.Contains(result.Detail, "not on a Friday") {
		t.Error(result.Detail)
	}
	if _, err := b.Approve("admin", id); err == nil {
		t.Error("a denied hold was approved")
	}
}

func TestHoldsAreCappedForEachAgentAndExpire(t *testing.T) {
	b := open(t, rules+"max_holds_per_agent: 2")
	id := b.hold("ask 1")
	b.hold("ask 2")
	b.expect(b.request("ask 3"), policy.TooManyHolds)
	b.hold("ask 1")
	b.token, b.decision = guardtest.Authority("other", nil)
	b.hold("ask 3")
	if _, refusal, _ := b.WaitHold(t.Context(), b.request(""), id); refusal == nil || refusal.Reason != policy.HoldNotFound {
		t.Errorf("another agent saw the hold: %v", refusal)
	}
	b.token, b.decision = guardtest.Authority("coder", nil)
	b.advance(61 * time.Minute)
	if hold, _, err := b.WaitHold(t.Context(), b.request(""), id); err != nil || hold.State != store.HoldExpired {
		t.Error(hold, err)
	}
	if _, err := b.Approve("admin", id); err == nil {
		t.Error("an expired hold was approved")
	}
	b.hold("ask 3")
}

func TestACommandTooLongToReadIsNotHeld(t *testing.T) {
	b := open(t, rules)
	words := strings.Repeat(strings.Repeat("a", 99)+" ", 600)
	b.hold("ask " + words)
	b.expect(b.request("ask "+words+words), policy.RequestTooLarge)
	_, err := b.AddGrant("admin", "coder", "ask", nil, guard.Terms{})
	guardtest.Must(t, err)
	b.expect(b.request("ask "+words+words), "")
}

func TestRacersOnAGrantOfFiveGetFiveRuns(t *testing.T) {
	b := open(t, rules)
	_, _, err := b.GrantHold("admin", b.hold("ask"), guard.Terms{Uses: 5}, false)
	guardtest.Must(t, err)
	b.restart()
	if reasons := b.race(50, func() *policy.Request { return b.request("ask") }); reasons[""] != 5 || reasons[policy.ApprovalRequired] != 45 {
		t.Error(reasons)
	}
	b.expectRuns(5)
}

func TestWhatAGrantCovers(t *testing.T) {
	b := open(t, rules)
	_, pinned, err := b.GrantHold("admin", b.hold("ask one"), guard.Terms{}, false)
	guardtest.Must(t, err)
	if record := b.expect(b.request("ask one"), "").Record; record.GrantID != pinned.ID {
		t.Errorf("%s", record.JSON())
	}
	for _, other := range []string{"ask", "ask two", "ask one two", "ask -v one"} {
		b.hold(other)
	}
	guardtest.Must(t, b.RevokeGrant("admin", pinned.ID))
	b.hold("ask one")

	_, err = b.AddGrant("removed", "coder", "ask", nil, guard.Terms{})
	guardtest.Must(t, err)
	b.hold("ask one")

	grantAll := func() {
		_, err := b.AddGrant("admin", "coder", "ask", nil, guard.Terms{Duration: time.Minute})
		guardtest.Must(t, err)
		b.expect(b.request("ask -v two"), "")
	}
	grantAll()
	if _, _, err := b.GrantHold("admin", b.hold("ask -f"), guard.Terms{}, true); err == nil {
		t.Error("an irreversible command was granted")
	}
	b.advance(2 * time.Minute)
	b.hold("ask -v two")

	grantAll()
	b.reload(rules + "env: {NEW: value}")
	b.reload(rules)
	b.hold("ask -v two")
}

func TestAGrantFromAHoldCoversNoOtherCommandLine(t *testing.T) {
	b := open(t, `
allowlist: ["$DIR/tool drop ..."]
floors: [{match: tool drop, at_least: recoverable}]
rules:
  - {name: copy, capability: run, command: "$DIR/tool copy", options: [-f, "--from {site}", "--to {site}"], args: {site: {one_of: [live, test]}}, consequence: recoverable}
`)
	b.Write("tool", "#!/bin/sh\n", 0o755)
	request := func(args string) *policy.Request {
		r := b.request(args)
		r.Directory = "" // a bare entry runs in the guard's own
		return r
	}
	for granted, other := range map[string]string{
		"drop scratch": "drop live", "drop": "drop all", "copy --from live --to test": "copy --to live --from test", "copy -f": "copy -f -f",
	} {
		_, _, err := b.GrantHold("admin", b.expect(request(granted), policy.ApprovalRequired).HoldID, guard.Terms{}, false)
		guardtest.Must(t, err)
		b.expect(request(granted), "")
		b.expect(request(other), policy.ApprovalRequired)
	}
}

func TestExplainAgreesWithExecute(t *testing.T) {
	b := open(t, rules+"max_holds_per_agent: 6")
	words := rapid.SliceOfN(rapid.SampledFrom([]string{"one", "two", "-v", "-f", "never", "--", "NO"}), 0, 2)
	rapid.Check(t, func(t *rapid.T) {
		b.token, b.decision = guardtest.Authority("coder", guardtest.Budget(2))
		for range 4 {
			args := rapid.SampledFrom([]string{"free", "ask", "ask", "grave", "script", "nothing"}).Draw(t, "verb") + " " + strings.Join(words.Draw(t, "words"), " ")
			before := b.runs()
			explained := b.Explain(b.request(args))
			if b.runs() != before {
				t.Fatal("explain ran the command")
			}
			result := b.Execute(b.T.Context(), b.request(args), nil)
			if explained.Status != result.Status || explained.Reason != result.Reason {
				t.Fatalf("%s: explained %+v, executed %+v", args, explained, result)
			}
			switch rapid.SampledFrom([]string{"approve", "second", "deny", "grant", "wait"}).Draw(t, "admin") {
			case "approve":
				_, _ = b.Approve("admin", result.HoldID)
			case "second":
				_, _ = b.Approve("second", result.HoldID)
			case "deny":
				_, _ = b.Deny("admin", result.HoldID, "")
			case "grant":
				_, _, _ = b.GrantHold("admin", result.HoldID, guard.Terms{Uses: 1}, false)
			}
		}
		if b.offset.Load() < int64(20*time.Hour) {
			b.advance(11 * time.Minute)
		}
	})
}
