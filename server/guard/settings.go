package guard

import (
	"cmp"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/genesisguard/genesisguard/exec"
	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/rule"
	"github.com/genesisguard/genesisguard/policy/signed"
)

// settings is a Config that has been checked, with all that follows from it. It never changes.
type settings struct {
	Config
	judge     *policy.Judge
	decisions *decisions // nil where requests carry their own
	rules     map[string]*rule.Rule
	users     map[string]*exec.User // by run_as
	hidden    []string
	publicKey string
	digest    string
}

// Check reports the mistake that would stop Open, and otherwise what deserves a look.
func Check(config Config) (warnings []string, err error) {
	s, err := newSettings(config)
	if err != nil {
		return nil, err
	}
	return s.warnings(), nil
}

func newSettings(c Config) (*settings, error) {
	if c.Guard == "" || len(c.SigningKey) != ed25519.PrivateKeySize || c.Rules == nil || !filepath.IsAbs(c.StateDir) {
		return nil, errors.New("a guard needs an id, a signing key, rules and an absolute state directory")
	}
	c.MaxCommands = cmp.Or(c.MaxCommands, 64)
	c.MaxHoldsPerAgent = cmp.Or(c.MaxHoldsPerAgent, 20)
	c.HoldLifetime = cmp.Or(c.HoldLifetime, time.Hour)
	s := &settings{
		Config: c, judge: policy.NewJudge(c.Policy), rules: map[string]*rule.Rule{}, users: map[string]*exec.User{},
		hidden: ownFiles(c), publicKey: signed.KeyText(c.SigningKey.Public().(ed25519.PublicKey)),
	}
	var err error
	if s.decisions, err = openDecisions(c.DecisionFiles, c.DecisionDir); err != nil {
		return nil, err
	}
	if err := cmp.Or(s.checkApprovers(), s.checkSecrets(), s.checkOwnFiles(), s.checkSocket()); err != nil {
		return nil, err
	}
	for _, r := range c.Rules.Rules() {
		s.rules[r.Name] = r
		if err := s.checkRule(r); err != nil {
			return nil, r.At.Errorf("rule %s: %w", policy.Show(r.Name), err)
		}
	}
	s.digest, err = s.computeDigest()
	return s, err
}

func (s *settings) checkApprovers() error {
	approvers := 0
	for _, admin := range s.Admins {
		if admin.May(RightApprove) {
			approvers++
		}
	}
	if needed := s.Rules.MaxApprovals(); needed.Value > approvers {
		return needed.At.Errorf("a held command needs %d approval(s), and %d admin(s) can approve; add admins, or ask for fewer approvals", needed.Value, approvers)
	}
	return nil
}

func (s *settings) checkSecrets() error {
	for name, source := range s.Secrets {
		if source.Env != "" && s.Passes(source.Env) {
			return fmt.Errorf("secret %s is in the variable %s, which any request could ask for; take it out of pass_env, or rename it", name, source.Env)
		}
	}
	return nil
}

func (s *settings) checkRule(r *rule.Rule) (err error) {
	box := s.SandboxOf(r)
	if err := sandbox.Probe().Check(s.sandboxSpec(r, box)); err != nil {
		return err
	}
	for _, l := range r.Leases {
		if _, known := s.Secrets[l.Secret]; !known {
			return fmt.Errorf("it leases %s, which is not under `secrets`; add it there", policy.Show(l.Secret))
		}
	}
	switch leases := len(r.Leases) > 0; {
	case leases && box.Kind == string(sandbox.None):
		return errors.New("a command with no sandbox may not lease a secret; drop the lease, or --no-sandbox")
	case leases && os.Geteuid() == 0 && r.RunAs == "":
		return errors.New("under a root guard, a rule that leases a secret needs a run_as other than its caller, who could read the secret otherwise; add one, such as `run_as: nobody`")
	case r.RunAs != "" && s.users[r.RunAs] == nil:
		s.users[r.RunAs], err = lookUpUser(r.RunAs)
	}
	return cmp.Or(err, s.checkLeaseUser(r))
}

func (s *settings) warnings() []string {
	warnings := slices.Clone(s.Rules.Warnings())
	for _, r := range s.Rules.Rules() {
		if r.Bare && r.Executable == "" {
			warnings = append(warnings, fmt.Sprintf("the program of entry %s is not installed: its commands get subprocess_blocked", policy.Show(r.Name)))
		}
	}
	for _, source := range s.Secrets {
		if _, err := source.Read(); err != nil {
			warnings = append(warnings, fmt.Sprintf("%v: commands that lease it are refused until then", err))
		}
	}
	if s.NoSandbox {
		warnings = append(warnings, "the sandbox is off: a command can read the guard's key and state")
	}
	return warnings
}

func (s *settings) ruleDigests() map[string]string {
	digests := make(map[string]string, len(s.rules))
	for name, r := range s.rules {
		digests[name] = r.Digest
	}
	return digests
}

// computeDigest covers all that bears on a verdict, and no secret.
func (s *settings) computeDigest() (string, error) {
	secrets := map[string][]string{}
	for name, source := range s.Secrets {
		secrets[name] = []string{source.File, source.Env, source.Credential, fmt.Sprint(source.Redact)}
	}
	text, err := json.Marshal([]any{
		s.Guard, s.Agents, s.Operators, s.TokenIssuers, s.Rules.Digest(), s.PassEnv, s.NoSandbox, s.SearchPath,
		s.DecisionFiles, s.DecisionDir, secrets, s.hidden, s.Admins, s.AllowUIDs, s.MaxHoldsPerAgent, s.HoldLifetime,
	})
	return signed.Digest(text), err
}
