package store

import "time"

const frozenKey = "frozen"

type budget struct {
	Uses      int64     `json:"uses"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Uses returns how much of a token's budget is spent.
func (tx *Tx) Uses(issuer, tokenID string) int64 {
	if b := load[budget](tx, budgetsBucket, hashKey(issuer, tokenID)); b != nil {
		return b.Uses
	}
	return 0
}

// SpendUse counts one use of a token. The count is kept until the token has expired.
func (tx *Tx) SpendUse(issuer, tokenID string, expiresAt time.Time) {
	key := hashKey(issuer, tokenID)
	b := load[budget](tx, budgetsBucket, key)
	if b == nil {
		b = &budget{}
	}
	b.Uses++
	if expiresAt.After(b.ExpiresAt) {
		b.ExpiresAt = expiresAt
	}
	tx.save(budgetsBucket, key, b)
}

// Revoked reports whether the token, decision, agreement or agent with this id is revoked, and why.
func (tx *Tx) Revoked(kind, id string) (reason string, revoked bool) {
	return tx.text(revocationsBucket, hashKey(kind, id))
}

// Revoke is for good: a revocation is never pruned.
func (tx *Tx) Revoke(kind, id, reason string) { tx.save(revocationsBucket, hashKey(kind, id), reason) }

// Frozen reports whether the guard is frozen, and why.
func (tx *Tx) Frozen() (reason string, frozen bool) { return tx.text(metaBucket, frozenKey) }

// Freeze lasts until Unfreeze.
func (tx *Tx) Freeze(reason string) { tx.save(metaBucket, frozenKey, reason) }

// Unfreeze ends a freeze, if there is one.
func (tx *Tx) Unfreeze() { tx.remove(metaBucket, frozenKey) }

func (tx *Tx) text(name bucket, key string) (string, bool) {
	if text := load[string](tx, name, key); text != nil {
		return *text, true
	}
	return "", false
}
