package policy

import (
	"slices"
	"strings"
	"time"

	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/policy/signed"
)

// issuerSkew is how far an issuer's clock may run ahead of the guard's.
const issuerSkew = time.Minute

// CheckAuthority checks the decision and the token, in Genesis Mesh's order. Judge includes it.
func (j *Judge) CheckAuthority(r *Request, ledger Ledger, now Now) *Refusal {
	if refusal := j.checkSigner(r); refusal != nil {
		return refusal
	}
	if refusal := j.checkDecision(r, now); refusal != nil {
		return refusal
	}
	if refusal := j.checkToken(r, now); refusal != nil {
		return refusal
	}
	if refusal := checkStanding(r.Token, r.Decision, ledger); refusal != nil {
		return refusal
	}
	if r.Token.AgreementID != r.Decision.AgreementID {
		return Refuse(TokenAgreementMismatch, "the token is under agreement %s and the decision under %s; send a pair from one agreement",
			Show(r.Token.AgreementID), Show(r.Decision.AgreementID))
	}
	return nil
}

func (j *Judge) checkDecision(r *Request, now Now) *Refusal {
	d := r.Decision
	switch {
	case d == nil && r.DecisionID == "":
		return Refuse(DecisionNotFound, "the request has no decision; send the one that came with the token")
	case d == nil:
		return Refuse(DecisionNotFound, "the guard has no readable decision %s; have the operator put it where --decision or --decision-dir points", Show(r.DecisionID))
	case d.Signature == nil:
		return Refuse(InvalidDecisionSignature, "decision %s is unsigned; have its operator sign it", Show(d.ID))
	case now.Latest.After(d.ValidUntil.Time):
		return Refuse(DecisionExpired, "decision %s expired at %s%s; get a new one (`genesisguard issue`)", Show(d.ID), showTime(d.ValidUntil.Time), now.setBack())
	}
	if err := j.verified.verify(d, j.policy.Operators[d.Operator]); err != nil {
		return Refuse(InvalidDecisionSignature, "decision %s does not verify with the guard's keys for operator %s (%v); get a new one, or have that key added",
			Show(d.ID), Show(d.Operator), err)
	}
	if !d.Authorized {
		return Refuse(CapabilityNotAuthorized, "decision %s is a denial; ask its operator for one that authorizes", Show(d.ID))
	}
	return nil
}

func (j *Judge) checkToken(r *Request, now Now) *Refusal {
	t := r.Token
	switch {
	case t == nil:
		return Refuse(MissingInvocationToken, "the request has no token; get one (`genesisguard issue`) and send it")
	case r.TokenID != nil && *r.TokenID != t.ID:
		return Refuse(TokenIDMismatch, "the request names token %s and carries token %s; make them agree", Show(*r.TokenID), Show(t.ID))
	case len(j.policy.TokenIssuers[t.Issuer]) == 0:
		return Refuse(UnknownTokenIssuer, "the guard has no key for token issuer %s; use a token of a trusted issuer, or have the key added", Show(t.Issuer))
	case j.verified.verify(t, j.policy.TokenIssuers[t.Issuer]) != nil:
		return Refuse(InvalidTokenSignature, "token %s is not signed by issuer %s, or was changed since; get a new one", Show(t.ID), Show(t.Issuer))
	case t.Bearer != r.Agent:
		return Refuse(TokenBearerMismatch, "the token was issued to %s and not to %s; use your own", Show(t.Bearer), Show(r.Agent))
	case now.Latest.After(t.ExpiresAt.Time):
		return Refuse(TokenExpired, "token %s expired at %s%s; get a new one (`genesisguard issue`)", Show(t.ID), showTime(t.ExpiresAt.Time), now.setBack())
	case r.Capability != "" && !slices.Contains(t.Capabilities, r.Capability):
		return lacksCapability(t, r.Capability)
	case t.IssuedAt.After(now.Latest.Add(issuerSkew)):
		return Refuse(TokenPolicyViolated, "token %s is dated %s, in the future; wait until then, or check its issuer's clock", Show(t.ID), showTime(t.IssuedAt.Time))
	}
	for _, constraint := range t.Constraints {
		if why := j.violation(constraint, t, now); why != "" {
			return Refuse(TokenPolicyViolated, "the token's constraint %s %s", Show(constraint), why)
		}
	}
	return nil
}

// violation is empty for a constraint that holds.
func (j *Judge) violation(constraint string, t *signed.Token, now Now) string {
	switch kind, value, _ := strings.Cut(constraint, ":"); {
	case kind == "not_before":
		start, err := signed.ParseConstraintTime(value)
		if err != nil {
			return "has no readable time; get a token with an ISO 8601 time there"
		}
		if now.Latest.Before(start) {
			return "is not met yet; wait until then"
		}
	case kind == "peer_sovereign" && value != t.Bearer:
		return "names someone other than its bearer; get a new token"
	case kind == "guard" && value != j.policy.Guard:
		return "ties it to another guard than " + Show(j.policy.Guard) + "; get a token for this one"
	case kind != "peer_sovereign" && kind != "guard":
		return "is of a kind that this guard cannot check; get a token without it"
	}
	return ""
}

func lacksCapability(t *signed.Token, capability string) *Refusal {
	return Refuse(CapabilityNotAuthorized, "the token lacks the capability %s (it has: %s); ask its issuer for one that has it",
		Show(capability), quote.Argv(t.Capabilities))
}

// CheckStanding repeats the checks that another request or an admin can change at any moment. Call it in
// the transaction that admits the command.
func (p *Permit) CheckStanding(ledger Ledger) *Refusal {
	return checkStanding(p.Token, p.Decision, ledger)
}

func checkStanding(t *signed.Token, d *signed.Decision, ledger Ledger) *Refusal {
	for _, authority := range authorities(t, d) {
		if why, revoked := ledger.Revoked(authority.Kind, authority.ID); revoked {
			return authority.Refusal(why)
		}
	}
	if why, frozen := ledger.Frozen(); frozen {
		return FrozenRefusal(why)
	}
	if t.MaxInvocations != nil && ledger.Uses(t.Issuer, t.ID) >= *t.MaxInvocations {
		return Refuse(TokenBudgetExhausted, "all %d uses of token %s are spent; get a new one (`genesisguard issue`)", *t.MaxInvocations, Show(t.ID))
	}
	return nil
}

// Refusal is the answer to a request that rests on this authority once it is revoked.
func (a Authority) Refusal(why string) *Refusal {
	return Refuse(Revoked, "an admin revoked %s %s%s; ask the operator for new authority", a.Kind, Show(a.ID), because(why))
}

// FrozenRefusal is the answer of a frozen guard.
func FrozenRefusal(why string) *Refusal {
	return Refuse(GuardFrozen, "an admin froze the guard%s; nothing runs until `genesisguard unfreeze`", because(why))
}

func because(why string) string {
	if why == "" {
		return ""
	}
	return " (" + why + ")"
}
