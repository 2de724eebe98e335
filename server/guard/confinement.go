package guard

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"os"
	"strings"

	"go.uber.org/zap"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/store"
)

// Launch is an agent that a launcher is about to start under confinement.
type Launch struct {
	Agent    string
	UID, GID uint32
	Groups   []uint32
	Argv     []string
}

// RegisterConfinement makes the peer's process the agent's launcher. It returns the token with which that
// process reports violations.
func (g *Guard) RegisterConfinement(admin string, launcher policy.Peer, launch Launch) (reporterToken string, err error) {
	process, err := processOf(launcher.PID)
	if err != nil {
		return "", WrongState.errorf("the guard cannot see the launcher's process (%v); run both in one process namespace, with /proc not hidden from the guard", err)
	}
	if launcher.UID != 0 {
		if launch.UID != launcher.UID {
			return "", Invalid.errorf("only root can start an agent under another uid; run the launcher as root or as uid %d", launch.UID)
		}
		launch.GID, launch.Groups = launcher.GID, launcher.Groups
	}
	reporterToken = rand.Text()
	return reporterToken, g.administer(func(tx *store.Tx, s *settings, now policy.Now) error {
		agent, known := s.Agents[launch.Agent]
		if !known {
			return NotFound.errorf("there is no agent %s; the agents are: %s", policy.Show(launch.Agent), keysOf(s.Agents))
		}
		if agent.UID != nil && *agent.UID != launch.UID {
			return Invalid.errorf("agent %s is tied to uid %d; run the launcher as root or as that uid", policy.Show(launch.Agent), *agent.UID)
		}
		tx.Append(&store.Entry{Kind: store.KindAdmin, Time: now.Clock, Admin: admin, Action: "confine", Agent: launch.Agent, Argv: clipArgv(launch.Argv)})
		tx.SaveConfinement(&store.Confinement{
			PID: launcher.PID, Process: process, Agent: launch.Agent, UID: launch.UID, GID: launch.GID, Groups: launch.Groups,
			ReporterDigest: signed.Digest([]byte(reporterToken)),
		})
		return nil
	})
}

// Recognize turns the peer of a new connection into its confined agent, if it is a launcher. Call it in
// the order in which connections are accepted: then one made before a registration is never taken for the agent's.
func (g *Guard) Recognize(peer policy.Peer) (policy.Peer, error) {
	c, err := g.confinementOf(peer.PID)
	if err != nil || c == nil {
		return peer, err
	}
	process, err := processOf(peer.PID)
	if err != nil {
		return peer, fmt.Errorf("the launcher of %s has ended: %w", c.Agent, err)
	}
	if process == c.Process {
		peer.ConfinedAgent, peer.UID, peer.GID, peer.Groups = c.Agent, c.UID, c.GID, c.Groups
	}
	return peer, nil
}

func (g *Guard) confinementOf(pid int) (c *store.Confinement, err error) {
	err = g.store.View(func(tx *store.Tx) { c = tx.Confinement(pid) })
	return c, err
}

// Violation is something that a confined agent or a sandboxed command tried, and was refused.
type Violation struct {
	Kind, Target, Hint string
	Count              int64
}

// ReportViolations logs what a launcher has seen. The token keeps its agent from writing such entries itself.
func (g *Guard) ReportViolations(peer policy.Peer, reporterToken string, violations []Violation) error {
	c, err := g.confinementOf(peer.PID)
	if err != nil {
		return err
	}
	if c == nil || subtle.ConstantTimeCompare([]byte(c.ReporterDigest), []byte(signed.Digest([]byte(reporterToken)))) != 1 {
		return NotFound.errorf("the guard does not know this launcher; start `genesisguard confine` again")
	}
	for _, v := range violations {
		g.logViolation(&store.Entry{Agent: c.Agent}, v)
	}
	return g.store.Update(func(*store.Tx) {})
}

func (g *Guard) logViolation(entry *store.Entry, v Violation) {
	entry.Kind, entry.Action, entry.Target, entry.Detail, entry.Count = store.KindViolation, clip(v.Kind), clip(v.Target), clip(v.Hint), max(v.Count, 1)
	if g.logNoise(entry) {
		g.options.Log.Warn("violation", zap.String("agent", entry.Agent), zap.String("kind", quote.Text(entry.Action)),
			zap.String("target", quote.Text(entry.Target)), zap.Int64("count", entry.Count), zap.String("hint", quote.Text(entry.Detail)))
	}
}

// forgetEndedConfinements keeps a launcher that it merely failed to look at: its agent would lose its limits.
func (g *Guard) forgetEndedConfinements() error {
	return g.store.Update(func(tx *store.Tx) {
		for _, c := range tx.Confinements() {
			if process, err := processOf(c.PID); errors.Is(err, os.ErrNotExist) || err == nil && process != c.Process {
				tx.RemoveConfinement(c.PID)
			}
		}
	})
}

func isRunning(c *store.Confinement) bool {
	process, err := processOf(c.PID)
	return err == nil && process == c.Process
}

// processOf names a process by its boot and its start time. Unlike a pidfd, that outlasts a restart of the guard.
func processOf(pid int) (string, error) {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return "", err
	}
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return "", err
	}
	const startTime = 19 // counted from the field after the name, which may itself hold any character
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	return strings.TrimSpace(string(boot)) + "/" + fields[startTime], nil
}
