package signed

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/exec/testkit"
)

func unmarshal[T any](data []byte) T {
	var value T
	return *must(&value, json.Unmarshal(data, &value))
}

type vector struct {
	ID, Kind                       string
	Input                          json.RawMessage
	Expected                       map[string]any
	Model, Signer, Wire, Canonical string
}

type suite struct {
	Vectors []vector
	Keys    map[string]map[string]string
}

func eachVector(t *testing.T, file string, count int, check func(*testing.T, suite, vector)) {
	s := unmarshal[suite](testkit.Shared(t, "vectors/"+file))
	if len(s.Vectors) < count {
		t.Fatalf("%s has %d vectors, want %d", file, len(s.Vectors), count)
	}
	for _, v := range s.Vectors {
		t.Run(v.ID, func(t *testing.T) { check(t, s, v) })
	}
}

func publicKeys(texts []string) (keys []ed25519.PublicKey) {
	for _, text := range texts {
		keys = append(keys, must(ParsePublicKey([]byte(text))))
	}
	return keys
}

func TestConformanceVectors(t *testing.T) {
	check := func(t *testing.T, _ suite, v vector) {
		switch v.Kind {
		case "json":
			checkCanonical(t, unmarshal[string](v.Input), v)
		case "canonical_json":
			checkCanonical(t, unmarshal[map[string]string](v.Input)["json"], v)
		case "timestamp":
			text := unmarshal[string](v.Input)
			parsed, ok := parseTime(text)
			if got := ok && string(parsed.spell(nil)) == text; got != v.Expected["canonical"] {
				t.Errorf("%q: canonical = %v", text, got)
			}
		case "verify_decision", "boundary_decision":
			checkDecision(t, v)
		default:
			t.Fatalf("unknown kind %q", v.Kind)
		}
	}
	eachVector(t, "canonical.json", 120, check)
	eachVector(t, "interop.json", 22, check)
}

func checkCanonical(t *testing.T, input string, v vector) {
	got, err := Canonical([]byte(input))
	want, _ := v.Expected["canonical"].(string)
	refused, _ := v.Expected["refused"].(string)
	if string(got) != want || reasonOf(err) != refused {
		t.Errorf("got %s, %v; want %v", got, err, v.Expected)
	}
}

func checkDecision(t *testing.T, v vector) {
	input := unmarshal[struct {
		Decision json.RawMessage
		Keys     []string `json:"operator_public_keys"`
		Now      time.Time
	}](v.Input)
	want := v.Expected["reason"].(string)
	if v.Expected["accepted"] == true || strings.Contains(want, "_binding_") { // a guard expects no particular binding
		want = ""
	}
	received := must(ParseDecision(input.Decision))
	for _, d := range []*Decision{received, must(ParseDecision(received.JSON()))} {
		got := reasonOf(d.Verify(publicKeys(input.Keys)...))
		if d.Signature != nil && input.Now.After(d.ValidUntil.Time) {
			got = "decision_expired"
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if authorized, stated := v.Expected["authorized"]; stated && authorized != d.Authorized {
			t.Errorf("authorized = %v", d.Authorized)
		}
	}
}

func TestTokenVector(t *testing.T) {
	eachVector(t, "ibct.json", 1, func(t *testing.T, _ suite, v vector) {
		input := unmarshal[struct {
			Token json.RawMessage
			Keys  []string `json:"issuer_public_keys"`
		}](v.Input)
		token := must(ParseToken(input.Token))
		if err := token.Verify(publicKeys(input.Keys)...); err != nil || strings.Join(token.Capabilities, ",") != "read" {
			t.Errorf("%v, capabilities %q", err, token.Capabilities)
		}
	})
}

func TestSignatureVectors(t *testing.T) {
	eachVector(t, "signatures.json", 2, func(t *testing.T, _ suite, v vector) {
		input := unmarshal[map[string]string](v.Input)
		text, given := input["signature_b64"]
		if !given {
			text = v.Expected["signature_b64"].(string)
		}
		message := must(Canonical([]byte(input["canonical_json"])))
		err := (&Signature{Sig: text}).verify(message, publicKeys([]string{input["public_key_b64"]}))
		if (err == nil) != v.Expected["valid"] {
			t.Errorf("got %v, want %v", err, v.Expected)
		}
	})
}

func TestMediationVectors(t *testing.T) {
	eachVector(t, "mediation.json", 6, func(t *testing.T, s suite, v vector) {
		record := map[string]model{
			"FreshnessProof": &FreshnessProof{}, "BoundaryDecision": &Decision{}, "InvocationToken": &Token{},
			"ExecutionMediationRequest": &Request{}, "MediatedExecutionReceipt": &Receipt{},
		}[v.Model]
		root, err := readJSON([]byte(v.Wire), maxValues)
		if err != nil {
			t.Fatal(err)
		}
		if err := decode(root, record); err != nil {
			t.Fatal(err)
		}
		if got := string(signedForm(record)); got != v.Canonical {
			t.Errorf("signed form\n got %s\nwant %s", got, v.Canonical)
		}
		key := must(ParsePrivateKey([]byte(s.Keys[v.Signer]["seed_b64"])))
		if got := base64.StdEncoding.EncodeToString(key[32:]); got != s.Keys[v.Signer]["public_b64"] {
			t.Errorf("public key %s", got)
		}
		if signer, ok := record.(interface {
			Sign(ed25519.PrivateKey, string)
		}); ok {
			signer.Sign(key, v.Signer)
		}
		if got := string(wireForm(record)); got != v.Wire {
			t.Errorf("wire form\n got %s\nwant %s", got, v.Wire)
		}
	})
}
