package meshtcp_test

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/exec/testkit"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/server"
	"github.com/genesisguard/genesisguard/server/config"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func TestThePortIsOffUnlessConfigured(t *testing.T) {
	daemon, _ := guardtest.New(t, "allowlist: ['true']").Serve(server.Options{})
	if _, address, _ := daemon.Addresses(); address != "" {
		t.Errorf("it listens on %s", address)
	}
}

func TestAHoldIsARejectionUntilItIsApproved(t *testing.T) {
	t.Parallel()
	p := serve(t, "floors: [{match: true grave, at_least: irreversible}]")
	reply := exchange(t, p.address, p.request("true", "--", "grave"))
	expect(t, "at first", reply, "approval_required")
	holds, err := p.Admin("admin").ListHolds(t.Context(), &pb.ListHoldsRequest{})
	guardtest.Must(t, err)
	id := holds.GetHolds()[0].GetId()
	if !strings.Contains(detail(t, reply), id) {
		t.Errorf("the rejection does not name hold %s: %s", id, reply)
	}
	_, err = p.Admin("admin").ApproveHold(t.Context(), &pb.ApproveHoldRequest{Id: id})
	guardtest.Must(t, err)
	expect(t, "once approved", exchange(t, p.address, p.request("true", "--", "grave")), ran)
	expect(t, "a second time", exchange(t, p.address, p.request("true", "--", "grave")), "approval_required")
}

func TestAgentsThatNeedAPeerAreRefused(t *testing.T) {
	t.Parallel()
	for setting, want := range map[string]string{
		"confined: false": ran, "uid: 0": policy.PeerNotAllowed, "uid: 1001": policy.PeerNotAllowed, "confined: true": policy.ConfinementRequired,
	} {
		p := serve(t, "agents: {coder: {keys: [keys/coder.pub], "+setting+"}}")
		expect(t, setting, exchange(t, p.address, p.request("true")), want)
	}
}

// waiting is a rule whose command adds a line to the file runs, and ends when the file go appears.
const waiting = `
rules:
  - {name: wait, capability: run, consequence: reversible, command: "sh -c 'echo >> runs; until [ -e go ]; do sleep 0.01; done'"}`

func TestACommandOutlastsItsClientAndRunsOnce(t *testing.T) {
	t.Parallel()
	p := serve(t, waiting)
	guardtest.Must(t, os.Chmod(p.Workspace, 0o777))
	request := p.request("sh", "-c", "echo >> runs; until [ -e go ]; do sleep 0.01; done")
	impatient := dial(t, p.address)
	_, err := impatient.Write(request)
	guardtest.Must(t, err)
	testkit.Eventually(t, "the command runs", func() bool { return p.Read("workspace/runs") != "" })
	impatient.Close()
	p.Write("workspace/go", "", 0o644)
	reply := exchange(t, p.address, request)
	if expect(t, "sent again", reply, ran); !bytes.Contains(reply, []byte(`"subprocess_exit_code":0`)) || p.Read("workspace/runs") != "\n" {
		t.Errorf("runs: %q; reply: %s", p.Read("workspace/runs"), reply)
	}
	if again := exchange(t, p.address, request); !bytes.Equal(again, reply) {
		t.Errorf("another receipt: %s", again)
	}
}

func TestStoppingEndsIdleConnections(t *testing.T) {
	t.Parallel()
	p := serve(t, "")
	idle := dial(t, p.address)
	expect(t, "before", exchange(t, p.address, p.request("true")), ran)
	p.stop()
	expect(t, "the idle connection", replyOn(idle), policy.MalformedRequest)
}

func TestARemovedOrCorrectedDecisionCountsAtOnce(t *testing.T) {
	t.Parallel()
	p := serve(t, "")
	name := "decisions/" + p.decision.ID + ".json"
	good := p.Read(name)
	p.Write(name, strings.Replace(good, `"context"`, `"altered"`, 1), 0o644)
	expect(t, "altered", exchange(t, p.address, p.request("true")), policy.InvalidDecisionSignature)
	p.Write(name, good, 0o644)
	expect(t, "corrected", exchange(t, p.address, p.request("true")), ran)
	guardtest.Must(t, os.Remove(p.Path(name)))
	expect(t, "removed", exchange(t, p.address, p.request("true")), policy.DecisionNotFound)
}

func TestABadPublicKeyStopsTheStart(t *testing.T) {
	site := guardtest.New(t, "port: 0\nallowlist: ['true']")
	site.Write("keys/coder.pub", "bm90IGEga2V5\n", 0o644)
	if _, err := server.Start(config.Source{File: site.Config}, server.Options{}); err == nil || !regexp.MustCompile(`coder\.pub.*32 bytes`).MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}
