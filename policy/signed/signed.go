// Package signed reads, writes, signs and verifies the records that carry authority and evidence:
// Genesis Mesh's decision, token, request and receipt, and GenesisGuard's own execution record.
//
// To check a record, call its Parse function and then Verify. To make one, fill it in, then call Sign and JSON.
// Verify looks at the signature alone: expiry, and whose keys to trust, are for the caller.
package signed

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/google/uuid"
)

// Error is why a record, key or time was refused. Reason is stable; Detail is for a person.
type Error struct{ Reason, Detail string }

func (e *Error) Error() string { return e.Reason + ": " + e.Detail }

func refuse(reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// shown makes outside text fit for a message: quoted, escaped and short.
func shown(text string) string {
	const limit = 64
	if len(text) > limit {
		return fmt.Sprintf("%+q...", text[:limit])
	}
	return fmt.Sprintf("%+q", text)
}

// Digest is the SHA-256 of data in lower-case hex.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// NewID is a fresh UUIDv4.
func NewID() string { return uuid.NewString() }

// Signature is an Ed25519 signature in base64. KeyID is a label: it is not signed and selects no key.
type Signature struct{ KeyID, Sig string }

func (s *Signature) members() []member {
	return []member{
		{"key_id", &s.KeyID, required},
		{"sig", &s.Sig, required},
	}
}

func sign(record model, key ed25519.PrivateKey, keyID string) *Signature {
	return &Signature{KeyID: keyID, Sig: base64.StdEncoding.EncodeToString(ed25519.Sign(key, signedForm(record)))}
}

// verify checks that one of keys signed message. A nil signature is a missing one.
func (s *Signature) verify(message []byte, keys []ed25519.PublicKey) error {
	if s == nil {
		return refuse("missing_signature", "the record is not signed; ask its issuer for a signed one")
	}
	raw, err := base64.StdEncoding.DecodeString(strings.Map(keepBase64, s.Sig))
	if err != nil || len(raw) != ed25519.SignatureSize {
		return refuse("invalid_signature", "the signature is not padded base64 of 64 bytes; get the record again from its issuer")
	}
	if !anyVerifies(keys, message, raw) {
		return refuse("invalid_signature", "the record was changed after signing, or signed with another key; check the signer's public key")
	}
	return nil
}

// keepBase64 drops what Genesis Mesh's decoder skips, so that both accept the same signatures.
func keepBase64(r rune) rune {
	if 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '+' || r == '/' || r == '=' {
		return r
	}
	return -1
}

func anyVerifies(keys []ed25519.PublicKey, message, signature []byte) bool {
	for _, key := range keys {
		// ed25519.Verify panics on a key of another length.
		if len(key) == ed25519.PublicKeySize && ed25519.Verify(key, message, signature) {
			return true
		}
	}
	return false
}

// SignCall signs the body of a gRPC call to a method such as "/genesisguard.v1.MediateService/Execute".
func SignCall(key ed25519.PrivateKey, method string, body []byte) []byte {
	return ed25519.Sign(key, callMessage(method, body))
}

// VerifyCall reports whether one of keys signed this body for this method.
func VerifyCall(keys []ed25519.PublicKey, method string, body, signature []byte) bool {
	return anyVerifies(keys, callMessage(method, body), signature)
}

// callMessage starts with a method's "/" and a record's signed form with "{", so neither passes for the other.
func callMessage(method string, body []byte) []byte {
	message := make([]byte, 0, len(method)+1+len(body))
	return append(append(append(message, method...), '\n'), body...)
}
