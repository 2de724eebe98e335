package main

import (
	"cmp"
	"crypto/ed25519"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/rule"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/config"
)

// bareCapability is given where allowlist entries, which take any capability, are all that there is.
const bareCapability = "run"

// takeFromOldToken keeps a renewal from widening what was given. The agent can write the file, so it
// counts only with this key's signature.
func (a *authority) takeFromOldToken() {
	old, err := readRecord(filepath.Join(a.identity, "token.json"), signed.ParseToken)
	if err != nil || old.Verify(a.key.Public().(ed25519.PublicKey)) != nil || a.agent != "" && a.agent != old.Bearer {
		return
	}
	a.issuer, a.agent, a.agreement = cmp.Or(a.issuer, old.Issuer), old.Bearer, cmp.Or(a.agreement, old.AgreementID)
	if len(a.capabilities) == 0 {
		a.capabilities = old.Capabilities
	}
	if a.uses == 0 && old.MaxInvocations != nil {
		a.uses = *old.MaxInvocations
	}
	for _, constraint := range old.Constraints {
		if guard, tied := strings.CutPrefix(constraint, "guard:"); tied {
			a.guard = cmp.Or(a.guard, guard)
		} else {
			a.constraints = append(a.constraints, constraint)
		}
	}
}

func (a *authority) takeFromConfig(file string) error {
	c, err := sourceFor(file, config.Flags{}).Load()
	if err != nil {
		return err
	}
	a.issuer, a.operator = holderOf(a.key, c.TokenIssuers, a.issuer), holderOf(a.key, c.Operators, a.issuer)
	if a.issuer == "" || a.operator == "" {
		return fmt.Errorf("%s does not list this key under both token_issuers and operators, so its guard would refuse the authority; add it, or pass another --key", file)
	}
	agents := policy.Keyring{}
	for id, agent := range c.Agents {
		agents[id] = agent.Keys
	}
	if key, err := signed.ReadPrivateKey(filepath.Join(a.identity, "agent.key")); err == nil && a.agent == "" {
		a.agent = holderOf(key, agents, "")
	}
	if agents[a.agent] == nil {
		return fmt.Errorf("%s has no such agent; add it under `agents` with its public key, or pass --agent with one of: %s",
			file, strings.Join(slices.Sorted(maps.Keys(agents)), ", "))
	}
	known := capabilitiesIn(c)
	if len(a.capabilities) == 0 {
		a.capabilities = known
	}
	takesAny := slices.ContainsFunc(c.Rules.Rules(), func(r *rule.Rule) bool { return r.Bare })
	for _, capability := range a.capabilities {
		if !takesAny && !slices.Contains(known, capability) {
			warn(fmt.Sprintf("no rule needs the capability %s; the rules name: %s", policy.Show(capability), strings.Join(known, ", ")))
		}
	}
	a.guard, a.decisionDir = cmp.Or(a.guard, c.Guard), c.DecisionDir
	return nil
}

// holderOf returns an id that has this key, the preferred one if it has, or "".
func holderOf(key ed25519.PrivateKey, ring policy.Keyring, preferred string) string {
	for _, id := range append([]string{preferred}, slices.Sorted(maps.Keys(ring))...) {
		if slices.ContainsFunc(ring[id], func(public ed25519.PublicKey) bool { return public.Equal(key.Public()) }) {
			return id
		}
	}
	return ""
}

func capabilitiesIn(c *config.Config) []string {
	named := map[string]bool{}
	for _, r := range c.Rules.Rules() {
		if !r.Bare {
			named[r.Capability] = true
		}
	}
	if len(named) == 0 {
		return []string{bareCapability}
	}
	return slices.Sorted(maps.Keys(named))
}
