package config

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/server/guard"
)

func (l *loader) setAdmins(c *Config) error {
	c.Admins = map[string]guard.Admin{}
	holders := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(l.Admins)) {
		written := l.Admins[name]
		digest := strings.ToLower(written.BearerSHA256.Value)
		if sum, err := hex.DecodeString(digest); err != nil || len(sum) != sha256.Size {
			return written.At.Errorf("bearer_sha256 must be the SHA-256 of the admin's bearer, in 64 hex digits; `genesisguard keygen --admin FILE` prints one")
		}
		if other, taken := holders[digest]; taken {
			return written.BearerSHA256.At.Errorf("admin %s has the same bearer, so one person would count as two; give each admin their own", policy.Show(other))
		}
		holders[digest] = name
		admin := guard.Admin{BearerSHA256: digest, UID: written.UID}
		if written.Can.At.Line == 0 {
			admin.Can = guard.AllRights()
		}
		for _, right := range written.Can.Value {
			if !slices.Contains(guard.AllRights(), guard.Right(right.Value)) {
				return right.At.Errorf("%s is no right; choose from %v", policy.Show(right.Value), guard.AllRights())
			}
			admin.Can = append(admin.Can, guard.Right(right.Value))
		}
		c.Admins[name] = admin
	}
	return nil
}
