package signed

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestWhatIsSignedParsesBackAndVerifies(t *testing.T) {
	_, public := testKey(1)
	_, other := testKey(2)
	eachKind(t, func(t *testing.T, k recordKind, random *rand.Rand) {
		for range 200 {
			data := k.random(random, false).JSON()
			parsed := must(k.parse(data))
			if err := parsed.Verify(nil, other, public); err != nil || !bytes.Equal(parsed.JSON(), data) {
				t.Fatalf("%v\n%s\n%s", err, data, parsed.JSON())
			}
			if reason := k.check(must(Canonical(data)), public); reason != "" {
				t.Fatalf("reordered and escaped: %s", reason)
			}
			if reasonOf(parsed.Verify(other)) != "invalid_signature" || reasonOf(parsed.Verify()) != "invalid_signature" {
				t.Fatal("verifies without the signer's key")
			}
		}
	})
}

func TestTheSignatureCoversEveryField(t *testing.T) {
	_, public := testKey(1)
	eachKind(t, func(t *testing.T, k recordKind, random *rand.Rand) {
		record := must(k.parse(k.random(random, true).JSON()))
		eachLeaf(reflect.ValueOf(record).Elem(), "", func(path string, v reflect.Value) {
			before := reflect.ValueOf(v.Interface())
			switch v.Kind() {
			case reflect.String:
				v.SetString(v.String() + "x")
			case reflect.Bool:
				v.SetBool(!v.Bool())
			default:
				v.SetZero()
			}
			want := "invalid_signature"
			if exception, ok := map[string]string{".Signature": "missing_signature", ".Signature.KeyID": ""}[path]; ok {
				want = exception
			}
			if got := reasonOf(record.Verify(public)); got != want {
				t.Errorf("changing %s: got %q, want %q", path, got, want)
			}
			v.Set(before)
		})
		if err := record.Verify(public); err != nil {
			t.Fatalf("restored: %v", err)
		}
	})
}

// signAsWritten signs a decision's text as it stands, as an issuer with other habits would.
func signAsWritten(text string) []byte {
	key, _ := testKey(1)
	sig := base64.StdEncoding.EncodeToString(ed25519.Sign(key, must(Canonical([]byte(text)))))
	return []byte(`{"signature":{"key_id":"k","sig":"` + sig + `"},` + text[1:])
}

func TestAnUnknownMemberIsRefusedAtEveryDepth(t *testing.T) {
	_, public := testKey(1)
	eachKind(t, func(t *testing.T, k recordKind, random *rand.Rand) {
		root, _ := readJSON(k.random(random, true).JSON(), anyValues)
		for i, n := range root {
			if n.kind != kindObject {
				continue
			}
			want := "unknown_field"
			if k.name == "Receipt" {
				want = "malformed_receipt"
			} else if k.name == "Decision" && i != len(root)-len(root.member("signature")) {
				want = "invalid_signature" // everywhere but in its own signature, the addition breaks that first
			}
			root[i].key += "@"
			data := wire.tree(nil, root)
			root[i].key = n.key
			if i == 0 {
				data = append([]byte(`{"extra":null,`), data[1:]...)
			} else if bytes.Contains(data, []byte(`@":{`)) {
				data = bytes.Replace(data, []byte(`@":{`), []byte(`":{"extra":null,`), 1)
			} else {
				continue // an item of a list has no key to mark; see TestDecisionReasons
			}
			if got := k.check(data, public); got != want {
				t.Errorf("in %q: got %q, want %q", n.key, got, want)
			}
		}
		if got := k.check(wire.tree(nil, root), public); got != "" {
			t.Errorf("unchanged: %s", got)
		}
	})
}

const plainDecision = `{"decision_id":"d","context_id":"c","agreement_id":"a","authorized":true,"denial_reason":null,` +
	`"gate_results":[{"gate_name":"g","passed":true,"detail":""}],"decision_made_at":"2026-01-01T00:00:00Z",` +
	`"decision_valid_until":"2026-01-01T01:00:00Z","operator_sovereign_id":"o","freshness_proof":null,"attestation_binding":` +
	`{"attestation_id":"m","subject_id":null,"issuer_sovereign_id":null,"attestation_digest":null,"revocation_seq_checked":0}}`

func TestDecisionReasons(t *testing.T) {
	key, public := testKey(1)
	for _, c := range []struct{ old, new, want string }{
		{"", "", ""},
		{`01:00:00Z`, `01:00:00`, ""},
		{`"subject_id"`, `"requester_key_id":"r","subject_id"`, ""},
		{`"passed"`, `"extra":1.5,"passed"`, "unknown_field"},
		{`"denial_reason"`, `"Denial_reason"`, "unknown_field"},
		{`01:00:00Z"`, `01:00:00+00:00","extra":1`, "unknown_field"},
		{`01:00:00Z`, `01:00:00+00:00`, "non_canonical_form"},
		{`"decision_id":"d",`, ``, "non_canonical_form"},
		{`"decision_made_at":"2026-01-01T00:00:00Z",`, ``, "non_canonical_form"},
		{`"subject_id":null,`, ``, "non_canonical_form"},
		{`"subject_id"`, `"requester_key_id":null,"subject_id"`, "non_canonical_form"},
	} {
		decision := must(ParseDecision(signAsWritten(strings.Replace(plainDecision, c.old, c.new, 1))))
		for _, d := range []*Decision{decision, must(ParseDecision(decision.JSON()))} {
			if got := reasonOf(d.Verify(public)); got != c.want {
				t.Errorf("%s: got %q, want %q", c.new, got, c.want)
			}
		}
		decision.Sign(key, "k")
		if err := must(ParseDecision(decision.JSON())).Verify(public); err != nil {
			t.Errorf("%s, signed anew: %v", c.new, err)
		}
	}
}

func TestTokenIsVerifiedOverItsModel(t *testing.T) {
	key, public := testKey(1)
	one := int64(1)
	token := Token{ID: "t", IssuedAt: At(time.Unix(0, 0)), ExpiresAt: At(time.Unix(0, 120_000_999)), Bearer: "b", MaxInvocations: &one}
	token.Sign(key, "k")
	for _, c := range []struct{ old, new, want string }{
		{`"delegation_id":null,"capabilities":[],`, "", ""},
		{`T00:00:00.120000Z`, ` 00:00:00.12+00:00`, ""},
		{`"sig":"`, `"sig":"\n`, ""},
		{`T00:00:00.120000Z`, `T01:00:00.120000+01:00`, "invalid_signature"},
		{`.120000Z`, `.120000`, "invalid_signature"},
		{`"token_id":"t",`, ``, "invalid_signature"},
		{`=="`, `"`, "invalid_signature"},
		{`"bearer_sovereign_id":"b",`, ``, "missing_field"},
		{`"capabilities"`, `"Capabilities"`, "unknown_field"},
		{`"capabilities":[]`, `"capabilities":["x"],"capabilities":[]`, "duplicate_key"},
		{`"capabilities":[]`, `"capabilities":null`, "invalid_field"},
		{`"capabilities":[]`, `"capabilities":[1]`, "invalid_field"},
		{`"capabilities":[]`, `"capabilities":[` + strings.Repeat(`"",`, maxValues) + `""]`, "too_many_values"},
		{`ions":1`, `ions":0`, "invalid_field"},
		{`ions":1`, `ions":"1"`, "invalid_field"},
		{`ions":1`, `ions":1.0`, "invalid_field"},
		{`ions":1`, `ions":9223372036854775808`, "invalid_field"},
		{`"1970-01-01T00:00:00Z"`, `0`, "invalid_field"},
	} {
		data := bytes.Replace(token.JSON(), []byte(c.old), []byte(c.new), 1)
		if got := kindOf(ParseToken).check(data, public); got != c.want || bytes.Equal(data, token.JSON()) {
			t.Errorf("%.60s to %.60s: got %q, want %q", c.old, c.new, got, c.want)
		}
	}
}

func TestReceiptsAndRejectionsAreToldApart(t *testing.T) {
	rejection := &Rejection{ID: "j", RequestID: "r", Agent: "a", RejectedAt: At(time.Unix(0, 0)), Reason: "token_expired\x1b[2J"}
	if got := must(ParseRejection(rejection.JSON())); !reflect.DeepEqual(got, rejection) {
		t.Errorf("got %+v", got)
	}
	wantError(t, errorOf(ParseReceipt(rejection.JSON())), "not_a_receipt: ", `token_expired\x1b`)
	wantError(t, errorOf(ParseRejection((&Receipt{}).JSON())), "missing_field: ")
	for _, text := range []string{"", "[]", `["rejection_id"]`, "null", "{}"} {
		wantError(t, errorOf(ParseReceipt([]byte(text))), "malformed_receipt: ")
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	_, public := testKey(1)
	eachKind(t, func(t *testing.T, k recordKind, random *rand.Rand) {
		data := string(k.random(random, true).JSON())
		if got := k.check([]byte("{\r\n\t"+data[1:]+"\r\n\r\n"), public); got != "" {
			t.Errorf("CRLF: %s", got)
		}
		for _, mark := range []string{"\ufeff", "\xff\xfe"} {
			wantError(t, errorOf(k.parse([]byte(mark+data))), "invalid_json", "UTF-8 without a BOM")
		}
	})
}

func TestRecordMembersAreAllRequired(t *testing.T) {
	record := Record{Version: RecordVersion, Argv: make([]string, 2*maxValues)}
	if got := must(ParseRecord(record.JSON())); len(got.Argv) != len(record.Argv) || reasonOf(got.Verify()) != "missing_signature" {
		t.Error("a large unsigned record did not come back as it was")
	}
	record.Argv = nil
	root, _ := readJSON(record.JSON(), anyValues)
	for i, n := range root {
		if i > 0 && n.key != "signature" {
			root[i].key = "other"
			wantError(t, errorOf(ParseRecord(wire.tree(nil, root))), "missing_field: ", n.key)
			root[i].key = n.key
		}
	}
	wantError(t, errorOf(ParseRecord([]byte(`{"record_version":2,"new":1}`))), "unsupported_version: record_version is 2")
}

func TestRecordCoversOnlyItsOwnReceipt(t *testing.T) {
	for want, change := range map[string]func(*Record, *Receipt){
		"":                   func(*Record, *Receipt) {},
		"request_id":         func(r *Record, _ *Receipt) { r.RequestID = "x" },
		"agent_sovereign_id": func(r *Record, _ *Receipt) { r.Agent = "x" },
		"guard_sovereign_id": func(r *Record, _ *Receipt) { r.Guard = "x" },
		"capability":         func(r *Record, _ *Receipt) { r.Capability = "x" },
		"decision_id":        func(r *Record, _ *Receipt) { r.DecisionID = "x" },
		"exit_code":          func(r *Record, _ *Receipt) { r.ExitCode = nil },
		"receipt_digest":     func(_ *Record, r *Receipt) { r.PID++ },
	} {
		receipt := &Receipt{Capability: "not UTF-8 \xff", ExitCode: new(int64)}
		record := &Record{Version: RecordVersion, Capability: receipt.Capability, ExitCode: new(int64), ReceiptDigest: receipt.Digest()}
		change(record, receipt)
		if err := must(ParseRecord(record.JSON())).Covers(receipt); want != "" {
			wantError(t, err, "receipt_mismatch: ", want)
		} else if err != nil {
			t.Error(err)
		}
	}
	wantError(t, new(Record).Covers(nil), "no receipt")
}

func TestCallIsBoundToItsMethodAndBody(t *testing.T) {
	key, public := testKey(1)
	_, other := testKey(2)
	keys, body := []ed25519.PublicKey{other, public}, []byte("body")
	signature := SignCall(key, "/s/Explain", body)
	if !VerifyCall(keys, "/s/Explain", body, signature) || !ed25519.Verify(public, []byte("/s/Explain\nbody"), signature) {
		t.Error("the call does not verify")
	}
	if VerifyCall(keys, "/s/Execute", body, signature) || VerifyCall(keys, "/s/Explain", body[1:], signature) ||
		VerifyCall(keys[:1], "/s/Explain", body, signature) || VerifyCall(keys, "/s/Explain", body, nil) {
		t.Error("a changed call verifies")
	}
}
