package signed

import "crypto/ed25519"

// Request is Genesis Mesh's ExecutionMediationRequest. Its signature covers the token, and the token's signature.
type Request struct {
	ID, Agent, Capability, DecisionID string
	TokenID                           *string
	Token                             *Token
	Command, EnvNames                 []string
	RequestedAt                       Time
	Signature                         *Signature
}

func (r *Request) members() []member {
	return []member{
		{"request_id", &r.ID, freshID},
		{"agent_sovereign_id", &r.Agent, required},
		{"requested_capability", &r.Capability, required},
		{"decision_id", &r.DecisionID, required},
		{"token_id", orNull(&r.TokenID), optional},
		{"invocation_token", orNull(&r.Token), optional},
		{"subprocess_command", listOf(&r.Command), required},
		{"allowed_env_vars", listOf(&r.EnvNames), optional},
		{"requested_at", &r.RequestedAt, required},
		{"signature", orNull(&r.Signature), optional},
	}
}

// ParseRequest reads a request without verifying it or its token.
func ParseRequest(data []byte) (*Request, error) { return parse[Request](data) }

// Sign sets the request's signature.
func (r *Request) Sign(key ed25519.PrivateKey, keyID string) { r.Signature = sign(r, key, keyID) }

// Verify checks that one of keys signed the request.
func (r *Request) Verify(keys ...ed25519.PublicKey) error {
	return r.Signature.verify(signedForm(r), keys)
}

// JSON is the request's wire form.
func (r *Request) JSON() []byte { return wireForm(r) }
