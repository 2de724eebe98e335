package guard

import (
	"slices"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/rule"
	"github.com/genesisguard/genesisguard/store"
)

// Explanation is what Execute would do. Its Status is Ran for a command that would run.
type Explanation struct {
	Status Status
	policy.Refusal
}

// Explain judges as Execute does, and runs, spends and holds nothing.
func (g *Guard) Explain(r *policy.Request) Explanation {
	if refusal := g.enter(r); refusal != nil {
		return Explanation{Refused, *refusal}
	}
	defer g.leave(r)
	p, refusal := g.judge(r)
	if refusal != nil {
		return Explanation{Refused, *refusal}
	}
	var c clearance
	if err := g.store.View(func(tx *store.Tx) { c = p.clear(tx, g.now()) }); err != nil {
		return Explanation{Refused, *g.storageFailed(err)}
	}
	return p.explain(c)
}

// ExplainOffline judges a command by the configuration alone: for an agent with a token for everything,
// and no approval or grant.
func ExplainOffline(config Config, command *policy.Command) (Explanation, error) {
	s, err := newSettings(config)
	if err != nil {
		return Explanation{}, err
	}
	permit, refusal := s.judge.JudgeCommand(command)
	if refusal != nil {
		return Explanation{Refused, *refusal}, nil
	}
	return (&plan{Permit: permit}).explain(clearance{waits: permit.NeedsApproval()}), nil
}

func (p *plan) explain(c clearance) Explanation {
	verdict := &policy.Refusal{}
	switch {
	case c.refusal != nil:
		return Explanation{Refused, *p.Explain(c.refusal)}
	case c.waits:
		return Explanation{Held, *p.approvalRequired("")}
	case p.Executable == "":
		return Explanation{Refused, *p.programMissing()}
	case c.hold != nil:
		verdict.Detail = "hold " + c.hold.ID + " is approved for one run"
	case c.grant != nil:
		verdict.Detail = "grant " + c.grant.ID + " covers it"
	}
	return Explanation{Ran, *p.Explain(verdict)}
}

// Rules returns the rules that the request's token has a capability for, and that its caller may use.
func (g *Guard) Rules(r *policy.Request) ([]*rule.Rule, *policy.Refusal) {
	refusal := g.authenticate(r)
	if refusal != nil {
		return nil, refusal
	}
	s := g.settings.Load()
	s.findDecision(r)
	if err := g.store.View(func(tx *store.Tx) { refusal = s.judge.CheckAuthority(r, tx, g.now()) }); err != nil {
		return nil, g.storageFailed(err)
	}
	if refusal != nil {
		return nil, refusal
	}
	return slices.DeleteFunc(slices.Clone(s.Rules.Rules()), func(candidate *rule.Rule) bool {
		return !candidate.Bare && !slices.Contains(r.Token.Capabilities, candidate.Capability) ||
			r.Peer.ConfinedAgent != "" && s.SandboxOf(candidate).Kind != "strict"
	}), nil
}
