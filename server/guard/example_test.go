package guard_test

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/rule"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/policy/strictyaml"
	"github.com/genesisguard/genesisguard/server/guard"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// A guard inside the caller's own process, with no socket.
func Example() {
	state, err := os.MkdirTemp("", "state")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(state)
	rules, err := rule.Load(rule.Document{Allowlist: []strictyaml.Located[string]{{Value: "echo hello"}}},
		rule.Options{Dir: "/", WorkDir: "/", Files: rule.Disk("/usr/bin:/bin")})
	if err != nil {
		log.Fatal(err)
	}
	operators := policy.Keyring{"operator": {guardtest.PublicKey("operator")}}
	g, err := guard.Open(guard.Config{
		Policy: policy.Policy{
			Guard: "guard-1", Rules: rules, Operators: operators, TokenIssuers: operators,
			Agents: map[string]policy.Agent{"coder": {Keys: []ed25519.PublicKey{guardtest.PublicKey("coder")}}},
		},
		SigningKey: guardtest.Key("guard"), StateDir: state,
	}, guard.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer g.Close()

	token, decision := guardtest.Authority("coder", nil)
	request := &signed.Request{
		ID: signed.NewID(), Agent: "coder", Capability: "run", DecisionID: decision.ID, Token: token,
		Command: []string{"echo", "hello"}, RequestedAt: signed.At(time.Now()),
	}
	request.Sign(guardtest.Key("coder"), "coder")
	call := policy.FromSigned(request, guard.DirectPeer())
	call.Decision = decision
	result := g.Execute(context.Background(), call, nil)
	fmt.Printf("%s, exit %d: %s", result.Status, *result.Receipt.ExitCode, result.Stdout)
	// Output: ran, exit 0: hello
}
