package signed

import "crypto/ed25519"

// Receipt is Genesis Mesh's MediatedExecutionReceipt. Anything more would break its verifiers, and belongs in a Record.
type Receipt struct {
	ID, RequestID, Agent, Capability, DecisionID string
	PID                                          int64
	ExitCode                                     *int64 // minus the signal number when killed
	MediatedAt                                   Time
	CompletedAt                                  *Time
	Guard                                        string
	Signature                                    *Signature
}

func (r *Receipt) members() []member {
	return []member{
		{"receipt_id", &r.ID, freshID},
		{"request_id", &r.RequestID, required},
		{"agent_sovereign_id", &r.Agent, required},
		{"capability", &r.Capability, required},
		{"decision_id", &r.DecisionID, required},
		{"subprocess_pid", &r.PID, required},
		{"subprocess_exit_code", orNull(&r.ExitCode), optional},
		{"mediated_at", &r.MediatedAt, required},
		{"completed_at", orNull(&r.CompletedAt), optional},
		{"guard_sovereign_id", &r.Guard, required},
		{"signature", orNull(&r.Signature), optional},
	}
}

// ParseReceipt reads a receipt without verifying it. A rejection is refused as not_a_receipt, and any other
// bad input as malformed_receipt.
func ParseReceipt(data []byte) (*Receipt, error) {
	root, err := readJSON(data, maxValues)
	if err != nil {
		return nil, refuse("malformed_receipt", "%v", err)
	}
	var receipt Receipt
	if err = decode(root, &receipt); err == nil {
		return &receipt, nil
	}
	if root.member("rejection_id") == nil {
		return nil, refuse("malformed_receipt", "%v", err)
	}
	var reason string
	if value := root.member("reason"); value != nil {
		reason = value[0].text
	}
	return nil, refuse("not_a_receipt", "this is a rejection, with the reason %s; only a command that ran to its end has a receipt", shown(reason))
}

// Sign sets the receipt's signature.
func (r *Receipt) Sign(key ed25519.PrivateKey, keyID string) { r.Signature = sign(r, key, keyID) }

// Verify checks that one of keys signed the receipt.
func (r *Receipt) Verify(keys ...ed25519.PublicKey) error {
	return r.Signature.verify(signedForm(r), keys)
}

// JSON is the receipt's wire form.
func (r *Receipt) JSON() []byte { return wireForm(r) }

// Digest is the SHA-256 of the receipt's signed form.
func (r *Receipt) Digest() string { return Digest(signedForm(r)) }

// Rejection is Genesis Mesh's MediationRejection. It is never signed.
type Rejection struct {
	ID, RequestID, Agent string
	RejectedAt           Time
	Reason               string
	Detail               *string
}

func (r *Rejection) members() []member {
	return []member{
		{"rejection_id", &r.ID, freshID},
		{"request_id", &r.RequestID, required},
		{"agent_sovereign_id", &r.Agent, required},
		{"rejected_at", &r.RejectedAt, required},
		{"reason", &r.Reason, required},
		{"detail", orNull(&r.Detail), optional},
	}
}

// ParseRejection reads a rejection.
func ParseRejection(data []byte) (*Rejection, error) { return parse[Rejection](data) }

// JSON is the rejection's wire form.
func (r *Rejection) JSON() []byte { return wireForm(r) }
