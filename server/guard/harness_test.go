package guard_test

import (
	"context"
	"crypto/ed25519"
	"errors"
	"flag"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/config"
	"github.com/genesisguard/genesisguard/server/guard"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// rules run one script, which notes each of its runs in the workspace and then does as its first argument says.
const rules = `
defaults: {capability: run, stdin: true, args: {words: {pattern: '[a-z0-9]+'}, file: {path: true}}}
rules:
  - {name: free, command: "$DIR/tool free {words}...", consequence: reversible}
  - {name: wait, command: "$DIR/tool wait", consequence: reversible}
  - {name: slow, command: "$DIR/tool slow", consequence: reversible, timeout: 200ms}
  - {name: flood, command: "$DIR/tool flood", consequence: reversible}
  - {name: ask, command: "$DIR/tool ask {words}...", options: [-v, -f], consequence: recoverable}
  - {name: script, command: "$DIR/tool script {file}", consequence: recoverable}
  - {name: grave, command: "$DIR/tool grave", consequence: irreversible, approvals: 2}
floors:
  - {match: tool ask -f, at_least: irreversible}
  - {match: tool free never, at_least: forbidden}
`

const tool = `#!/bin/sh
echo "$*" >> runs
case $1 in
wait|slow) echo begun; until [ -e go ]; do sleep 0.01; done ;;
flood) head -c 3000000 /dev/zero ;;
*) echo "$*"; cat; echo note >&2; exit 3 ;;
esac
`

// bench is a guard that is called in process, with a clock that the test can move.
type bench struct {
	*guardtest.Site
	*guard.Guard
	offset   atomic.Int64
	token    *signed.Token
	decision *signed.Decision
}

func open(t *testing.T, yaml string) *bench {
	t.Parallel()
	b := &bench{Site: guardtest.New(t, yaml)}
	b.Write("tool", tool, 0o755)
	b.token, b.decision = guardtest.Authority("coder", nil)
	b.start()
	t.Cleanup(func() { guardtest.Must(t, b.Close()) })
	return b
}

func (b *bench) load() guard.Config {
	b.T.Helper()
	c, err := config.Source{File: b.Site.Config}.Load()
	guardtest.Must(b.T, err)
	return c.Config
}

func (b *bench) start() {
	b.T.Helper()
	var err error
	b.Guard, err = guard.Open(b.load(), guard.Options{Clock: b.now})
	guardtest.Must(b.T, err)
}

func (b *bench) restart() {
	b.T.Helper()
	guardtest.Must(b.T, b.Close())
	b.start()
}

func (b *bench) reload(yaml string) {
	b.T.Helper()
	b.Configure(yaml)
	guardtest.Must(b.T, b.Reload(b.load(), "admin"))
}

func (b *bench) now() time.Time          { return time.Now().Add(time.Duration(b.offset.Load())) }
func (b *bench) advance(d time.Duration) { b.offset.Add(int64(d)) }

// request is a fresh one for the tool with these arguments.
func (b *bench) request(args string) *policy.Request {
	return &policy.Request{
		ID: signed.NewID(), Agent: b.token.Bearer, RequestedAt: b.now(), Peer: guard.DirectPeer(), SignedBy: func([]ed25519.PublicKey) bool { return true },
		Token: b.token, Decision: b.decision, DecisionID: b.decision.ID,
		Command: policy.Command{Argv: append([]string{b.Path("tool")}, strings.Fields(args)...), Directory: b.Workspace},
	}
}

// expect ends the test unless the request gets this reason, which is "" for a command that ran.
func (b *bench) expect(r *policy.Request, reason string) *guard.Result {
	b.T.Helper()
	result := b.Execute(b.T.Context(), r, nil)
	if result.Reason != reason {
		b.T.Fatalf("%q: want %q, got %q: %s", r.Argv, reason, result.Reason, result.Detail)
	}
	return result
}

func (b *bench) hold(args string) string {
	b.T.Helper()
	return b.expect(b.request(args), policy.ApprovalRequired).HoldID
}

func (b *bench) approve(admin, id string) {
	b.T.Helper()
	_, err := b.Approve(admin, id)
	guardtest.Must(b.T, err)
}

func (b *bench) runs() int { return strings.Count(b.Read("workspace/runs"), "\n") }

func (b *bench) expectRuns(want int) {
	b.T.Helper()
	if got := b.runs(); got != want {
		b.T.Fatalf("want %d runs, got %d", want, got)
	}
}

// begin returns once the command is running.
func (b *bench) begin(ctx context.Context, r *policy.Request) <-chan *guard.Result {
	before, done := b.runs(), make(chan *guard.Result, 1)
	go func() { done <- b.Execute(ctx, r, nil) }()
	testkit.Eventually(b.T, "the command runs", func() bool { return b.runs() > before })
	return done
}

func (b *bench) release() { guardtest.Must(b.T, os.WriteFile(b.Path("workspace/go"), nil, 0o644)) }

// race counts the reasons that this many callers get at once.
func (b *bench) race(callers int, request func() *policy.Request) map[string]int {
	reasons := map[string]int{}
	var mu sync.Mutex
	var all sync.WaitGroup
	for range callers {
		all.Go(func() {
			result := b.Execute(b.T.Context(), request(), nil)
			mu.Lock()
			defer mu.Unlock()
			reasons[result.Reason]++
		})
	}
	all.Wait()
	return reasons
}

// TestMain fixes rapid's seed, which -rapid.seed still changes.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}
