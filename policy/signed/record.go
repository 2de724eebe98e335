package signed

import (
	"bytes"
	"crypto/ed25519"
	"strconv"
)

// RecordVersion is the only Record.Version that ParseRecord reads.
const RecordVersion = 1

// The ways in which an admitted command ends.
const (
	OutcomeExited      = "exited"
	OutcomeTimedOut    = "timed_out"
	OutcomeCancelled   = "cancelled"
	OutcomeRevoked     = "revoked"
	OutcomeFrozen      = "frozen"
	OutcomeSpawnFailed = "spawn_failed"
	OutcomeUnknown     = "outcome_unknown"
)

// Record is the execution record: what ran, on whose authority, under what confinement, and how it ended.
type Record struct {
	Version                                              int64
	ID                                                   string
	RequestID, Agent, Guard, Capability                  string
	ReceiptDigest                                        string // empty when there is no receipt
	TokenID, TokenIssuer, DecisionID, AgreementID        string
	Peer                                                 Peer
	Rule, RuleDigest, PolicyDigest                       string
	Argv                                                 []string
	Executable, ExecutableDigest, Directory, Consequence string
	HoldID                                               string
	Approvers                                            []string
	GrantID                                              string
	Secrets                                              []string // names, never values
	Sandbox                                              Sandbox
	Mode                                                 string // advisory or mandatory
	Outcome                                              string
	ExitCode                                             *int64 // minus the signal number when killed
	AdmittedAt, CompletedAt                              Time
	Stdout, Stderr                                       Output
	Signature                                            *Signature
}

func (r *Record) members() []member {
	return []member{
		{"record_version", &r.Version, required},
		{"record_id", &r.ID, required},
		{"request_id", &r.RequestID, required},
		{"agent_sovereign_id", &r.Agent, required},
		{"guard_sovereign_id", &r.Guard, required},
		{"capability", &r.Capability, required},
		{"receipt_digest", &r.ReceiptDigest, required},
		{"token_id", &r.TokenID, required},
		{"token_issuer", &r.TokenIssuer, required},
		{"decision_id", &r.DecisionID, required},
		{"agreement_id", &r.AgreementID, required},
		{"peer", &r.Peer, required},
		{"rule", &r.Rule, required},
		{"rule_digest", &r.RuleDigest, required},
		{"policy_digest", &r.PolicyDigest, required},
		{"argv", listOf(&r.Argv), required},
		{"executable", &r.Executable, required},
		{"executable_digest", &r.ExecutableDigest, required},
		{"directory", &r.Directory, required},
		{"consequence", &r.Consequence, required},
		{"hold_id", &r.HoldID, required},
		{"approvers", listOf(&r.Approvers), required},
		{"grant_id", &r.GrantID, required},
		{"secrets", listOf(&r.Secrets), required},
		{"sandbox", &r.Sandbox, required},
		{"mode", &r.Mode, required},
		{"outcome", &r.Outcome, required},
		{"exit_code", orNull(&r.ExitCode), required},
		{"admitted_at", &r.AdmittedAt, required},
		{"completed_at", &r.CompletedAt, required},
		{"stdout", &r.Stdout, required},
		{"stderr", &r.Stderr, required},
		{"signature", orNull(&r.Signature), optional},
	}
}

// Peer is who made the call, as the kernel reported it.
type Peer struct {
	Transport string // unix, tcp or direct
	UID, PID  int64  // -1 when unknown
}

func (p *Peer) members() []member {
	return []member{
		{"transport", &p.Transport, required},
		{"uid", &p.UID, required},
		{"pid", &p.PID, required},
	}
}

// Sandbox is the confinement that was in force.
type Sandbox struct {
	Kind        string // strict, open or none
	LandlockABI int64
	Network     string // none, hosts or all
	Hosts       []string
	UnixSockets bool
	UID         int64
}

func (s *Sandbox) members() []member {
	return []member{
		{"kind", &s.Kind, required},
		{"landlock_abi", &s.LandlockABI, required},
		{"network", &s.Network, required},
		{"hosts", listOf(&s.Hosts), required},
		{"unix_sockets", &s.UnixSockets, required},
		{"uid", &s.UID, required},
	}
}

// Output describes one stream as it was delivered.
type Output struct {
	SHA256    string
	Bytes     int64
	Truncated bool
}

func (o *Output) members() []member {
	return []member{
		{"sha256", &o.SHA256, required},
		{"bytes", &o.Bytes, required},
		{"truncated", &o.Truncated, required},
	}
}

// ParseRecord reads a record, signed or not, without verifying it. It has no limit on size, so that
// whatever a guard has written can be read back.
func ParseRecord(data []byte) (*Record, error) {
	root, err := readJSON(data, anyValues)
	if err != nil {
		return nil, err
	}
	// The version comes first: another version's members would only give a misleading error.
	if v := root.member("record_version"); v != nil && v[0].kind == kindInteger && v[0].text != strconv.Itoa(RecordVersion) {
		return nil, refuse("unsupported_version", "record_version is %s and this program reads %d; use the release that wrote the record",
			v[0].text, RecordVersion)
	}
	var record Record
	if err := decode(root, &record); err != nil {
		return nil, err
	}
	return &record, nil
}

// Sign sets the record's signature.
func (r *Record) Sign(key ed25519.PrivateKey, keyID string) { r.Signature = sign(r, key, keyID) }

// Verify checks that one of keys signed the record.
func (r *Record) Verify(keys ...ed25519.PublicKey) error {
	return r.Signature.verify(signedForm(r), keys)
}

// JSON is the record's wire form.
func (r *Record) JSON() []byte { return wireForm(r) }

// Covers checks that the record and the receipt describe the same run. It verifies neither signature.
func (r *Record) Covers(receipt *Receipt) error {
	if receipt == nil {
		return refuse("receipt_mismatch", "there is no receipt to compare with the record")
	}
	digest := receipt.Digest()
	var ours, theirs []byte
	for _, shared := range []struct {
		name         string
		ours, theirs any
	}{
		{"request_id", &r.RequestID, &receipt.RequestID},
		{"agent_sovereign_id", &r.Agent, &receipt.Agent},
		{"guard_sovereign_id", &r.Guard, &receipt.Guard},
		{"capability", &r.Capability, &receipt.Capability},
		{"decision_id", &r.DecisionID, &receipt.DecisionID},
		{"exit_code", orNull(&r.ExitCode), orNull(&receipt.ExitCode)},
		{"receipt_digest", &r.ReceiptDigest, &digest},
	} {
		// Compared as signed, so that the answer is the same before and after a trip over the wire.
		ours, theirs = canonical.field(ours[:0], shared.ours), canonical.field(theirs[:0], shared.theirs)
		if !bytes.Equal(ours, theirs) {
			return refuse("receipt_mismatch", "the record and the receipt differ in %s; use the pair from one run", shared.name)
		}
	}
	return nil
}
