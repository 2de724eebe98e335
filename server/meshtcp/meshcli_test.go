//go:build mesh

package meshtcp_test

import (
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/genesisguard/genesisguard/server/guardtest"
)

// issueWithMesh makes every key, the token and the decision with Genesis Mesh's own command line.
func issueWithMesh(site *guardtest.Site, mesh program) {
	guardtest.Must(site.T, os.RemoveAll(site.Path("keys")))
	site.Write("graph.json", `{"recognition_edges": [
		{"from": "operator", "to": "coder", "status": "active", "lifecycle_state": "active", "treaty_id": "a"},
		{"from": "coder", "to": "operator", "status": "active", "lifecycle_state": "active", "treaty_id": "b"}]}`, 0o644)
	guardtest.Must(site.T, os.Mkdir(site.Path("decisions"), 0o755))
	const operator = " --signing-key keys/operator.key"
	for _, line := range []string{
		"keygen node --output keys/guard --key-id guard-1", "keygen node --output keys/operator", "keygen node --output keys/coder", "keygen node --output keys/other",
		"trust agree offer --from operator --to coder --capability run --graph graph.json --output offer.json --valid-until " +
			time.Now().Add(time.Hour).UTC().Format(time.RFC3339) + operator,
		"trust agree accept --offer offer.json --graph graph.json --signing-key keys/coder.key --output half.json",
		"trust agree cosign --agreement half.json --output agreement.json" + operator,
		"trust token issue --agreement agreement.json --bearer coder --caps run --valid-for 3000 --max-invocations 50 " +
			"--constraint peer_sovereign:coder --constraint not_before:2020-01-01T00:00:00Z --output token.json" + operator,
		"trust context request --agreement agreement.json --capability run --requester coder --provider operator --output context.json",
		"trust context evaluate --context context.json --agreement agreement.json --operator operator --decision-valid-seconds 3000 --output decisions/d.json" + operator,
	} {
		mesh.must(site, line)
	}
}

// same runs a line with both programs. For a mistake in the command line, the words are each program's own.
func same(t *testing.T, site *guardtest.Site, line string, code int, words bool) {
	t.Helper()
	theirs, ours := programs(t)
	want, got := theirs.run(site, line).comparable(), ours.run(site, line).comparable()
	if !words && want.Stderr != "" && got.Stderr != "" {
		got.Stderr = want.Stderr
	}
	if diff := cmp.Diff(want, got); diff != "" || got.Code != code {
		t.Errorf("%s: want exit code %d, got %d (-theirs +ours):\n%s", line, code, got.Code, diff)
	}
}

func TestMeshClientsAndGuardsWorkWithEachOther(t *testing.T) {
	t.Parallel()
	theirs, ours := programs(t)
	site := guardtest.New(t, "")
	issueWithMesh(site, theirs[:1])
	for name, guard := range map[string]program{"theirs": theirs, "ours": ours} {
		_, port := guard.start(site, guardFlags)
		request := "request --capability run --decision decisions/d.json --token token.json --signing-key keys/coder.key --socket-port " + port
		same(t, site, request+" --command true --command=-- --command é😀 --allow-env PATH --output out/"+name+".json", 0, true)
		same(t, site, request+" --command false --socket-host 127.0.0.1 --output out/failed.json", 0, true)
		same(t, site, request+" --command rm --output out/rejected.json", 1, true)

		receipt := site.Read("out/" + name + ".json")
		site.Write("out/altered.json", strings.Replace(receipt, `"subprocess_exit_code":0`, `"subprocess_exit_code":1`, 1), 0o644)
		site.Write("out/unsigned.json", regexp.MustCompile(`"signature":\{.*?\}`).ReplaceAllString(receipt, `"signature":null`), 0o644)
		site.Write("out/cut.json", receipt[:40], 0o644)
		for file, code := range map[string]int{name: 0, "altered": 1, "unsigned": 1, "cut": 1, "rejected": 1} {
			same(t, site, "verify --guard-key keys/guard.pub --receipt out/"+file+".json", code, true)
			same(t, site, "verify --guard-key keys/guard.pub --format json --receipt out/"+file+".json", code, true)
		}
	}
	key := strings.Fields(site.Read("keys/guard.pub"))
	same(t, site, "verify --receipt out/ours.json --guard-key "+key[len(key)-1], 0, true)
	same(t, site, "verify --receipt out/ours.json --guard-key keys/coder.pub", 1, true)

	// Its authority serves on our socket too.
	_, _ = ours.start(site, guardFlags+" --socket guard.sock")
	site.Write("agents/coder/agent.key", site.Read("keys/coder.key"), 0o600)
	site.Write("agents/coder/token.json", site.Read("token.json"), 0o644)
	site.Write("agents/coder/decision.json", site.Read("decisions/d.json"), 0o644)
	ours.must(site, "run --socket guard.sock --identity agents/coder -- true")
}

func TestMeshTakesOurKeysAndAuthority(t *testing.T) {
	t.Parallel()
	theirs, ours := programs(t)
	site := guardtest.New(t, "")
	ours.must(site, "keygen fresh")
	ours.must(site, "issue --key fresh.key --issuer fresh --agent coder --capability run --uses 5 --identity agents/coder")
	_, port := theirs.start(site, guardFlags[:strings.Index(guardFlags, "--decision-dir")]+
		"--operator-key fresh=fresh.pub --token-issuer-key fresh=fresh.pub --decision agents/coder/decision.json")
	theirs.must(site, "request --capability run --decision agents/coder/decision.json --token agents/coder/token.json "+
		"--signing-key keys/coder.key --command true --output receipt.json --socket-port "+port)
}

func TestMeshStartPrintsTheSameLines(t *testing.T) {
	t.Parallel()
	theirs, ours := programs(t)
	site := guardtest.New(t, "")
	for _, flags := range []string{"", trustFlags + "--decision agents/coder/decision.json --host 127.0.0.1 --port 0"} {
		life := func(p program) ending {
			guard, _ := p.start(site, identityFlags+"--command-allowlist true "+flags)
			time.Sleep(time.Second) // theirs prints before it is ready for the signal
			code := guard.Stop(syscall.SIGINT)
			return ending{Stderr: guard.Output(), Code: code}.comparable()
		}
		if diff := cmp.Diff(life(theirs), life(ours)); diff != "" {
			t.Errorf("start %s (-theirs +ours):\n%s", flags, diff)
		}
	}
}

func TestMeshMistakesGiveTheSameExitCodes(t *testing.T) {
	t.Parallel()
	site := guardtest.New(t, "")
	const start = "start " + identityFlags + "--command-allowlist true "
	const request = "request --capability run --command true --signing-key keys/coder.key --output out.json --decision agents/coder/decision.json "
	_, ours := programs(t)
	guard, port := ours.start(site, start[len("start "):])
	for line, code := range map[string]int{
		"start " + identityFlags: 2, start + "stray": 2, start + "--port x": 2, start + "--signing-key missing": 2,
		start + "--decision missing": 2, start + "--decision keys": 2, start + "--decision-dir guard.yaml": 2,
		start + "--command-allowlist python~...": 1, start + "--command-allowlist 'open": 1, start + "--command-allowlist ~": 1,
		start + "--agent-key coder": 1, start + "--decision guard.yaml": 1, start + "--port " + port: 1,
		request: 2, request + "--socket-port " + port: 1, request + "--token missing --socket-port " + port: 2,
		request + "--token guard.yaml --socket-port " + port: 1, request + "stray --socket-port " + port: 2,
		"verify --receipt guard.yaml": 2, "verify --guard-key keys/guard.pub": 2, "verify --receipt missing --guard-key keys/guard.pub": 2,
		"verify --receipt guard.yaml --guard-key keys/guard.pub --format xml": 2,
	} {
		same(t, site, line, code, false)
	}
	guard.Stop(syscall.SIGTERM)
}

func TestMeshFlagsAreAllOursToo(t *testing.T) {
	t.Parallel()
	theirs, ours := programs(t)
	site := guardtest.New(t, "")
	for _, command := range []string{"start", "request", "verify"} {
		flags := regexp.MustCompile(`(?m)^  (--[a-z-]+ )`).FindAllStringSubmatch(theirs.run(site, command+" --help").Stdout, -1)
		if len(flags) < 4 {
			t.Errorf("%s: found only the flags %q", command, flags)
		}
		_, help, _ := strings.Cut(ours.run(site, command+" --help").Stdout, "\nFlags:")
		for _, flag := range flags {
			if !strings.Contains(help, flag[1]) {
				t.Errorf("our %s lacks %s", command, flag[1])
			}
		}
	}
}
