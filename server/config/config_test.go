package config_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/config"
	"github.com/genesisguard/genesisguard/server/guard"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func check(source config.Source) error {
	c, err := source.Load()
	if err == nil {
		_, err = guard.Check(c.Config)
	}
	return err
}

func TestAMistakeNamesItsFileLineAndKey(t *testing.T) {
	site := guardtest.New(t, "allowlist: [true]")
	guardtest.Must(t, check(config.Source{File: site.Config}))
	site.Write("keys/short.pub", "AAAA", 0o644)
	site.Write("keys/open.key", site.Read("keys/guard.key"), 0o644)
	bearer := "'" + guardtest.BearerSHA256("a") + "'"
	rule := "rules: [{name: r, capability: c, command: true, "
	for line, want := range map[string][]string{
		"sokcet: x":                                                 {"sokcet", "socket"},
		"port: 70000":                                               {"port", "65535"},
		"port: many":                                                {"port"},
		"max_commands: 0":                                           {"max_commands"},
		"hold_lifetime: 5":                                          {"hold_lifetime"},
		"path: bin:/bin":                                            {"path", "absolute"},
		"allow_uids: [-1]":                                          {"allow_uids[0]"},
		"signing_key: keys/none.key":                                {"signing_key", "none.key"},
		"signing_key: keys/open.key":                                {"signing_key", "chmod"},
		"signing_key: keys/guard.pub":                               {"signing_key"},
		"operators: {o: [keys/short.pub]}":                          {"operators.o[0]"},
		"operators: {o: [keys/none.pub]}":                           {"operators.o[0]", "none.pub"},
		"operators: {o: [keys/operator.key]}":                       {"operators.o[0]", "private"},
		"agents: {a: {uid: 5}}":                                     {"agents.a", "keys"},
		"agents: {a: {key: [keys/coder.pub]}}":                      {"agents.a", "keys"},
		"admins: {a: {bearer_sha256: hunter2}}":                     {"admins.a", "64 hex"},
		"secrets: {s: {file: a, env: B}}":                           {"secrets.s", "exactly one"},
		"secrets: {s: {file: a, redact: ['(']}}":                    {"secrets.s.redact[0]"},
		"admins: {a: {bearer_sha256: " + bearer + ", can: [rule]}}": {"admins.a.can[0]", "approve"},
		"admins: {a: {bearer_sha256: " + bearer + "}, b: {bearer_sha256: " + bearer + "}}": {"admins.b.bearer_sha256", "same bearer"},
		rule + "consequence: irreversible, approvals: 3}]":                                 {"rules[0]", "2 admin(s)"},
		rule + "consequence: reversible, workspace: .}]":                                   {"rules[0]", "guard's own"},
		rule + "consequence: reversible, sandbox: {read: [keys]}}]":                        {"rules[0]", "guard's own"},
		rule + "consequence: reversible, lease: [{secret: s, env: S}]}]":                   {"rules[0]", "`secrets`"},
	} {
		site.Configure("allowlist: [true]\n" + line)
		err := check(config.Source{File: site.Config})
		for _, part := range append(want, "guard.yaml:2: ") {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%s: want %q in: %v", line, part, err)
			}
		}
	}
	for yaml, want := range map[string]string{
		"": "no", "allowlist: []": "no", "include: [files]\nsocket: workspace/guard.sock": "replace the guard's socket",
		"allowlist: [true]\npass_env: [A*]\nsecrets: {s: {env: API_KEY}}": "any request could ask for",
	} {
		if site.Configure(yaml); !strings.Contains(guardtest.Reason(check(config.Source{File: site.Config})), want) {
			t.Errorf("%q: %v", yaml, check(config.Source{File: site.Config}))
		}
	}
}

func TestFilesAsPeopleSaveThemLoadTheSame(t *testing.T) {
	site := guardtest.New(t, "allowlist: [echo 'a b']\ninclude: [files]")
	load := func() []any {
		c, err := config.Source{File: site.Config, Flags: config.Flags{Guard: "g"}}.Load()
		guardtest.Must(t, err)
		return []any{c.SigningKey, c.Agents, c.Admins, c.Rules.Digest(), c.Protected, c.StateDir}
	}
	clean := load()
	for _, name := range []string{"guard.yaml", "keys/guard.key", "keys/coder.pub"} {
		site.Write(name, "\ufeff"+strings.ReplaceAll(site.Read(name)+"\n\n", "\n", "\r\n"), 0o600)
	}
	if diff := cmp.Diff(clean, load()); diff != "" {
		t.Error(diff)
	}
}

func TestFlagsAloneDescribeAGuardAndProtectItsFiles(t *testing.T) {
	site := guardtest.New(t, "")
	t.Chdir(site.Dir)
	flags := config.Flags{
		Guard: "a/b", SigningKey: "keys/guard.key", Allowlist: []string{"true"}, AdminTokenFile: "keys/admin.token",
		AgentKeys: []string{" coder = " + signed.KeyText(guardtest.PublicKey("coder")), "coder=keys/other.pub"}, OperatorKeys: []string{"o=keys/operator.pub"},
	}
	c, err := config.Source{Flags: flags, DefaultStateHome: "/state", DefaultSocket: "/socket"}.Load()
	guardtest.Must(t, err)
	if len(c.Agents["coder"].Keys) != 2 || c.StateDir != "/state/guard-a%2Fb" || c.Socket != "/socket" || c.Admins["admin"].BearerSHA256 != guardtest.BearerSHA256("admin") {
		t.Errorf("%+v", c)
	}
	for _, name := range []string{"guard.key", "operator.pub", "operator.key", "admin.token"} {
		if !slices.Contains(c.Protected, site.Path("keys/"+name)) {
			t.Errorf("%s is not among %v", name, c.Protected)
		}
	}
	guardtest.Must(t, os.Remove("keys/other.pub"))
	if _, err := c.WithFreshKeys(); err == nil || !strings.HasPrefix(err.Error(), "--agent-key: ") {
		t.Error(err)
	}
}
