package signed

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"slices"
)

// Decision is Genesis Mesh's BoundaryDecision: an operator's verdict on work under an agreement.
type Decision struct {
	ID, ContextID, AgreementID string
	Authorized                 bool
	DenialReason               *string
	GateResults                []GateResult
	MadeAt, ValidUntil         Time
	Operator                   string
	FreshnessProof             *FreshnessProof
	PolicyBinding              *PolicyBinding
	AttestationBinding         *AttestationBinding
	Signature                  *Signature

	irregular *irregular
}

// A decision is verified over what was received. Nearly always the model writes that back exactly; where it
// does not, the decision can never verify, and irregular keeps what is needed to give the right reason.
type irregular struct {
	signed, wire []byte
	fault        *Error
}

func (d *Decision) members() []member {
	return []member{
		{"decision_id", &d.ID, freshID},
		{"context_id", &d.ContextID, required},
		{"agreement_id", &d.AgreementID, required},
		{"authorized", &d.Authorized, required},
		{"denial_reason", orNull(&d.DenialReason), optional},
		{"gate_results", listOf(&d.GateResults), optional},
		{"decision_made_at", &d.MadeAt, now},
		{"decision_valid_until", &d.ValidUntil, required},
		{"operator_sovereign_id", &d.Operator, required},
		{"freshness_proof", orNull(&d.FreshnessProof), optional},
		{"policy_binding", orNull(&d.PolicyBinding), signedIfSet},
		{"attestation_binding", orNull(&d.AttestationBinding), signedIfSet},
		{"signature", orNull(&d.Signature), signedIfSet},
	}
}

// ParseDecision reads a decision without verifying it. Unknown members and spellings that are not canonical
// are left for Verify to refuse, so that a guard can report a missing signature or an expiry first.
func ParseDecision(data []byte) (*Decision, error) {
	root, err := readJSON(data, maxValues)
	if err != nil {
		return nil, err
	}
	var decision Decision
	var d decoder
	if err := d.field(root, &decision); err != nil {
		return nil, err
	}
	if fault := cmp.Or(d.unknown, d.respelled); fault != nil {
		signed := slices.DeleteFunc(slices.Collect(root.children), outsideSignature)
		decision.irregular = &irregular{canonical.members(nil, signed), wire.tree(nil, root), fault}
	}
	return &decision, nil
}

func outsideSignature(member tree) bool {
	key, null := member[0].key, member[0].kind == kindNull
	return key == "signature" || null && (key == "policy_binding" || key == "attestation_binding")
}

// Sign sets the decision's signature, over its fields as they are now.
func (d *Decision) Sign(key ed25519.PrivateKey, keyID string) {
	d.Signature, d.irregular = sign(d, key, keyID), nil
}

// Verify checks that one of keys signed the decision as it was received. Its reasons come in this order:
// missing_signature, invalid_signature, unknown_field, non_canonical_form.
func (d *Decision) Verify(keys ...ed25519.PublicKey) error {
	if d.irregular == nil {
		return d.Signature.verify(signedForm(d), keys)
	}
	if err := d.Signature.verify(d.irregular.signed, keys); err != nil {
		return err
	}
	return d.irregular.fault
}

// JSON is the decision's wire form. For a parsed decision it verifies, or fails to, as the original did.
func (d *Decision) JSON() []byte {
	if d.irregular != nil {
		return bytes.Clone(d.irregular.wire)
	}
	return wireForm(d)
}
