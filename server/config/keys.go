package config

import (
	"crypto/ed25519"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
)

// WithFreshKeys reads the key files again, and nothing else. It returns nil if they hold what they held.
func (c *Config) WithFreshKeys() (*Config, error) {
	fresh := *c
	if err := c.loader.readKeys(&fresh); err != nil {
		return nil, err
	}
	keys := func(c *Config) []any { return []any{c.SigningKey, c.Agents, c.Operators, c.TokenIssuers} }
	if reflect.DeepEqual(keys(c), keys(&fresh)) {
		return nil, nil
	}
	return &fresh, nil
}

func (l *loader) readKeys(c *Config) (err error) {
	if c.SigningKey, err = signed.ReadPrivateKey(l.path(l.SigningKey)); err != nil {
		return l.SigningKey.At.Errorf("%w", err)
	}
	c.Protected = append(l.paths(l.Protect), l.path(l.SigningKey))
	if c.Operators, err = l.keyring(c, l.Operators); err != nil {
		return err
	}
	if c.TokenIssuers, err = l.keyring(c, l.TokenIssuers); err != nil {
		return err
	}
	c.Agents = map[string]policy.Agent{}
	for _, id := range slices.Sorted(maps.Keys(l.Agents)) {
		a := l.Agents[id]
		if len(a.Keys) == 0 {
			return a.At.Errorf("an agent needs a public key; add `keys: [PATH]`")
		}
		keys, err := l.publicKeys(c, a.Keys)
		if err != nil {
			return err
		}
		c.Agents[id] = policy.Agent{Keys: keys, UID: a.UID, Confined: a.Confined}
	}
	return nil
}

func (l *loader) keyring(c *Config, written map[string][]text) (ring policy.Keyring, err error) {
	ring = policy.Keyring{}
	for _, id := range slices.Sorted(maps.Keys(written)) {
		if ring[id], err = l.publicKeys(c, written[id]); err != nil {
			return nil, err
		}
	}
	return ring, nil
}

// publicKeys protects each key's file, since a command that could rewrite one could issue its own authority,
// and the private key that keygen leaves beside it.
func (l *loader) publicKeys(c *Config, written []text) (keys []ed25519.PublicKey, err error) {
	for _, setting := range written {
		keyOrPath := l.path(setting)
		if _, inline := signed.ParsePublicKey([]byte(setting.Value)); inline == nil && !exists(keyOrPath) {
			keyOrPath = setting.Value
		} else {
			c.Protected = append(c.Protected, keyOrPath)
			if private := strings.TrimSuffix(strings.TrimSuffix(keyOrPath, ".b64"), ".pub") + ".key"; exists(private) {
				c.Protected = append(c.Protected, private)
			}
		}
		key, err := signed.ReadPublicKey(keyOrPath)
		if err != nil {
			return nil, setting.At.Errorf("%w", err)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
