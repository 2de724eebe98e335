package config

import (
	"maps"
	"regexp"
	"slices"

	"github.com/genesisguard/genesisguard/exec/lease"
)

func (l *loader) setSecrets(c *Config) error {
	c.Secrets = map[string]lease.Source{}
	for _, name := range slices.Sorted(maps.Keys(l.Secrets)) {
		written := l.Secrets[name]
		if places := slices.DeleteFunc([]string{written.File, written.Env, written.Credential}, func(s string) bool { return s == "" }); len(places) != 1 {
			return written.At.Errorf("say where the secret is kept, with exactly one of file, env and credential")
		}
		source := lease.Source{Name: name, File: l.path(text{Value: written.File, At: written.At}), Env: written.Env, Credential: written.Credential}
		for _, pattern := range written.Redact {
			compiled, err := regexp.Compile(pattern.Value)
			if err != nil {
				return pattern.At.Errorf("%w; write a pattern in RE2 syntax", err)
			}
			source.Redact = append(source.Redact, compiled)
		}
		c.Secrets[name] = source
	}
	return nil
}
