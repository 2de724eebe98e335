package guard

import (
	"os"
	"slices"

	"github.com/genesisguard/genesisguard/policy"
)

// ConfinementPlan is what a launcher must know of the policy, and the policy's weak points for one agent.
type ConfinementPlan struct {
	Programs, Workspaces, Protected             []string
	Agent                                       policy.Agent
	GuardUID                                    uint32
	OpenRules, ArbitraryCodeRules, NetworkRules []string
	SharesUIDWith                               []string
}

// PlanConfinement describes the policy to the launcher of an agent.
func (g *Guard) PlanConfinement(agentID string) (*ConfinementPlan, error) {
	s := g.settings.Load()
	agent, known := s.Agents[agentID]
	if !known {
		return nil, NotFound.errorf("there is no agent %s; the agents are: %s", policy.Show(agentID), keysOf(s.Agents))
	}
	plan := &ConfinementPlan{Protected: append(slices.Clone(s.hidden), g.scratch), Agent: agent, GuardUID: uint32(os.Geteuid())}
	for _, r := range s.Rules.Rules() {
		if r.Executable != "" { // a shim would make the agent think that the program is installed
			plan.Programs = append(plan.Programs, r.Program)
		}
		if r.Workspace != "" {
			plan.Workspaces = append(plan.Workspaces, r.Workspace)
		}
		switch box := s.SandboxOf(r); {
		case box.Kind != "strict":
			plan.OpenRules = append(plan.OpenRules, r.Name)
			continue
		case box.Network || box.UnixSockets:
			plan.NetworkRules = append(plan.NetworkRules, r.Name)
		}
		if r.ArbitraryCode {
			plan.ArbitraryCodeRules = append(plan.ArbitraryCodeRules, r.Name)
		}
	}
	uidOr := func(uid *uint32) uint32 {
		if uid == nil {
			return plan.GuardUID
		}
		return *uid
	}
	for name, other := range s.Agents {
		if name != agentID && uidOr(other.UID) == uidOr(agent.UID) {
			plan.SharesUIDWith = append(plan.SharesUIDWith, "agent "+name)
		}
	}
	for name, admin := range s.Admins {
		if uidOr(admin.UID) == uidOr(agent.UID) {
			plan.SharesUIDWith = append(plan.SharesUIDWith, "admin "+name)
		}
	}
	for _, list := range []*[]string{&plan.Programs, &plan.Workspaces, &plan.SharesUIDWith} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return plan, nil
}
