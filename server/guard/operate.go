package guard

import (
	"cmp"
	"crypto/ed25519"
	"crypto/subtle"
	"os"
	"slices"
	"time"

	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/store"
)

// AdmitsUID reports whether a uid may use the guard's socket at all.
func (g *Guard) AdmitsUID(uid uint32) bool {
	s := g.settings.Load()
	for _, agent := range s.Agents {
		if agent.UID != nil && *agent.UID == uid {
			return true
		}
	}
	for _, admin := range s.Admins {
		if admin.UID != nil && *admin.UID == uid {
			return true
		}
	}
	return int(uid) == os.Geteuid() || slices.Contains(s.AllowUIDs, uid)
}

// AdminWith returns the admin whose bearer this is. The name is empty if it is nobody's.
func (g *Guard) AdminWith(bearer string) (string, Admin) {
	digest := []byte(signed.Digest([]byte(bearer)))
	for name, admin := range g.settings.Load().Admins {
		if bearer != "" && subtle.ConstantTimeCompare(digest, []byte(admin.BearerSHA256)) == 1 {
			return name, admin
		}
	}
	return "", Admin{}
}

// administer runs an admin's action as one transaction.
func (g *Guard) administer(act func(*store.Tx, *settings, policy.Now) error) error {
	var mistake error
	failure := g.store.Update(func(tx *store.Tx) { mistake = act(tx, g.settings.Load(), g.now()) })
	return cmp.Or(failure, mistake)
}

// Revoke withdraws an authority for good. It ends the commands that rest on it and counts them, even
// where it fails to store the revocation.
func (g *Guard) Revoke(admin string, authority policy.Authority, reason string) (ended int, err error) {
	if _, known := g.settings.Load().Agents[authority.ID]; authority.Kind == policy.KindAgent && !known {
		return 0, NotFound.errorf("there is no agent %s; the agents are: %s", policy.Show(authority.ID), keysOf(g.settings.Load().Agents))
	}
	if authority.ID == "" || len(authority.ID) > maxNoiseBytes {
		return 0, Invalid.errorf("give the id of one token, decision, agreement or agent")
	}
	reason = clip(reason)
	err = g.administer(func(tx *store.Tx, _ *settings, now policy.Now) error {
		tx.Append(&store.Entry{Kind: store.KindAdmin, Time: now.Clock, Admin: admin, Action: "revoke_" + authority.Kind, Target: authority.ID, Detail: reason})
		tx.Revoke(authority.Kind, authority.ID, reason)
		return nil
	})
	return g.flights.end(&authority, &stop{signed.OutcomeRevoked, authority.Refusal(reason)}), err
}

// Freeze admits nothing until Unfreeze. It ends every command and counts them, even where it fails to
// store the freeze.
func (g *Guard) Freeze(admin, reason string) (ended int, err error) {
	reason = clip(reason)
	err = g.administer(func(tx *store.Tx, _ *settings, now policy.Now) error {
		tx.Append(&store.Entry{Kind: store.KindAdmin, Time: now.Clock, Admin: admin, Action: "freeze", Detail: reason})
		tx.Freeze(reason)
		return nil
	})
	return g.flights.end(nil, &stop{signed.OutcomeFrozen, policy.FrozenRefusal(reason)}), err
}

// Unfreeze ends a freeze.
func (g *Guard) Unfreeze(admin string) error {
	return g.administer(func(tx *store.Tx, _ *settings, now policy.Now) error {
		tx.Append(&store.Entry{Kind: store.KindAdmin, Time: now.Clock, Admin: admin, Action: "unfreeze"})
		tx.Unfreeze()
		return nil
	})
}

// PublicKeys returns the guard's id and every key that it has signed with, the present one last.
func (g *Guard) PublicKeys() (id string, keys []ed25519.PublicKey, err error) {
	var texts []string
	if err := g.store.View(func(tx *store.Tx) { texts = tx.SigningKeys() }); err != nil {
		return "", nil, err
	}
	for _, text := range texts {
		key, err := signed.ParsePublicKey([]byte(text))
		if err != nil {
			return "", nil, err
		}
		keys = append(keys, key)
	}
	return g.settings.Load().Guard, keys, nil
}

// Report describes a guard as it is now.
type Report struct {
	Guard, PolicyDigest                          string
	StartedAt                                    time.Time
	Rules, Running, Queued, PendingHolds, Grants int
	Frozen                                       bool
	LogSize, UnauthenticatedRefusals             int64
	LandlockABI                                  int // zero where the sandbox is off
	SandboxLacks, ConfinedAgents, Warnings       []string
}

// Report describes the guard.
func (g *Guard) Report() (Report, error) {
	s, now := g.settings.Load(), g.now()
	report := Report{
		Guard: s.Guard, PolicyDigest: s.digest, StartedAt: g.startedAt, Rules: len(s.Rules.Rules()),
		UnauthenticatedRefusals: g.unauthenticated.Load(), Warnings: s.warnings(),
	}
	report.Running, report.Queued = g.pool.Stats()
	if !s.NoSandbox {
		report.LandlockABI, report.SandboxLacks = sandbox.Probe().ABI, sandbox.Probe().Lacks()
	}
	err := g.store.View(func(tx *store.Tx) {
		_, report.Frozen = tx.Frozen()
		report.Grants, report.LogSize = len(tx.Grants(now.Latest)), tx.LogSize()
		for _, hold := range unexpired(tx.OpenHolds(""), now) {
			if hold.State == store.HoldPending {
				report.PendingHolds++
			}
		}
		for _, c := range tx.Confinements() {
			if isRunning(c) {
				report.ConfinedAgents = append(report.ConfinedAgents, c.Agent)
			}
		}
	})
	return report, err
}

// Warnings returns what is in force but deserves a look.
func (g *Guard) Warnings() []string { return g.settings.Load().warnings() }
