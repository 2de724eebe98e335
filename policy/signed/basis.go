package signed

// The parts of a decision that say what it was based on. Its signature covers them; a guard does not judge them.

// GateResult is one check that the operator made. An authorized decision can hold failed ones that were only observed.
type GateResult struct {
	Name   string
	Passed bool
	Detail string
}

func (g *GateResult) members() []member {
	return []member{
		{"gate_name", &g.Name, required},
		{"passed", &g.Passed, required},
		{"detail", &g.Detail, required},
	}
}

// FreshnessProof says how recent the revocation feed behind a decision was.
type FreshnessProof struct {
	ID, FeedSovereign      string
	FeedSequence           int64
	FeedDigest             string
	AttestedAt, ValidUntil Time
	Issuer                 string
	Signature              *Signature
}

func (p *FreshnessProof) members() []member {
	return []member{
		{"proof_id", &p.ID, freshID},
		{"feed_sovereign_id", &p.FeedSovereign, required},
		{"feed_sequence", atLeast{&p.FeedSequence, 0}, required},
		{"feed_digest", &p.FeedDigest, required},
		{"attested_at", &p.AttestedAt, now},
		{"proof_valid_until", &p.ValidUntil, required},
		{"issuer_sovereign_id", &p.Issuer, required},
		{"signature", orNull(&p.Signature), optional},
	}
}

// PolicyBinding names the operator's policies that produced a decision.
type PolicyBinding struct {
	Policies          []AppliedPolicy
	PolicySetDigest   string
	GateEvaluations   []GateEvaluation
	ContextDigest     string
	RegistryGateTypes []string
	ResolutionStatus  string
	ResolutionFailure *string
}

func (b *PolicyBinding) members() []member {
	return []member{
		{"policies", listOf(&b.Policies), optional},
		{"policy_set_digest", &b.PolicySetDigest, required},
		{"gate_evaluations", listOf(&b.GateEvaluations), optional},
		{"context_digest", &b.ContextDigest, required},
		{"registry_gate_types", listOf(&b.RegistryGateTypes), optional},
		{"resolution_status", oneOf{&b.ResolutionStatus, []string{"resolved", "failed"}}, required},
		{"resolution_failure", orNull(&b.ResolutionFailure), optional},
	}
}

// AppliedPolicy is one version of one policy.
type AppliedPolicy struct {
	ID               string
	Version          int64
	Digest, SignedBy string
}

func (p *AppliedPolicy) members() []member {
	return []member{
		{"policy_id", &p.ID, required},
		{"version", &p.Version, required},
		{"policy_digest", &p.Digest, required},
		{"signed_by", &p.SignedBy, required},
	}
}

// GateEvaluation is the outcome of one gate of one policy.
type GateEvaluation struct {
	PolicyID         string
	PolicyVersion    int64
	GateID, GateType string
	Order            int64
	Mode             string
	Passed           bool
	Outcome          string
}

func (e *GateEvaluation) members() []member {
	return []member{
		{"policy_id", &e.PolicyID, required},
		{"policy_version", &e.PolicyVersion, required},
		{"gate_id", &e.GateID, required},
		{"gate_type", &e.GateType, required},
		{"order", &e.Order, required},
		{"mode", oneOf{&e.Mode, []string{"enforce", "observe"}}, required},
		{"passed", &e.Passed, required},
		{"outcome", oneOf{&e.Outcome, []string{"pass", "fail", "missing_context", "invalid_context", "gate_error"}}, required},
	}
}

// AttestationBinding names the membership attestation that a decision rests on.
type AttestationBinding struct {
	ID                      string
	Subject, Issuer, Digest *string
	RevocationSequence      int64
	RequesterKeyID          *string
}

func (b *AttestationBinding) members() []member {
	return []member{
		{"attestation_id", &b.ID, required},
		{"subject_id", orNull(&b.Subject), optional},
		{"issuer_sovereign_id", orNull(&b.Issuer), optional},
		{"attestation_digest", orNull(&b.Digest), optional},
		{"revocation_seq_checked", atLeast{&b.RevocationSequence, 0}, optional},
		{"requester_key_id", orNull(&b.RequesterKeyID), writtenIfSet},
	}
}
