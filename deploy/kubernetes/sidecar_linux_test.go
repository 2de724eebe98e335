package kubernetes_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/genesisguard/genesisguard/exec/testkit"
)

func TestTheSidecarOnAKubeletsVolumes(t *testing.T) {
	testkit.Root(t)
	sh, m := withBinary(t), readManifest(t)
	if output, err := sh.Try("unshare --mount --pid --fork --mount-proc true"); err != nil {
		testkit.Missing(t, "no namespaces: %s", output)
	}
	testkit.Program(t, "git")
	// An allowlist entry has the widest sandbox, and so shows best what stays hidden.
	m.Data["guard.yaml"] = strings.Replace(m.Data["guard.yaml"], "# secrets:", "secrets:", 1) + `allowlist: ["sh /srv/work/job"]
rules: [{name: lease, capability: files.read, consequence: reversible, command: printenv TOKEN, lease: [{secret: api-token, env: TOKEN}]}]`
	p := newPod(sh, m, "agent-7")
	probes := func(words string) {
		for _, probe := range []probe{p.guard.Startup, p.guard.Readiness, p.guard.Liveness} {
			p.expect(p.guard, strings.Join(probe.Exec.Command, " ")+" && echo passed || echo failed", words)
		}
	}
	probes("failed\n")
	guard := p.startGuard()
	probes("passed\n")

	p.expect(p.agent, "git init -q && echo text > note && genesisguard run -- git add note && genesisguard run -- git commit -m first && git log", "first")
	p.expect(p.agent, "genesisguard run --json -- cat note", `"agent-7"`)
	p.expect(p.agent, "rm $GENESISGUARD_SOCKET", "Read-only file system")
	p.expect(p.agent, "ls /run/guard/keys", "No such file")
	p.expect(p.agent, "genesisguard run -- printenv TOKEN", "secret_unavailable")
	sh.Run("install -m 644 keys/admin.token volumes/identity")
	p.expect(p.agent, "mkdir /srv/work/tmp && TMPDIR=/srv/work/tmp genesisguard confine --admin-token-file /run/identity/admin.token -- true", "cannot see the launcher")

	sh.Run(`genesisguard issue --key keys/operator.key --identity secrets/agent-identity --guard agent-8`)
	p.updateSecrets()
	p.expect(p.agent, "genesisguard run -- cat note", "token_policy_violated")

	// New keys for the guard and the operator, a token of theirs with three uses, and a secret.
	sh.Run(`genesisguard keygen next/guard && genesisguard keygen next/operator && cp next/guard.key next/operator.pub secrets/guard-keys
		cp next/guard.pub volumes/workspace && echo made-up-token > secrets/guard-leases/api-token
		genesisguard issue --key next/operator.key --issuer operator --agent coder --capability files.read --guard agent-7 --uses 3 --identity secrets/agent-identity`)
	p.updateSecrets()
	testkit.Eventually(t, "the guard has the new keys", func() bool { return strings.Contains(guard.Output(), "the new keys are in force") })
	p.expect(p.agent, "genesisguard run --guard-key guard.pub -- cat note", "text\n")
	p.expect(p.agent, "genesisguard run -- printenv TOKEN", "[redacted:api-token]")
	p.updateSecrets()
	const reader = "cat /run/guard/keys/..2026*/* /run/guard/keys/* /run/guard/leases/* 2>/dev/null | wc -l"
	if none, _ := p.says(p.guard, "test $("+reader+") = 0 && echo none", "none"); none {
		t.Error("the keys cannot be read outside the sandbox either")
	}
	p.expect(p.agent, "echo 'echo lines: $("+reader+")' > job && genesisguard run -- sh /srv/work/job", "lines: 0\n")

	guard.Stop(syscall.SIGKILL)
	testkit.Eventually(t, "the guard is gone", func() bool {
		gone, _ := p.says(p.guard, "flock -n /var/lib/genesisguard/state/guard.db echo free", "free")
		return gone
	})
	p.startGuard()
	p.expect(p.agent, "genesisguard run -- cat note", "token_budget_exhausted")
	p.expect(p.guard, "genesisguard reload && genesisguard status", "agent-7")
}
