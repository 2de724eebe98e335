package policy

import (
	"slices"
	"strings"

	"github.com/genesisguard/genesisguard/policy/rule"
)

// Judge judges an authenticated request. Exactly one result is not nil.
func (j *Judge) Judge(r *Request, ledger Ledger, now Now) (*Permit, *Refusal) {
	if refusal := j.CheckAuthority(r, ledger, now); refusal != nil {
		return nil, refusal
	}
	capabilities := r.Token.Capabilities
	if r.Capability != "" {
		capabilities = []string{r.Capability}
	}
	permit, refusal := j.judgeCommand(&r.Command, capabilities)
	if refusal != nil {
		return nil, refusal
	}
	permit.Token, permit.Decision = r.Token, r.Decision
	if refusal := permit.chooseCapability(r.Capability); refusal != nil {
		return nil, permit.Explain(refusal)
	}
	if r.Peer.ConfinedAgent != "" && permit.Sandbox.Kind != "strict" {
		return nil, permit.Explain(Refuse(SandboxRequired,
			"%s runs with sandbox `%s`, which would be a way out of confinement; the operator can write it as a rule with the default sandbox",
			Show(permit.Rule.Name), permit.Sandbox.Kind))
	}
	return permit, nil
}

// JudgeCommand is Judge for any agent with a token for everything. Its permit has no token or decision.
func (j *Judge) JudgeCommand(c *Command) (*Permit, *Refusal) {
	if refusal := c.checkForm(); refusal != nil {
		return nil, refusal
	}
	return j.judgeCommand(c, nil)
}

func (j *Judge) judgeCommand(c *Command, capabilities []string) (*Permit, *Refusal) {
	match, miss := j.policy.Rules.Match(c.Argv, c.Directory, capabilities)
	if miss != nil {
		return nil, &Refusal{Reason: miss.Reason, Detail: miss.Detail, Rule: miss.Rule}
	}
	permit := &Permit{Match: *match, Sandbox: j.policy.SandboxOf(match.Rule)}
	if c.Consequence > permit.Consequence {
		permit.Consequence, permit.Approvals = c.Consequence, max(permit.Approvals, 1)
	}
	if permit.Consequence == rule.Forbidden {
		return nil, permit.Explain(Refuse(CommandForbidden, "this command is forbidden by %s, and no approval changes that; reach your goal another way", permit.Cause()))
	}
	for _, name := range c.EnvNames {
		if !j.policy.Passes(name) {
			return nil, permit.Explain(Refuse(EnvNotAllowed, "the variable %s is not one that the guard passes on; leave it out, or have the operator add it to pass_env", Show(name)))
		}
	}
	if len(c.Stdin) > 0 && !permit.Rule.Stdin {
		return nil, permit.Explain(Refuse(StdinNotAllowed, "%s takes no input; send none, or have the operator write a rule with `stdin: true`", Show(permit.Rule.Name)))
	}
	return permit, nil
}

// chooseCapability ties the capability to the command: a rule needs its own, and a bare entry takes any.
func (p *Permit) chooseCapability(requested string) *Refusal {
	needed, held := p.Rule.Capability, p.Token.Capabilities
	switch {
	case needed != "" && requested != "" && requested != needed:
		return Refuse(CapabilityNotAuthorized, "rule %s needs the capability %s and the request names %s; name that one, or none",
			Show(p.Rule.Name), Show(needed), Show(requested))
	case needed != "" && !slices.Contains(held, needed):
		return lacksCapability(p.Token, needed)
	case needed != "":
		p.Capability = needed
	case requested != "":
		p.Capability = requested
	case len(held) == 0:
		return Refuse(CapabilityNotAuthorized, "the token has no capability at all; ask its issuer for one that has")
	default:
		p.Capability = held[0]
	}
	return nil
}

// Explain adds the permit's rule and consequence to a refusal that came after the match.
func (p *Permit) Explain(refusal *Refusal) *Refusal {
	refusal.Rule, refusal.Consequence = p.Rule.Name, p.Consequence.String()
	return refusal
}

// Cause names what gave the command its consequence.
func (p *Permit) Cause() string {
	switch {
	case strings.HasPrefix(p.Floor, rule.Replacing):
		return p.Floor
	case p.Floor != "":
		return "the floor `" + p.Floor + "`"
	case p.Consequence > p.Rule.Consequence:
		return "the request's own declaration"
	}
	return "rule " + Show(p.Rule.Name)
}

// SandboxOf returns the sandbox that the rule's commands get.
func (p *Policy) SandboxOf(r *rule.Rule) rule.Sandbox {
	if p.NoSandbox {
		return rule.Sandbox{Kind: "none"}
	}
	return r.Sandbox
}

// Passes reports whether a request may name this variable of the guard's.
func (p *Policy) Passes(name string) bool {
	matches := func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return name == pattern || open && strings.HasPrefix(name, prefix)
	}
	return slices.ContainsFunc([]string{"PATH", "LANG", "LC_*", "TZ", "TERM"}, matches) || slices.ContainsFunc(p.PassEnv, matches)
}
