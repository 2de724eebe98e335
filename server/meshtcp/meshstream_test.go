//go:build mesh

package meshtcp_test

import (
	"crypto/ed25519"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// draft is a valid request and its authority, which changes spoil or vary before they are signed.
type draft struct {
	*signed.Request
	token                                      *signed.Token
	decision                                   *signed.Decision
	requestSigner, tokenSigner, decisionSigner string // "" leaves it unsigned
	unfiled                                    bool
	rewrite                                    func(string) string
}

func in(d time.Duration) signed.Time { return signed.At(time.Now().Add(d)) }

func constrain(constraint string) func(*draft) {
	return func(d *draft) { d.token.Constraints = append(d.token.Constraints, constraint) }
}

func replace(old, replacement string) func(*draft) {
	return func(d *draft) {
		d.rewrite = func(text string) string { return strings.Replace(text, old, replacement, 1) }
	}
}

// alike are the changes on which both guards must agree, alone and together.
var alike = map[string]func(*draft){
	"unsigned request":  func(d *draft) { d.requestSigner = "" },
	"another's request": func(d *draft) { d.requestSigner = "other" },
	"unknown agent":     func(d *draft) { d.Agent = "stranger" },
	"altered request":   replace(`"requested_capability":"`, `"requested_capability":"x`),
	"no decision":       func(d *draft) { d.unfiled = true },
	"unsigned decision": func(d *draft) { d.decisionSigner = "" },
	"forged decision":   func(d *draft) { d.decisionSigner = "coder" },
	"unknown operator":  func(d *draft) { d.decision.Operator = "stranger" },
	"expired decision":  func(d *draft) { d.decision.ValidUntil = in(-time.Minute) },
	"denial":            func(d *draft) { d.decision.Authorized, d.decision.DenialReason = false, new("no") },
	"failed gate":       func(d *draft) { d.decision.GateResults = []signed.GateResult{{Name: "é", Detail: "<&>"}} },
	"attested decision": func(d *draft) {
		d.decision.AttestationBinding = &signed.AttestationBinding{ID: "a", Subject: new("coder")}
	},
	"no token":            func(d *draft) { d.Token = nil },
	"no token id":         func(d *draft) { d.TokenID = nil },
	"wrong token id":      func(d *draft) { d.TokenID = new("another") },
	"unknown issuer":      func(d *draft) { d.token.Issuer = "stranger" },
	"unsigned token":      func(d *draft) { d.tokenSigner = "" },
	"forged token":        func(d *draft) { d.tokenSigner = "coder" },
	"another's token":     func(d *draft) { d.token.Bearer = "other" },
	"expired token":       func(d *draft) { d.token.ExpiresAt = in(-time.Minute) },
	"delegated token":     func(d *draft) { d.token.DelegationID = new("d") },
	"other capability":    func(d *draft) { d.Capability = "fly" },
	"wildcard capability": func(d *draft) { d.token.Capabilities = []string{"*"} },
	"shared budget":       func(d *draft) { d.token.ID, d.token.MaxInvocations = "shared", new(int64(3)) },
	"other agreement":     func(d *draft) { d.token.AgreementID = "another" },
	"begun":               constrain("not_before:2020-01-01"),
	"begun, with offset":  constrain("not_before:2020-01-01 10:00:00.5+0200"),
	"not begun":           constrain("not_before:2999-01-01T00:00:00Z"),
	"unreadable time":     constrain("not_before:soon"),
	"own peer":            constrain("peer_sovereign:coder"),
	"other peer":          constrain("peer_sovereign:guard-1"),
	"unknown constraint":  constrain("weather:fine"),
	"no command":          func(d *draft) { d.Command = nil },
	"unlisted command":    func(d *draft) { d.Command = []string{"echo"} },
	"extra argument":      func(d *draft) { d.Command = []string{"false", "x"} },
	"by its path":         func(d *draft) { d.Command = []string{"/usr/bin/true"} },
	"failing command":     func(d *draft) { d.Command = []string{"false"} },
	"missing program":     func(d *draft) { d.Command = []string{"no-such-program"} },
	"empty tail":          func(d *draft) { d.Command = []string{"true", "--"} },
	"awkward tail":        func(d *draft) { d.Command = []string{"true", "--", "", "é😀\u2028\x7f", "\"\\/<>&\n\t\x01"} },
	"common variables":    func(d *draft) { d.EnvNames = []string{"PATH", "LANG"} },
	"whole second":        func(d *draft) { d.RequestedAt = signed.At(time.Now().Truncate(time.Second)) },
	"respelled time":      replace(`Z","signature"`, `+00:00","signature"`),
	"spaced out":          replace(`,"`, " ,\r\n \""),
	"default left out":    replace(`"allowed_env_vars":[],`, ""),
}

// twins are both guards, on one site.
type twins struct {
	*guardtest.Site
	theirs, ours string
}

func startTwins(t *testing.T) twins {
	theirs, ours := programs(t)
	site := guardtest.New(t, "")
	site.Write("decisions/README", "", 0o644)
	_, theirPort := theirs.start(site, guardFlags)
	_, ourPort := ours.start(site, guardFlags)
	return twins{site, "127.0.0.1:" + theirPort, "127.0.0.1:" + ourPort}
}

// send returns each guard's outcome for the same bytes.
func (w twins) send(changes ...func(*draft)) (theirs, ours string) {
	d := &draft{requestSigner: "coder", tokenSigner: "operator", decisionSigner: "operator", rewrite: strings.Clone}
	d.token, d.decision = guardtest.Authority("coder", nil)
	d.Request = unsigned(d.token, d.decision, "true")
	for _, change := range changes {
		change(d)
	}
	d.token.Signature, d.decision.Signature = nil, nil
	signAs := func(signer string, sign func(ed25519.PrivateKey, string)) {
		if signer != "" {
			sign(guardtest.Key(signer), signer)
		}
	}
	signAs(d.decisionSigner, d.decision.Sign)
	signAs(d.tokenSigner, d.token.Sign)
	signAs(d.requestSigner, d.Sign)
	if !d.unfiled {
		w.Write("decisions/"+d.decision.ID+".json", string(d.decision.JSON()), 0o644)
	}
	request := []byte(d.rewrite(string(d.JSON())))
	return outcome(exchange(w.T, w.theirs, request)), outcome(exchange(w.T, w.ours, request))
}

func TestMeshGivesTheSameReasons(t *testing.T) {
	t.Parallel()
	w, random, seen := startTwins(t), rand.New(rand.NewPCG(1, 2)), map[string]int{}
	names := slices.Sorted(maps.Keys(alike))
	for i := range 1000 {
		picked := []string{names[i%len(names)]}
		for range random.IntN(4) * min(i/len(names), 1) {
			picked = append(picked, names[random.IntN(len(names))])
		}
		var changes []func(*draft)
		for _, name := range picked {
			changes = append(changes, alike[name])
		}
		theirs, ours := w.send(changes...)
		if seen[ours]++; theirs != ours {
			t.Errorf("request %d, %q: theirs %s, ours %s", i, picked, theirs, ours)
		}
	}
	if t.Log(seen); len(seen) != 17 {
		t.Errorf("the stream must meet a run and all sixteen reasons")
	}
}

func TestMeshDiffersWhereTheManualSays(t *testing.T) {
	t.Parallel()
	w := startTwins(t)
	fixedID := func(d *draft) { d.ID = "fixed" }
	for _, c := range []struct {
		name         string
		change       func(*draft)
		theirs, ours string
	}{
		{"first use of an id", fixedID, ran, ran},
		{"that id, with another command", func(d *draft) { d.ID, d.Command = "fixed", []string{"false"} }, ran, "request_replayed"},
		{"an old request", func(d *draft) { d.RequestedAt = in(-time.Hour) }, ran, "request_expired"},
		{"a token from the future", func(d *draft) { d.token.IssuedAt = in(time.Hour) }, ran, "token_policy_violated"},
		{"a token for this guard", constrain("guard:guard-1"), "token_policy_violated", ran},
		{"any variable", func(d *draft) { d.EnvNames = []string{"HOME"} }, ran, "env_not_allowed"},
		{"no capability", func(d *draft) { d.Capability = "" }, "capability_not_authorized", ran},
		{"a NUL in an argument", func(d *draft) { d.Command = []string{"true", "--", "\x00"} }, "subprocess_blocked", "malformed_request"},
		{"a duplicate key", replace("{", `{"request_id":"x",`), ran, "malformed_request"},
		{"an unsigned member", replace("{", `{"note":"x",`), ran, "malformed_request"},
		{"a byte order mark", replace("{", "\ufeff{"), ran, "malformed_request"},
		{"not JSON", replace("{", "<"), "subprocess_blocked", "malformed_request"},
		{"a missing member", replace(`"requested_capability":"run",`, ""), "subprocess_blocked", "malformed_request"},
		{"an expiry with no offset", func(d *draft) {
			d.token.ExpiresAt = signed.At(time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC))
			token, err := signed.ParseToken([]byte(strings.Replace(string(d.token.JSON()), "2999-01-01T00:00:00Z", "2999-01-01T00:00:00", 1)))
			guardtest.Must(t, err)
			*d.token = *token
		}, "subprocess_blocked", ran},
		{"a decision with requester_key_id", func(d *draft) {
			d.decision.AttestationBinding = &signed.AttestationBinding{ID: "a", RequesterKeyID: new("k")}
		}, "decision_not_found", ran},
	} {
		if theirs, ours := w.send(c.change); theirs != c.theirs || ours != c.ours {
			t.Errorf("%s: want %s and %s, got theirs %s and ours %s", c.name, c.theirs, c.ours, theirs, ours)
		}
	}
}

func TestMeshReadsFilesLessStrictly(t *testing.T) {
	t.Parallel()
	theirs, ours := programs(t)
	w := startTwins(t)
	token, decision := guardtest.Authority("coder", nil)
	annotated := func(record []byte) string { return `{"note":"unsigned",` + string(record[1:]) }
	path := w.Write("decisions/d.json", annotated(decision.JSON()), 0o644)
	request := sign(unsigned(token, decision, "true"))
	expect(t, "theirs, from a directory", exchange(t, w.theirs, request), "decision_not_found")
	expect(t, "ours, from a directory", exchange(t, w.ours, request), "invalid_decision_signature")

	_, port := theirs.start(w.Site, identityFlags+trustFlags+allowlistFlags+"--decision "+path)
	receipt := exchange(t, "127.0.0.1:"+port, request)
	expect(t, "theirs, from --decision", receipt, ran)
	w.Write("receipt.json", annotated(receipt), 0o644)
	const verify = "verify --receipt receipt.json --guard-key keys/guard.pub"
	theirs.must(w.Site, verify)
	if end := ours.run(w.Site, verify); end.Code != 1 || !strings.HasPrefix(end.Stderr, "[FAIL] malformed_receipt") {
		t.Errorf("a receipt with an unsigned member: %+v", end)
	}
}
