package guard

import (
	"maps"
	"os"
	"slices"

	"go.uber.org/zap"

	"github.com/genesisguard/genesisguard/exec"
	"github.com/genesisguard/genesisguard/exec/lease"
	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/rule"
	"github.com/genesisguard/genesisguard/store"
)

// plan is a permit made ready to run.
type plan struct {
	*policy.Permit
	request          *policy.Request
	settings         *settings
	job              exec.Job
	executableDigest string
	content          content // only where the command needs an approval
}

// judge is the one judgement that Execute and Explain share.
func (g *Guard) judge(r *policy.Request) (*plan, *policy.Refusal) {
	s, now := g.settings.Load(), g.now()
	s.findDecision(r)
	p := &plan{request: r, settings: s}
	var refusal *policy.Refusal
	if err := g.store.View(func(tx *store.Tx) { p.Permit, refusal = s.judge.Judge(r, tx, now) }); err != nil {
		return nil, g.storageFailed(err)
	}
	if refusal != nil {
		return nil, refusal
	}
	p.job = exec.Job{
		Path: p.Executable, PathID: identify(p.Executable), Argv: r.Argv, Dir: p.Dir, DirID: identify(p.Dir),
		Env: s.environment(p.Rule, r.EnvNames), InheritDir: p.Rule.Bare, NoScratch: p.Rule.Bare, Timeout: p.Rule.Timeout,
		Sandbox: s.sandboxSpec(p.Rule, p.Sandbox), User: s.userFor(p.Rule, r.Peer),
	}
	if refusal := g.readSecrets(p); refusal != nil {
		return nil, p.Explain(refusal)
	}
	if p.NeedsApproval() {
		p.bindContent()
	} else {
		// A program that can be run but not read has no digest.
		p.executableDigest, _ = g.executables.get(p.Executable, p.job.PathID, digestFile)
	}
	return p, nil
}

func (s *settings) findDecision(r *policy.Request) {
	if s.decisions != nil {
		r.Decision = s.decisions.find(r.DecisionID)
	}
}

// environment is built from empty. The runner adds HOME, TMPDIR and the leases.
func (s *settings) environment(r *rule.Rule, requested []string) []string {
	values := map[string]string{}
	for _, name := range requested {
		if value, set := os.LookupEnv(name); set {
			values[name] = value
		}
	}
	if !r.Bare {
		values["PATH"] = s.SearchPath
		maps.Copy(values, r.Env)
	}
	env := make([]string, 0, len(values))
	for name, value := range values {
		env = append(env, name+"="+value)
	}
	slices.Sort(env)
	return env
}

func (s *settings) sandboxSpec(r *rule.Rule, box rule.Sandbox) sandbox.Spec {
	spec := sandbox.Spec{
		Kind: sandbox.Kind(box.Kind), Read: box.Read, Write: box.Write, Exec: box.Exec, Hide: s.hidden,
		Network: box.Network, Hosts: box.Hosts, UnixSockets: box.UnixSockets,
	}
	switch {
	case r.Workspace == "":
	case len(r.Leases) > 0: // what it writes there, the agent can read unredacted
		spec.Read = append(slices.Clip(spec.Read), r.Workspace)
	default:
		spec.Write = append(slices.Clip(spec.Write), r.Workspace)
	}
	return spec
}

// readSecrets comes before the admission, so that a secret which cannot be read spends nothing.
func (g *Guard) readSecrets(p *plan) *policy.Refusal {
	if peer := p.request.Peer; len(p.Rule.Leases) > 0 && p.job.User != nil && peer.Identified() && p.job.User.UID == peer.UID {
		return policy.Refuse(policy.SecretUnavailable,
			"rule %s would run under its caller's uid %d, who could then read its secret; the operator must give it another run_as", policy.Show(p.Rule.Name), peer.UID)
	}
	for _, l := range p.Rule.Leases {
		secret, err := p.settings.Secrets[l.Secret].Read()
		if err != nil {
			g.options.Log.Error("a secret cannot be read", zap.Error(err))
			return policy.Refuse(policy.SecretUnavailable, "the guard cannot read the secret %s, and its log says why; tell the operator. Nothing was spent", policy.Show(l.Secret))
		}
		p.job.Leases = append(p.job.Leases, lease.Lease{Secret: secret, Env: l.Env, FileEnv: l.FileEnv})
	}
	return nil
}

func (p *plan) secretNames() []string {
	var names []string
	for _, l := range p.Rule.Leases {
		names = append(names, l.Secret)
	}
	return names
}

func (p *plan) streamsStdin() bool {
	return p.ReadsStdin && p.request.StdinFollows && len(p.request.Stdin) == 0
}

func (p *plan) uid() uint32 {
	if p.job.User != nil {
		return p.job.User.UID
	}
	return uint32(os.Geteuid())
}
