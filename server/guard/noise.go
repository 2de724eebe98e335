package guard

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/store"
)

// An agent can cause refusals and violations at no cost to itself. So each agent has an allowance of log
// entries of either kind, their text is bounded, and what goes beyond is logged as a count.
const (
	noiseBurst    = 200
	noiseRefill   = time.Minute
	maxNoiseBytes = 1024
)

type noiseKey struct {
	agent string
	kind  store.Kind
}

type noise struct {
	mu       sync.Mutex
	accounts map[noiseKey]*noiseAccount
}

type noiseAccount struct {
	used     float64 // of the allowance
	usedAt   time.Time
	unlogged int64
}

// allow takes one entry from the allowance, or counts its events as unlogged.
func (n *noise) allow(key noiseKey, events int64) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.accounts == nil {
		n.accounts = map[noiseKey]*noiseAccount{}
	}
	account := n.accounts[key]
	if account == nil {
		account = &noiseAccount{}
		n.accounts[key] = account
	}
	now := time.Now()
	account.used = max(0, account.used-float64(now.Sub(account.usedAt))/float64(noiseRefill))
	account.usedAt = now
	if account.used+1 > noiseBurst {
		account.unlogged += events
		return false
	}
	account.used++
	return true
}

func (n *noise) takeUnlogged() map[noiseKey]int64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	counts := map[noiseKey]int64{}
	for key, account := range n.accounts {
		if account.unlogged > 0 {
			counts[key], account.unlogged = account.unlogged, 0
		}
	}
	return counts
}

// refuse logs an authenticated agent's refusal. Nothing has run, so the answer does not wait for the commit.
func (g *Guard) refuse(r *policy.Request, refusal *policy.Refusal) *Result {
	g.logNoise(&store.Entry{
		Kind: store.KindRefusal, Agent: r.Agent, RequestID: r.ID, Rule: refusal.Rule, Argv: clipArgv(r.Argv),
		Directory: clip(r.Directory), Reason: refusal.Reason, Detail: clip(refusal.Detail),
	})
	return refused(refusal)
}

func (g *Guard) logNoise(entry *store.Entry) (logged bool) {
	if !g.noise.allow(noiseKey{entry.Agent, entry.Kind}, max(entry.Count, 1)) {
		return false
	}
	entry.Time = g.now().Clock
	g.store.Queue(func(tx *store.Tx) { tx.Append(entry) })
	return true
}

func (g *Guard) flushNoise() {
	for key, count := range g.noise.takeUnlogged() {
		entry := &store.Entry{Kind: key.kind, Time: g.now().Clock, Agent: key.agent, Count: count, Detail: "too many to log one by one"}
		g.store.Queue(func(tx *store.Tx) { tx.Append(entry) })
	}
}

func clip(text string) string {
	if len(text) <= maxNoiseBytes {
		return text
	}
	return fmt.Sprintf("%s… (%d bytes)", strings.ToValidUTF8(text[:maxNoiseBytes], ""), len(text))
}

func clipArgv(argv []string) (clipped []string) {
	size := 0
	for i, arg := range argv {
		if size > maxNoiseBytes {
			return append(clipped, fmt.Sprintf("… (%d more arguments)", len(argv)-i))
		}
		size += len(arg) + 4
		clipped = append(clipped, clip(arg))
	}
	return clipped
}
