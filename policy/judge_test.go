package policy

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/policy/rule"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/policy/strictyaml"
)

var (
	noon                            = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	operatorKey, agentKey, rogueKey = key(1), key(2), key(3)
)

func key(n byte) ed25519.PrivateKey { return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{n}, 32)) }

func public(k ed25519.PrivateKey) []ed25519.PublicKey {
	return []ed25519.PublicKey{k.Public().(ed25519.PublicKey)}
}

type ledger struct {
	uses    int64
	frozen  bool
	revoked string
}

func (l ledger) Frozen() (string, bool)                 { return "", l.frozen }
func (l ledger) Revoked(kind, id string) (string, bool) { return "", l.revoked == kind+" "+id }
func (l ledger) Uses(string, string) int64              { return l.uses }

// scene is a request that is allowed until a test changes it. A nil key leaves its record unsigned.
type scene struct {
	policy                            Policy
	request                           Request
	token                             signed.Token
	decision                          signed.Decision
	requestKey, tokenKey, decisionKey ed25519.PrivateKey
	noToken, noDecision               bool
	ledger                            ledger
}

const rules = `
allowlist: [true, echo hello ...]
rules:
  - {name: sleep, capability: rest, command: "sleep {n}", args: {n: {range: [1, 9]}}, consequence: reversible}
floors:
  - {match: echo danger, at_least: irreversible, approvals: 2}
  - {match: echo never, at_least: forbidden}
`

func newScene(t *testing.T) *scene {
	var document rule.Document
	if err := strictyaml.Decode("rules.yaml", []byte(rules), &document); err != nil {
		t.Fatal(err)
	}
	set, err := rule.Load(document, rule.Options{Dir: "/", WorkDir: "/", Files: rule.Disk("/usr/bin:/bin")})
	if err != nil {
		t.Fatal(err)
	}
	issuers, hour := Keyring{"operator": public(operatorKey)}, signed.At(noon.Add(time.Hour))
	return &scene{
		policy:  Policy{Guard: "guard-1", Agents: map[string]Agent{"coder": {Keys: public(agentKey)}}, Operators: issuers, TokenIssuers: issuers, Rules: set},
		request: Request{ID: "r", Agent: "coder", RequestedAt: noon, DecisionID: "d", Peer: Peer{Transport: TransportUnix, UID: 1000}, Command: Command{Argv: []string{"true"}}},
		token: signed.Token{
			ID: "t", IssuedAt: signed.At(noon), ExpiresAt: hour, Issuer: "operator", Bearer: "coder", AgreementID: "a",
			Capabilities: []string{"run", "rest"}, MaxInvocations: new(int64(3)),
		},
		decision:   signed.Decision{ID: "d", AgreementID: "a", Authorized: true, MadeAt: signed.At(noon), ValidUntil: hour, Operator: "operator"},
		requestKey: agentKey, tokenKey: operatorKey, decisionKey: operatorKey,
	}
}

func (s *scene) judge() (*Permit, *Refusal) {
	r, now := s.request, Now{Clock: noon, Latest: noon}
	r.SignedBy = func(keys []ed25519.PublicKey) bool {
		return signed.VerifyCall(keys, "m", nil, signed.SignCall(s.requestKey, "m", nil))
	}
	if s.tokenKey != nil {
		s.token.Sign(s.tokenKey, "")
	}
	if s.decisionKey != nil {
		s.decision.Sign(s.decisionKey, "")
	}
	if !s.noToken {
		r.Token = &s.token
	}
	if !s.noDecision {
		r.Decision = &s.decision
	}
	judge := NewJudge(s.policy)
	if refusal := judge.Authenticate(&r, now); refusal != nil {
		return nil, refusal
	}
	return judge.Judge(&r, s.ledger, now)
}

func (s *scene) reason() string {
	if _, refusal := s.judge(); refusal != nil {
		return refusal.Reason
	}
	return ""
}

type change struct {
	reason string
	apply  func(*scene)
}

// inOrder is Genesis Mesh's order of checks.
var inOrder = []change{
	{InvalidRequestSignature, func(s *scene) { s.requestKey = rogueKey }},
	{DecisionNotFound, func(s *scene) { s.noDecision = true }},
	{InvalidDecisionSignature, func(s *scene) { s.decisionKey = nil }},
	{DecisionExpired, func(s *scene) { s.decision.ValidUntil = signed.At(noon.Add(-time.Microsecond)) }},
	{InvalidDecisionSignature, func(s *scene) { s.decision.Operator = "stranger" }},
	{CapabilityNotAuthorized, func(s *scene) { s.decision.Authorized = false }},
	{MissingInvocationToken, func(s *scene) { s.noToken = true }},
	{TokenIDMismatch, func(s *scene) { s.request.TokenID = new("another") }},
	{UnknownTokenIssuer, func(s *scene) { s.token.Issuer = "stranger" }},
	{InvalidTokenSignature, func(s *scene) { s.tokenKey = rogueKey }},
	{TokenBearerMismatch, func(s *scene) { s.token.Bearer = "other" }},
	{TokenExpired, func(s *scene) { s.token.ExpiresAt = signed.At(noon.Add(-time.Microsecond)) }},
	{CapabilityNotAuthorized, func(s *scene) { s.request.Capability = "fly" }},
	{TokenPolicyViolated, func(s *scene) { s.token.Constraints = []string{"moon:full"} }},
	{TokenBudgetExhausted, func(s *scene) { s.ledger.uses = 3 }},
	{TokenAgreementMismatch, func(s *scene) { s.token.AgreementID = "b" }},
	{CommandNotInAllowlist, func(s *scene) { s.request.Argv = []string{"true", "more"} }},
}

func TestTheEarlierOfAnyTwoFaultsGivesTheReason(t *testing.T) {
	if reason := newScene(t).reason(); reason != "" {
		t.Fatalf("with no fault: %s", reason)
	}
	for i, first := range inOrder {
		for j, second := range inOrder[i:] {
			s := newScene(t)
			first.apply(s)
			second.apply(s)
			if _, refusal := s.judge(); refusal == nil || refusal.Reason != first.reason || refusal.Detail == "" {
				t.Errorf("faults %d and %d: want %s with a detail, got %+v", i, i+j, first.reason, refusal)
			}
		}
	}
}

func TestEachLimitAndItsEdge(t *testing.T) {
	constraint := func(text string) func(*scene) { return func(s *scene) { s.token.Constraints = []string{text} } }
	agent := func(a Agent, peer Peer) func(*scene) {
		a.Keys = public(agentKey)
		return func(s *scene) {
			s.policy.Agents["coder"], s.request.Peer, s.request.Argv = a, peer, []string{"sleep", "1"}
		}
	}
	unix, confined := Peer{Transport: TransportUnix, UID: 7}, Peer{Transport: TransportUnix, UID: 7, ConfinedAgent: "coder"}
	for i, c := range []change{
		{"", func(s *scene) {
			s.token.ExpiresAt, s.decision.ValidUntil, s.ledger.uses = signed.At(noon), signed.At(noon), 2
		}},
		{"", func(s *scene) { s.request.RequestedAt = noon.Add(-5 * time.Minute) }},
		{RequestExpired, func(s *scene) { s.request.RequestedAt = noon.Add(-5*time.Minute - 1) }},
		{RequestExpired, func(s *scene) { s.request.RequestedAt = noon.Add(5*time.Minute + 1) }},
		{TokenPolicyViolated, func(s *scene) { s.token.IssuedAt = signed.At(noon.Add(2 * time.Minute)) }},
		{InvalidTokenSignature, func(s *scene) { s.tokenKey = nil }},
		{InvalidDecisionSignature, func(s *scene) { s.decisionKey = rogueKey }},
		{InvalidRequestSignature, func(s *scene) { s.request.Agent = "stranger" }},
		{"", constraint("not_before:2030-01-01T12:00:00Z")},
		{TokenPolicyViolated, constraint("not_before:2030-01-01T12:00:01")},
		{TokenPolicyViolated, constraint("not_before:soon")},
		{"", constraint("peer_sovereign:coder")},
		{TokenPolicyViolated, constraint("peer_sovereign:guard-1")},
		{"", constraint("guard:guard-1")},
		{TokenPolicyViolated, constraint("guard:guard-2")},
		{Revoked, func(s *scene) { s.ledger.revoked = "token t" }},
		{Revoked, func(s *scene) { s.ledger.revoked = "decision d" }},
		{Revoked, func(s *scene) { s.ledger.revoked = "agreement a" }},
		{Revoked, func(s *scene) { s.ledger.revoked = "agent coder" }},
		{"", func(s *scene) { s.ledger.revoked = "token d" }},
		{GuardFrozen, func(s *scene) { s.ledger.frozen = true }},
		{"", func(s *scene) { s.request.EnvNames = []string{"PATH", "LC_ALL"} }},
		{EnvNotAllowed, func(s *scene) { s.request.EnvNames = []string{"HOME"} }},
		{"", func(s *scene) { s.request.EnvNames, s.policy.PassEnv = []string{"HOME"}, []string{"HOME"} }},
		{StdinNotAllowed, func(s *scene) { s.request.Stdin = []byte("x") }},
		{CommandNotInAllowlist, func(s *scene) { s.request.Argv = nil }},
		{CommandForbidden, func(s *scene) { s.request.Argv = []string{"echo", "hello", "never"} }},
		{CwdNotAllowed, func(s *scene) { s.request.Argv, s.request.Directory = []string{"echo", "hello", "x"}, "/usr" }},
		{MalformedRequest, func(s *scene) { s.request.Argv = []string{"echo", "hello", "a\x00b"} }},
		{MalformedRequest, func(s *scene) { s.request.Directory = "relative" }},
		{RequestTooLarge, func(s *scene) { s.request.Argv = []string{"echo", "hello", strings.Repeat("a", maxArgvBytes)} }},
		{CapabilityNotAuthorized, func(s *scene) { s.request.Argv, s.token.Capabilities = []string{"sleep", "1"}, []string{"run"} }},
		{CapabilityNotAuthorized, func(s *scene) { s.request.Argv, s.request.Capability = []string{"sleep", "1"}, "run" }},
		{CapabilityNotAuthorized, func(s *scene) { s.token.Capabilities = nil }},
		{"", agent(Agent{UID: new(uint32(7))}, unix)},
		{PeerNotAllowed, agent(Agent{UID: new(uint32(8))}, unix)},
		{PeerNotAllowed, agent(Agent{UID: new(uint32(0))}, Peer{Transport: TransportTCP})},
		{"", agent(Agent{Confined: true}, confined)},
		{ConfinementRequired, agent(Agent{Confined: true}, unix)},
		{PeerNotAllowed, agent(Agent{}, Peer{Transport: TransportUnix, ConfinedAgent: "other"})},
		{SandboxRequired, func(s *scene) { s.request.Peer = confined }},
	} {
		s := newScene(t)
		if c.apply(s); s.reason() != c.reason {
			t.Errorf("case %d: want %q, got %q", i, c.reason, s.reason())
		}
	}
}

func TestPermitHasTheGravestConsequenceAndTheRightCapability(t *testing.T) {
	for _, c := range []struct {
		argv     string
		declared rule.Consequence
		want     string
	}{
		{"true", 0, "reversible 0 run"},
		{"sleep 1", 0, "reversible 0 rest"},
		{"true", rule.Recoverable, "recoverable 1 run"},
		{"echo hello danger", rule.Reversible, "irreversible 2 run"},
	} {
		s := newScene(t)
		s.request.Argv, s.request.Consequence = strings.Fields(c.argv), c.declared
		permit, refusal := s.judge()
		if refusal != nil {
			t.Fatal(refusal)
		}
		if got := fmt.Sprint(permit.Consequence, " ", permit.Approvals, " ", permit.Capability); got != c.want {
			t.Errorf("%s: want %s, got %s", c.argv, c.want, got)
		}
	}
}

func TestARememberedSignatureCoversNoAlteredToken(t *testing.T) {
	s := newScene(t)
	s.token.Sign(operatorKey, "")
	var seen verifiedSet
	if err := seen.verify(&s.token, public(operatorKey)); err != nil {
		t.Fatal(err)
	}
	s.token.MaxInvocations = nil
	if seen.verify(&s.token, public(operatorKey)) == nil {
		t.Error("a token without its budget verified")
	}
}

func TestRefusalsShowAgentsTextAsText(t *testing.T) {
	s := newScene(t)
	s.request.Agent = "a\x1b[2J\u202e\nb"
	if _, refusal := s.judge(); strings.ContainsAny(refusal.Detail, "\x1b\u202e\n") {
		t.Errorf("%q", refusal.Detail)
	}
}
