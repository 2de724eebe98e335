package scenarios

import (
	"fmt"
	"strings"
	"syscall"
	"time"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// act does what a guard's operator, or its bad luck, does.
func (s *stage) act(actions []string) {
	for _, action := range actions {
		var err error
		switch action {
		case "pause":
			time.Sleep(300 * time.Millisecond)
		case "kill":
			s.guard.Stop(syscall.SIGKILL)
		case "stop":
			s.guard.Stop(syscall.SIGTERM)
		case "start":
			s.guard = s.Start()
		case "approve":
			_, err = s.Admin("admin").ApproveHold(s.T.Context(), &pb.ApproveHoldRequest{Id: s.hold})
		case "deny":
			_, err = s.Admin("admin").DenyHold(s.T.Context(), &pb.DenyHoldRequest{Id: s.hold, Reason: "not today"})
		case "renew token":
			s.Issue("coder", nil)
		case "expire token":
			s.Issue("coder", func(token *signed.Token, _ *signed.Decision) {
				token.ExpiresAt = signed.At(time.Now().Add(-time.Minute))
			})
		case "spoil token":
			s.Write("agents/coder/token.json", "{", 0o600)
		case "revoke token":
			token, unreadable := signed.ParseToken([]byte(s.Read("agents/coder/token.json")))
			guardtest.Must(s.T, unreadable)
			err = s.Command("revoke", "token", token.ID).Run()
		case "change key":
			s.Write("keys/guard.key", string(signed.FormatPrivateKey(guardtest.Key("next"), "")), 0o600)
		case "add 450 rules":
			var rules strings.Builder
			for i := range 450 {
				fmt.Fprintf(&rules, "  - {name: n%d, capability: run, command: echo %[1]d, consequence: reversible}\n", i)
			}
			s.Configure(guardYAML + rules.String())
			err = s.Command("reload").Run()
		default:
			s.relay.arm(action)
		}
		guardtest.Must(s.T, err)
	}
}
