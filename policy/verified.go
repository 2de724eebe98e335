package policy

import (
	"crypto/ed25519"
	"crypto/sha256"
	"sync"
)

const maxVerified = 4096

// verifiedSet remembers good signatures, since an agent sends the same token and decision with every
// command. It lives as long as one policy, so the keys that verified them cannot have changed.
type verifiedSet struct {
	mu   sync.Mutex
	good map[[sha256.Size]byte]struct{}
}

type signedRecord interface {
	JSON() []byte
	Verify(keys ...ed25519.PublicKey) error
}

// verify needs keys to follow from the record's content.
func (v *verifiedSet) verify(record signedRecord, keys []ed25519.PublicKey) error {
	digest := sha256.Sum256(record.JSON())
	v.mu.Lock()
	_, good := v.good[digest]
	v.mu.Unlock()
	if good {
		return nil
	}
	if err := record.Verify(keys...); err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.good == nil || len(v.good) >= maxVerified {
		v.good = map[[sha256.Size]byte]struct{}{}
	}
	v.good[digest] = struct{}{}
	return nil
}
