package store

import (
	"slices"
	"time"
)

const (
	formatKey = "format"
	clockKey  = "clock"
	keysKey   = "keys"
)

// Latest returns the latest time that the store has been shown, now included. Expiries are judged by
// it, so that a clock set back brings nothing expired or pruned back to life. Each commit saves it.
func (s *Store) Latest(now time.Time) time.Time {
	for {
		latest := s.latest.Load()
		if latest >= now.UnixNano() {
			return time.Unix(0, latest)
		}
		if s.latest.CompareAndSwap(latest, now.UnixNano()) {
			return now.Round(0)
		}
	}
}

func (s *Store) saveLatest(tx *Tx) { tx.put(metaBucket, clockKey, numberBytes(s.latest.Load())) }

// ResetLatest is the way back from a clock that was once set far ahead.
func (s *Store) ResetLatest(now time.Time) { s.latest.Store(now.UnixNano()) }

// SigningKeys returns the public keys that the guard has signed with, in base64, the present one last.
func (tx *Tx) SigningKeys() []string {
	if keys := load[[]string](tx, metaBucket, keysKey); keys != nil {
		return *keys
	}
	return nil
}

// UseSigningKey makes key the present one.
func (tx *Tx) UseSigningKey(key string) {
	earlier := slices.DeleteFunc(tx.SigningKeys(), func(k string) bool { return k == key })
	tx.save(metaBucket, keysKey, append(earlier, key))
}
