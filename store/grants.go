package store

import (
	"slices"
	"time"
)

// Grant lets an agent run a rule without a hold. Its Args are the pinned ones, and an empty Argv or Directory is any.
type Grant struct {
	Scope
	ID            string    `json:"id"`
	OptionsPinned bool      `json:"options_pinned,omitempty"`
	UsesLeft      int64     `json:"uses_left"`
	ExpiresAt     time.Time `json:"expires_at"`
	GrantedBy     string    `json:"granted_by"`
}

// Covers reports whether a command lies within the grant.
func (g *Grant) Covers(command Scope) bool {
	for name, pinned := range g.Args {
		if !slices.Equal(pinned, command.Args[name]) {
			return false
		}
	}
	return g.Agent == command.Agent && g.Rule == command.Rule && g.RuleDigest == command.RuleDigest &&
		(len(g.Argv) == 0 || slices.Equal(g.Argv, command.Argv)) &&
		(!g.OptionsPinned || slices.Equal(g.Options, command.Options)) &&
		(g.Directory == "" || g.Directory == command.Directory)
}

// Grants returns the grants in force at now, by id.
func (tx *Tx) Grants(now time.Time) []*Grant {
	return slices.DeleteFunc(loadAll[Grant](tx, grantsBucket, ""), func(g *Grant) bool { return now.After(g.ExpiresAt) })
}

// SaveGrant stores a grant, or removes one with no uses left.
func (tx *Tx) SaveGrant(grant *Grant) {
	if grant.UsesLeft > 0 {
		tx.save(grantsBucket, grant.ID, grant)
	} else {
		tx.remove(grantsBucket, grant.ID)
	}
}
