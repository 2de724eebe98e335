package guard

import (
	"sync"

	"github.com/genesisguard/genesisguard/policy"
)

// spareCalls is how many calls an agent may have open beyond those that the runners and their queue can take.
const spareCalls = 192

// callers counts each agent's calls that can wait, so that no agent can tie up all of the guard's connections.
type callers struct {
	mu   sync.Mutex
	open map[string]int
}

func (g *Guard) authenticate(r *policy.Request) *policy.Refusal {
	refusal := g.settings.Load().judge.Authenticate(r, g.now())
	if refusal != nil {
		g.unauthenticated.Add(1)
	}
	return refusal
}

// enter authenticates a call that can wait. Unless it is refused, leave must follow.
func (g *Guard) enter(r *policy.Request) *policy.Refusal {
	if refusal := g.authenticate(r); refusal != nil {
		return refusal
	}
	most := (1+queuePerRunner)*g.settings.Load().MaxCommands + spareCalls
	g.callers.mu.Lock()
	defer g.callers.mu.Unlock()
	if g.callers.open[r.Agent] >= most {
		return policy.Refuse(policy.GuardBusy, "this agent has %d calls open already; try again once some have ended", most)
	}
	if g.callers.open == nil {
		g.callers.open = map[string]int{}
	}
	g.callers.open[r.Agent]++
	return nil
}

func (g *Guard) leave(r *policy.Request) {
	g.callers.mu.Lock()
	defer g.callers.mu.Unlock()
	g.callers.open[r.Agent]--
}

// Unreadable answers a request that a transport could not read, and counts it.
func (g *Guard) Unreadable(refusal *policy.Refusal) *Result {
	g.unauthenticated.Add(1)
	return g.answered(refused(refusal), 0)
}
