package signed

import (
	"crypto/ed25519"
	"testing"
	"time"
)

// BenchmarkRecords sets the work around a signature beside the signature itself, for records of usual size.
func BenchmarkRecords(b *testing.B) {
	key, public := testKey(1)
	id, digest, now := NewID(), Digest(nil), At(time.Now())
	records := map[string]signable{
		"Decision": must(ParseDecision([]byte(plainDecision))),
		"Token":    &Token{ID: id, IssuedAt: now, ExpiresAt: now, Issuer: "operator-a", Bearer: "coder", AgreementID: id, Capabilities: []string{"git"}},
		"Receipt":  &Receipt{ID: id, RequestID: id, Agent: "coder", DecisionID: id, MediatedAt: now, CompletedAt: &now, Guard: "guard-1"},
		"Record": &Record{
			Version: RecordVersion, ID: id, RequestID: id, TokenID: id, DecisionID: id, AgreementID: id, Argv: []string{"git", "status"},
			ReceiptDigest: digest, RuleDigest: digest, PolicyDigest: digest, ExecutableDigest: digest,
			AdmittedAt: now, CompletedAt: now, Stdout: Output{SHA256: digest}, Stderr: Output{SHA256: digest},
		},
	}
	run := func(name string, step func()) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				step()
			}
		})
	}
	for _, k := range recordKinds() {
		if record := records[k.name]; record != nil {
			record.Sign(key, "k")
			data := record.JSON()
			run(k.name+"/parse", func() { must(k.parse(data)) })
			run(k.name+"/signed", func() { signedForm(record) })
			run(k.name+"/wire", func() { record.JSON() })
		}
	}
	message := signedForm(records["Receipt"])
	signature := ed25519.Sign(key, message)
	run("Ed25519/sign", func() { ed25519.Sign(key, message) })
	run("Ed25519/verify", func() { ed25519.Verify(public, message, signature) })
}
