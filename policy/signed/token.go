package signed

import "crypto/ed25519"

// Token is Genesis Mesh's InvocationToken: an issuer's grant of capabilities to one bearer.
type Token struct {
	ID                          string
	IssuedAt, ExpiresAt         Time
	Issuer, Bearer, AgreementID string
	DelegationID                *string
	Capabilities                []string
	MaxInvocations              *int64 // nil is unlimited
	Constraints                 []string
	Signature                   *Signature
}

func (t *Token) members() []member {
	return []member{
		{"token_id", &t.ID, freshID},
		{"issued_at", &t.IssuedAt, required},
		{"expires_at", &t.ExpiresAt, required},
		{"issuer_sovereign_id", &t.Issuer, required},
		{"bearer_sovereign_id", &t.Bearer, required},
		{"agreement_id", &t.AgreementID, required},
		{"delegation_id", orNull(&t.DelegationID), optional},
		{"capabilities", listOf(&t.Capabilities), optional},
		{"max_invocations", atLeast{orNull(&t.MaxInvocations), 1}, optional},
		{"policy_constraints", listOf(&t.Constraints), optional},
		{"signature", orNull(&t.Signature), optional},
	}
}

// ParseToken reads a token without verifying it.
func ParseToken(data []byte) (*Token, error) { return parse[Token](data) }

// Sign sets the token's signature.
func (t *Token) Sign(key ed25519.PrivateKey, keyID string) { t.Signature = sign(t, key, keyID) }

// Verify checks that one of keys signed the token.
func (t *Token) Verify(keys ...ed25519.PublicKey) error {
	return t.Signature.verify(signedForm(t), keys)
}

// JSON is the token's wire form.
func (t *Token) JSON() []byte { return wireForm(t) }
