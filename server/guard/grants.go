package guard

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/rule"
	"github.com/genesisguard/genesisguard/store"
)

const maxGrantDuration = 366 * 24 * time.Hour

// Terms limit a grant: an hour and 20 uses, where they are unset.
type Terms struct {
	Duration time.Duration
	Uses     int64
}

// Grants returns the grants in force.
func (g *Guard) Grants() (grants []*store.Grant, err error) {
	err = g.store.View(func(tx *store.Tx) { grants = tx.Grants(g.now().Latest) })
	return grants, err
}

// AddGrant lets an agent run a rule's recoverable commands without a hold. Placeholders in pins must have those values.
func (g *Guard) AddGrant(admin, agent, ruleName string, pins map[string][]string, terms Terms) (grant *store.Grant, err error) {
	err = g.administer(func(tx *store.Tx, s *settings, now policy.Now) error {
		r := s.rules[ruleName]
		if _, known := s.Agents[agent]; !known {
			return NotFound.errorf("there is no agent %s; the agents are: %s", policy.Show(agent), keysOf(s.Agents))
		}
		if r == nil {
			return NotFound.errorf("there is no rule %s; `genesisguard explain -- COMMAND` names a command's rule", policy.Show(ruleName))
		}
		if r.Consequence > rule.Recoverable || r.Approvals > 1 {
			return Invalid.errorf("rule %s is %s and needs %d approval(s) every time, so no grant covers it; approve each of its holds", policy.Show(r.Name), r.Consequence, r.Approvals)
		}
		for name := range pins {
			if _, known := r.Args[name]; !known {
				return Invalid.errorf("rule %s has no placeholder %s; it has: %s", policy.Show(r.Name), policy.Show(name), keysOf(r.Args))
			}
		}
		grant = &store.Grant{Scope: store.Scope{Agent: agent, Rule: r.Name, RuleDigest: r.Digest, Args: pins}, GrantedBy: admin}
		return issueGrant(tx, grant, terms, now)
	})
	return grant, err
}

// GrantHold makes a grant that covers a held command. Unless anyArgs, it covers that command line in that directory alone.
func (g *Guard) GrantHold(admin, id string, terms Terms, anyArgs bool) (hold *store.Hold, grant *store.Grant, err error) {
	hold, err = g.answerHold(id, func(tx *store.Tx, s *settings, hold *store.Hold, now policy.Now) error {
		r := s.rules[hold.Rule]
		if !grantable(hold) {
			return Invalid.errorf("hold %s is %s and needs %d approval(s) every time, so no grant covers it; approve it for one run", id, hold.Consequence, hold.Needed)
		}
		if r == nil || r.Digest != hold.RuleDigest {
			return WrongState.errorf("rule %s has changed since hold %s was made; have the agent repeat its command", policy.Show(hold.Rule), id)
		}
		grant = &store.Grant{Scope: store.Scope{Agent: hold.Agent, Rule: r.Name, RuleDigest: r.Digest}, GrantedBy: admin}
		if !anyArgs {
			grant.Argv = hold.Argv // pins alone do not say which option had which value, or how often it was given
			grant.Options, grant.OptionsPinned, grant.Directory, grant.Args = hold.Options, true, hold.Directory, map[string][]string{}
			for name := range r.Args {
				grant.Args[name] = nil // a placeholder that the command left out stays out
			}
			maps.Copy(grant.Args, hold.Args)
		}
		if err := issueGrant(tx, grant, terms, now); err != nil {
			return err
		}
		*hold = *tx.Hold(id)
		return nil
	})
	return hold, grant, err
}

func grantable(hold *store.Hold) bool {
	return hold.Consequence == rule.Recoverable.String() && hold.Needed <= 1
}

// issueGrant also releases the holds that the grant covers, so that whoever waits on them tries again.
func issueGrant(tx *store.Tx, grant *store.Grant, terms Terms, now policy.Now) error {
	if terms.Uses < 0 || terms.Duration < 0 || terms.Duration > maxGrantDuration {
		return Invalid.errorf("a grant needs a positive number of uses, and a positive duration of at most a year")
	}
	grant.ID, grant.UsesLeft, grant.ExpiresAt = newShortID(), cmp.Or(terms.Uses, 20), now.Latest.Add(cmp.Or(terms.Duration, time.Hour))
	tx.Append(&store.Entry{
		Kind: store.KindAdmin, Time: now.Clock, Admin: grant.GrantedBy, Action: "grant", Agent: grant.Agent, Rule: grant.Rule, GrantID: grant.ID, Grant: grant,
	})
	tx.SaveGrant(grant)
	for _, hold := range unexpired(tx.OpenHolds(grant.Agent), now) {
		if grantable(hold) && grant.Covers(hold.Scope) {
			hold.GrantID = grant.ID
			changeHold(tx, hold, store.HoldGranted, &store.Entry{Kind: store.KindHold, Time: now.Clock, Action: "granted"})
		}
	}
	return nil
}

// RevokeGrant ends a grant. Commands that it has admitted run on.
func (g *Guard) RevokeGrant(admin, id string) error {
	return g.administer(func(tx *store.Tx, _ *settings, now policy.Now) error {
		for _, grant := range tx.Grants(now.Latest) {
			if grant.ID == id {
				endGrant(tx, grant, &store.Entry{Time: now.Clock, Admin: admin})
				return nil
			}
		}
		return NotFound.errorf("there is no grant %s in force; `genesisguard grants list` shows those that are", policy.Show(id))
	})
}

// voidGrants ends the grants that a new policy no longer stands behind, so that changing back revives none.
func voidGrants(tx *store.Tx, s *settings, now policy.Now) {
	for _, grant := range tx.Grants(now.Latest) {
		if r := s.rules[grant.Rule]; r == nil || r.Digest != grant.RuleDigest {
			endGrant(tx, grant, &store.Entry{Time: now.Clock, Detail: "its rule has changed"})
		} else if !s.Admins[grant.GrantedBy].May(RightApprove) {
			endGrant(tx, grant, &store.Entry{Time: now.Clock, Detail: "the admin who made it may no longer approve"})
		}
	}
}

func endGrant(tx *store.Tx, grant *store.Grant, entry *store.Entry) {
	entry.Kind, entry.Action, entry.Agent, entry.Rule, entry.GrantID = store.KindAdmin, "revoke_grant", grant.Agent, grant.Rule, grant.ID
	tx.Append(entry)
	grant.UsesLeft = 0
	tx.SaveGrant(grant)
}

func keysOf[V any](m map[string]V) string {
	return cmp.Or(strings.Join(slices.Sorted(maps.Keys(m)), ", "), "none")
}
