// Package guardtest sets up real guards for tests: keys, a configuration, agents, admins and the built binary.
package guardtest

import (
	"crypto/ed25519"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/policy/signed"
)

// base is the configuration that every Site has, less the top-level keys that its test writes itself.
var base = []string{
	"guard: guard-1",
	"signing_key: keys/guard.key",
	"state_dir: state",
	"socket: guard.sock",
	"operators: {operator: [keys/operator.pub]}",
	"token_issuers: {operator: [keys/operator.pub]}",
	"agents: {coder: {keys: [keys/coder.pub]}, other: {keys: [keys/other.pub]}}",
	fmt.Sprintf("admins: {admin: {bearer_sha256: %q}, second: {bearer_sha256: %q}, bot: {bearer_sha256: %q, can: [watch]}}",
		BearerSHA256("admin"), BearerSHA256("second"), BearerSHA256("bot")),
	"protect: [keys]",
	"workspace: workspace",
}

// Capabilities are those that a token has unless a test says otherwise.
var Capabilities = []string{"run", "git.read", "git.write", "files.read", "files.write"}

// Site is a directory with all that a guard needs. Its agents are coder and other. Its admins are admin and
// second, with every right, and bot, who may watch.
type Site struct {
	T                              testing.TB
	Dir, Config, Socket, Workspace string
}

// New makes a site. Its configuration is this YAML, in which $DIR stands for the site's directory, and the base.
func New(t testing.TB, yaml string) *Site {
	t.Helper()
	s := &Site{T: t, Dir: testkit.Dir(t)}
	s.Config, s.Socket, s.Workspace = s.Path("guard.yaml"), s.Path("guard.sock"), s.Path("workspace")
	for _, name := range []string{"guard", "operator", "coder", "other"} {
		s.Write("keys/"+name+".key", string(signed.FormatPrivateKey(Key(name), name)), 0o600)
		s.Write("keys/"+name+".pub", string(signed.FormatPublicKey(PublicKey(name), name)), 0o644)
	}
	for _, name := range []string{"admin", "second", "bot"} {
		s.Write("keys/"+name+".token", Bearer(name)+"\n", 0o600)
	}
	Must(t, os.Mkdir(s.Workspace, 0o755))
	s.Issue("coder", nil)
	s.Issue("other", nil)
	s.Configure(yaml)
	return s
}

// Configure writes the configuration anew, as New does.
func (s *Site) Configure(yaml string) {
	s.T.Helper()
	text := strings.ReplaceAll(yaml, "$DIR", s.Dir) + "\n"
	for _, line := range base {
		if key, _, _ := strings.Cut(line, " "); !strings.Contains("\n"+yaml, "\n"+key) {
			text += line + "\n"
		}
	}
	s.Write("guard.yaml", text, 0o644)
}

// Path returns the absolute path of a file of the site.
func (s *Site) Path(name string) string { return filepath.Join(s.Dir, name) }

// Write replaces a file of the site in one step, and returns its path.
func (s *Site) Write(name, content string, mode os.FileMode) string {
	s.T.Helper()
	path := s.Path(name)
	Must(s.T, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(s.T, os.WriteFile(path+".new", []byte(content), mode))
	Must(s.T, os.Rename(path+".new", path))
	return path
}

// Read returns a file of the site, or "" if there is none.
func (s *Site) Read(name string) string {
	content, _ := os.ReadFile(s.Path(name))
	return string(content)
}

// Identity returns an agent's directory.
func (s *Site) Identity(agent string) string { return s.Path("agents/" + agent) }

// Issue gives an agent a new token and decision.
func (s *Site) Issue(agent string, change func(*signed.Token, *signed.Decision)) (*signed.Token, *signed.Decision) {
	s.T.Helper()
	token, decision := Authority(agent, change)
	s.Write("agents/"+agent+"/agent.key", string(signed.FormatPrivateKey(Key(agent), agent)), 0o600)
	s.Write("agents/"+agent+"/decision.json", string(decision.JSON()), 0o644)
	s.Write("agents/"+agent+"/token.json", string(token.JSON()), 0o644)
	return token, decision
}

// Authority returns a token and a decision that last a day, signed by the operator after change, which may be nil.
func Authority(agent string, change func(*signed.Token, *signed.Decision)) (*signed.Token, *signed.Decision) {
	from, until, agreement := signed.At(time.Now().Add(-time.Hour)), signed.At(time.Now().Add(24*time.Hour)), "agreement-"+agent
	token := &signed.Token{
		ID: signed.NewID(), IssuedAt: from, ExpiresAt: until, Issuer: "operator", Bearer: agent, AgreementID: agreement, Capabilities: Capabilities,
	}
	decision := &signed.Decision{
		ID: signed.NewID(), ContextID: "context", AgreementID: agreement, Authorized: true, MadeAt: from, ValidUntil: until, Operator: "operator",
	}
	if change != nil {
		change(token, decision)
	}
	token.Sign(Key("operator"), "operator")
	decision.Sign(Key("operator"), "operator")
	return token, decision
}

// Budget is a change that limits a token's uses.
func Budget(uses int64) func(*signed.Token, *signed.Decision) {
	return func(token *signed.Token, _ *signed.Decision) { token.MaxInvocations = &uses }
}

// Key returns the made-up key of that name.
func Key(name string) ed25519.PrivateKey {
	seed := sha256.Sum256([]byte("made-up key of " + name))
	return ed25519.NewKeyFromSeed(seed[:])
}

// PublicKey returns the public half of Key.
func PublicKey(name string) ed25519.PublicKey { return Key(name).Public().(ed25519.PublicKey) }

// Bearer returns an admin's made-up bearer.
func Bearer(admin string) string { return "made-up-bearer-of-" + admin }

// BearerSHA256 is what a configuration says of Bearer.
func BearerSHA256(admin string) string { return signed.Digest([]byte(Bearer(admin))) }

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
