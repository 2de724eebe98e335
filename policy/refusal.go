package policy

import (
	"fmt"
	"time"

	"github.com/genesisguard/genesisguard/policy/quote"
)

// Genesis Mesh's sixteen reasons.
const (
	InvalidRequestSignature  = "invalid_request_signature"
	DecisionNotFound         = "decision_not_found"
	InvalidDecisionSignature = "invalid_decision_signature"
	DecisionExpired          = "decision_expired"
	CapabilityNotAuthorized  = "capability_not_authorized"
	MissingInvocationToken   = "missing_invocation_token"
	TokenIDMismatch          = "token_id_mismatch"
	UnknownTokenIssuer       = "unknown_token_issuer"
	InvalidTokenSignature    = "invalid_token_signature"
	TokenBearerMismatch      = "token_bearer_mismatch"
	TokenExpired             = "token_expired"
	TokenPolicyViolated      = "token_policy_violated"
	TokenBudgetExhausted     = "token_budget_exhausted"
	TokenAgreementMismatch   = "token_agreement_mismatch"
	CommandNotInAllowlist    = "command_not_in_allowlist"
	SubprocessBlocked        = "subprocess_blocked"
)

// GenesisGuard's own reasons.
const (
	MalformedRequest    = "malformed_request"
	RequestTooLarge     = "request_too_large"
	RequestExpired      = "request_expired"
	RequestReplayed     = "request_replayed"
	RequestNotFound     = "request_not_found"
	PeerNotAllowed      = "peer_not_allowed"
	ConfinementRequired = "confinement_required"
	Revoked             = "revoked"
	GuardFrozen         = "guard_frozen"
	GuardBusy           = "guard_busy"
	StorageFailed       = "storage_failed"
	CwdNotAllowed       = "cwd_not_allowed"
	EnvNotAllowed       = "env_not_allowed"
	StdinNotAllowed     = "stdin_not_allowed"
	StdinNotSigned      = "stdin_not_signed"
	CommandForbidden    = "command_forbidden"
	SandboxRequired     = "sandbox_required"
	SecretUnavailable   = "secret_unavailable"
	ApprovalRequired    = "approval_required"
	ApprovalDenied      = "approval_denied"
	TooManyHolds        = "too_many_holds"
	HoldNotFound        = "hold_not_found"
)

// Refusal is the verdict that does not allow.
type Refusal struct {
	Reason      string // stable
	Detail      string // what was wrong and what to do next
	Rule        string // the rule that matched, or the nearest one, where it came to that
	Consequence string
}

// Refuse makes a refusal. Pass the agent's own text through Show.
func Refuse(reason, format string, args ...any) *Refusal {
	return &Refusal{Reason: reason, Detail: quote.Text(fmt.Sprintf(format, args...))}
}

// Show quotes an agent's text for a refusal, and shortens it visibly if it is long.
func Show(text string) string {
	const most = 200
	if len(text) > most {
		return fmt.Sprintf("%s… (%d bytes)", quote.Word(text[:most]), len(text))
	}
	return quote.Word(text)
}

func showTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }
