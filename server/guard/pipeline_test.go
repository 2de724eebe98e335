package guard_test

import (
	"context"
	"crypto/ed25519"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/guard"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

var guardKeys = []ed25519.PublicKey{guardtest.PublicKey("guard")}

func TestARunLeavesEvidenceOfWhatRan(t *testing.T) {
	b := open(t, rules)
	r := b.request("free x")
	r.Stdin = []byte("input\n")
	result := b.expect(r, "")
	record, receipt, err := signed.VerifyRecord(result.Record.JSON(), result.Receipt.JSON(), guardKeys)
	guardtest.Must(t, err)
	if string(result.Stdout) != "free x\ninput\n" || string(result.Stderr) != "note\n" || *receipt.ExitCode != 3 {
		t.Errorf("result: %+v", result)
	}
	if record.TokenID != b.token.ID || record.Rule != "free" || record.Argv[2] != "x" || record.ExecutableDigest != signed.Digest([]byte(tool)) ||
		record.Stdout.SHA256 != signed.Digest(result.Stdout) || record.Mode != "advisory" || record.Sandbox.Kind != "strict" || record.Directory != b.Workspace {
		t.Errorf("record: %s", record.JSON())
	}
	if !receipt.CompletedAt.After(receipt.MediatedAt.Time) {
		t.Errorf("the receipt has no time of completion: %s", receipt.JSON())
	}
}

func TestCapturedOutputIsCappedAndFlagged(t *testing.T) {
	b := open(t, rules)
	result := b.expect(b.request("flood"), "")
	if len(result.Stdout) != guard.MaxCapturedBytes || !result.StdoutTruncated || result.StderrTruncated || !result.Record.Stdout.Truncated || *result.Receipt.ExitCode != 0 {
		t.Errorf("%d bytes, and the record %s", len(result.Stdout), result.Record.JSON())
	}
}

func TestATimeOutHasASignedRecord(t *testing.T) {
	b := open(t, rules)
	result := b.expect(b.request("slow"), policy.SubprocessBlocked)
	if result.Record.Verify(guardKeys...) != nil || result.Record.Outcome != signed.OutcomeTimedOut || result.Receipt != nil {
		t.Errorf("%+v", result)
	}
	b.release()
	b.expect(b.request("wait"), "")
}

func TestARepeatThatStreamsItsInputIsToldToSignIt(t *testing.T) {
	b := open(t, rules)
	again := func(args, input string) *policy.Request {
		r := b.request(args)
		r.ID, r.Stdin, r.StdinFollows = "one", []byte(input), input == ""
		return r
	}
	b.approve("admin", b.expect(again("ask", "input"), policy.ApprovalRequired).HoldID)
	b.expect(again("ask", "input"), "")
	b.expect(again("ask", ""), policy.StdinNotSigned)
	b.expect(again("ask", "input"), "")
	b.expect(again("ask", "other"), policy.RequestReplayed)
	b.expect(again("ask other", ""), policy.RequestReplayed)
	b.expectRuns(1)
}

func TestARequestIDRunsOnce(t *testing.T) {
	b := open(t, rules)
	again := func(args string) *policy.Request {
		r := b.request(args)
		r.ID = "one"
		return r
	}
	b.expect(again("unknown"), policy.CommandNotInAllowlist) // neither of these uses the id up
	b.expect(again("ask"), policy.ApprovalRequired)
	if reasons := b.race(20, func() *policy.Request { return again("free") }); reasons[""] != 20 {
		t.Fatal(reasons)
	}
	first := b.GetResult(t.Context(), again(""))
	b.restart()
	b.token, b.decision = guardtest.Authority("coder", nil)
	if stored := b.expect(again("free"), ""); !stored.Replayed || stored.Receipt.ID != first.Receipt.ID || string(stored.Stdout) != "free\n" {
		t.Errorf("%+v", stored)
	}
	b.expect(again("free other"), policy.RequestReplayed)
	b.expectRuns(1)

	b.token, b.decision = guardtest.Authority("other", nil)
	if result := b.GetResult(t.Context(), again("")); result.Reason != policy.RequestNotFound {
		t.Errorf("another agent saw %+v", result)
	}
	b.expect(again("free"), "")
	b.expectRuns(2)
}

func TestBudgetsAreKeptForEachIssuerAndSpentOnlyByAdmissions(t *testing.T) {
	b := open(t, rules+"token_issuers: {operator: [keys/operator.pub], second: [keys/operator.pub]}\nallowlist: [no-such-program]")
	issue := func(issuer string) {
		b.token, b.decision = guardtest.Authority("coder", func(token *signed.Token, _ *signed.Decision) {
			token.ID, token.Issuer, token.MaxInvocations = "same", issuer, new(int64(2))
		})
	}
	issue("operator")
	b.expect(b.request("unknown"), policy.CommandNotInAllowlist)
	b.hold("ask")
	b.expect(b.request("free"), "")
	missing := b.request("")
	missing.Argv = []string{"no-such-program"}
	b.expect(missing, policy.SubprocessBlocked)
	b.restart()
	b.expect(b.request("free"), policy.TokenBudgetExhausted)
	issue("second")
	b.expect(b.request("free"), "")
}

func TestRevocationAndFreezeEndCommandsAndLast(t *testing.T) {
	for _, kind := range []string{policy.KindToken, policy.KindDecision, policy.KindAgreement, policy.KindAgent, "freeze"} {
		t.Run(kind, func(t *testing.T) {
			b := open(t, rules)
			mine := b.begin(t.Context(), b.request("wait"))
			token, decision := b.token, b.decision
			b.token, b.decision = guardtest.Authority("other", nil)
			theirs := b.begin(t.Context(), b.request("wait"))
			b.token, b.decision = token, decision

			reason, theirReason := policy.Revoked, ""
			var err error
			if kind == "freeze" {
				reason, theirReason = policy.GuardFrozen, policy.GuardFrozen
				_, err = b.Freeze("admin", "a drill")
			} else {
				id := map[string]string{policy.KindToken: token.ID, policy.KindDecision: decision.ID, policy.KindAgreement: token.AgreementID, policy.KindAgent: "coder"}
				_, err = b.Revoke("admin", policy.Authority{Kind: kind, ID: id[kind]}, "a drill")
			}
			guardtest.Must(t, err)
			if result := <-mine; result.Reason != reason || !strings.Contains(result.Detail, "a drill") || result.Record == nil {
				t.Errorf("%+v", result)
			}
			if theirReason == "" {
				b.release()
			}
			if result := <-theirs; result.Reason != theirReason {
				t.Errorf("the other agent got %+v", result)
			}
			b.restart()
			b.expect(b.request("free"), reason)
			if kind == "freeze" {
				guardtest.Must(t, b.Unfreeze("admin"))
				b.expect(b.request("free"), "")
			}
		})
	}
}

func TestExpiryEndsNoRunningCommand(t *testing.T) {
	b := open(t, rules)
	running := b.begin(t.Context(), b.request("wait"))
	b.advance(25 * time.Hour)
	b.expect(b.request("free"), policy.DecisionExpired)
	if b.release(); (<-running).Status != guard.Ran {
		t.Error("the command was ended")
	}
}

func TestACallerWhoLostItsConnectionCanComeBack(t *testing.T) {
	b := open(t, rules)
	ctx, cancel := context.WithCancelCause(t.Context())
	running := b.begin(ctx, b.request("wait"))
	if cancel(nil); (<-running).Record.Outcome != signed.OutcomeCancelled {
		t.Error("a cancelled call left its command running")
	}

	ctx, cancel = context.WithCancelCause(t.Context())
	r := b.request("wait")
	again := *r
	b.begin(ctx, r)
	cancel(guard.ErrCallerLost)
	time.AfterFunc(100*time.Millisecond, b.release)
	b.expect(&again, "")
	b.expectRuns(2)
}

func TestAQueuedCommandIsJudgedAgain(t *testing.T) {
	b := open(t, rules+"max_commands: 1")
	b.begin(t.Context(), b.request("wait"))
	queued := make(chan map[string]int)
	go func() { queued <- b.race(4, func() *policy.Request { return b.request("free") }) }()
	testkit.Eventually(t, "the queue is full", func() bool {
		report, _ := b.Report()
		return report.Queued == 4
	})
	b.expect(b.request("free"), policy.GuardBusy)
	b.reload(strings.Replace(rules, "tool free {", "tool gone {", 1) + "max_commands: 1")
	if b.release(); (<-queued)[policy.CommandNotInAllowlist] != 4 {
		t.Error("a command ran under a rule that was gone")
	}
	b.expectRuns(1)
}

func TestKeptDecisionsCountAsTheirFilesNowAre(t *testing.T) {
	b := open(t, rules)
	guardtest.Must(t, os.Mkdir(b.Path("decisions"), 0o755))
	b.reload(rules + "decision_dir: decisions")
	b.expect(b.request("free"), policy.DecisionNotFound) // the one that it carries counts for nothing
	b.Write("decisions/any-name.json", strings.Replace(string(b.decision.JSON()), `"context"`, `"altered"`, 1), 0o644)
	b.expect(b.request("free"), policy.InvalidDecisionSignature)
	path := b.Write("decisions/any-name.json", string(b.decision.JSON()), 0o644)
	b.expect(b.request("free"), "")
	guardtest.Must(t, os.Remove(path))
	b.expect(b.request("free"), policy.DecisionNotFound)
}

func TestTheEnvironmentIsBuiltFromEmpty(t *testing.T) {
	b := open(t, "allowlist: [env]\nrules: [{name: printenv, capability: run, command: printenv, consequence: reversible, env: {OWN: yes}}]")
	names := func(program string, asked ...string) (found string) {
		r := b.request("")
		r.Argv, r.EnvNames = []string{program}, asked
		for line := range strings.Lines(string(b.expect(r, "").Stdout)) {
			found += line[:strings.IndexByte(line, '=')+1]
		}
		return found
	}
	if got := names("env") + "|" + names("env", "PATH") + "|" + names("printenv"); got != "|PATH=|OWN=PATH=HOME=TMPDIR=" {
		t.Error(got)
	}
}

func TestASecondGuardOnTheSameStateSaysSo(t *testing.T) {
	b := open(t, rules)
	if _, err := guard.Open(b.load(), guard.Options{}); err == nil || !strings.Contains(err.Error(), "another guard") {
		t.Error(err)
	}
	b.expect(b.request("free"), "")
}
