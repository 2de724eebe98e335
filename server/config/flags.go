package config

import (
	"fmt"
	"os"
	"strings"

	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/policy/strictyaml"
)

// Flags are the command line's settings. A single value replaces the file's, and a list adds to it.
// Their paths are relative to the working directory.
type Flags struct {
	Guard, SigningKey, StateDir, Socket, Host, DecisionDir string
	AdminTokenFile                                         string // makes its bearer the admin "admin"
	Port                                                   *int
	AgentKeys, OperatorKeys, TokenIssuerKeys               []string // each id=key-or-path
	Allowlist, Decisions, PassEnv, Protect                 []string
	AllowUIDs                                              []uint
	NoSandbox                                              bool
}

func flagged(flag, value string) text {
	return text{Value: value, At: strictyaml.Position{Key: flag}}
}

func (f *file) apply(flags Flags) error {
	for setting, flag := range map[*text]text{
		&f.Guard: flagged("--guard-sovereign", flags.Guard), &f.SigningKey: flagged("--signing-key", flags.SigningKey),
		&f.StateDir: flagged("--state-dir", flags.StateDir), &f.Socket: flagged("--socket", flags.Socket),
		&f.Host: flagged("--host", flags.Host), &f.DecisionDir: flagged("--decision-dir", flags.DecisionDir),
	} {
		if flag.Value != "" {
			*setting = flag
		}
	}
	if flags.Port != nil {
		f.Port = &number{Value: *flags.Port, At: strictyaml.Position{Key: "--port"}}
	}
	add := func(to *[]text, flag string, values []string) {
		for _, value := range values {
			*to = append(*to, flagged(flag, value))
		}
	}
	add(&f.Allowlist, "--command-allowlist", flags.Allowlist)
	add(&f.Decisions, "--decision", flags.Decisions)
	add(&f.Protect, "--protect", flags.Protect)
	f.PassEnv = append(f.PassEnv, flags.PassEnv...)
	for _, uid := range flags.AllowUIDs {
		f.AllowUIDs = append(f.AllowUIDs, uint32(uid))
	}
	if err := f.applyKeys(flags); err != nil {
		return err
	}
	return f.applyAdmin(flags.AdminTokenFile)
}

func (f *file) applyKeys(flags Flags) error {
	for _, group := range []struct {
		flag  string
		specs []string
		add   func(id string, key text)
	}{
		{"--operator-key", flags.OperatorKeys, func(id string, key text) { put(&f.Operators, id, append(f.Operators[id], key)) }},
		{"--token-issuer-key", flags.TokenIssuerKeys, func(id string, key text) { put(&f.TokenIssuers, id, append(f.TokenIssuers[id], key)) }},
		{"--agent-key", flags.AgentKeys, func(id string, key text) {
			a := f.Agents[id]
			a.Keys = append(a.Keys, key)
			put(&f.Agents, id, a)
		}},
	} {
		for _, spec := range group.specs {
			id, key, _ := strings.Cut(spec, "=")
			if id, key = strings.TrimSpace(id), strings.TrimSpace(key); id == "" || key == "" {
				return fmt.Errorf("%s: write ID=KEY, where KEY is a public key in base64 or the path of its file", group.flag)
			}
			group.add(id, flagged(group.flag, key))
		}
	}
	return nil
}

func (f *file) applyAdmin(tokenFile string) error {
	if tokenFile == "" {
		return nil
	}
	if _, taken := f.Admins["admin"]; taken {
		return fmt.Errorf("--admin-token-file: the configuration has an admin named admin already; drop the flag")
	}
	content, err := os.ReadFile(tokenFile)
	if err != nil {
		return fmt.Errorf("--admin-token-file: %w; make one with `genesisguard keygen --admin %s`", err, tokenFile)
	}
	bearer, err := signed.ParseBearer(content)
	if err != nil {
		return fmt.Errorf("--admin-token-file: %s: %w", tokenFile, err)
	}
	put(&f.Admins, "admin", admin{BearerSHA256: flagged("--admin-token-file", signed.Digest([]byte(bearer)))})
	f.Protect = append(f.Protect, flagged("--admin-token-file", tokenFile))
	return nil
}

func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}
