package guard

import (
	"cmp"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/genesisguard/genesisguard/store"
)

// Checkpoint signs the log as it is now, and returns its size too.
func (g *Guard) Checkpoint() (checkpoint string, size int64, err error) {
	span, sign, err := g.logAsItIs()
	if err != nil {
		return "", 0, err
	}
	var tree tlog.Tree
	if err := g.store.View(func(tx *store.Tx) { tree = tx.Tree(span.End) }); err != nil {
		return "", 0, err
	}
	checkpoint, err = sign(tree, nil)
	return checkpoint, span.End, err
}

// ProveInclusion proves that the log at that size has the entry with that index.
func (g *Guard) ProveInclusion(index, size int64) ([]tlog.Hash, error) {
	if index < 0 || index >= size {
		return nil, Invalid.errorf("a log of %d entries has no entry %d; they count from 0", size, index)
	}
	return g.prove(size, func(tx *store.Tx) ([]tlog.Hash, error) { return tlog.ProveRecord(size, index, tx) })
}

// ProveConsistency proves that the log at that size begins with the log at the earlier one.
func (g *Guard) ProveConsistency(earlier, size int64) ([]tlog.Hash, error) {
	if earlier < 1 || earlier > size {
		return nil, Invalid.errorf("the earlier size is %d; give one from 1 up to the later size, %d", earlier, size)
	}
	return g.prove(size, func(tx *store.Tx) ([]tlog.Hash, error) { return tlog.ProveTree(size, earlier, tx) })
}

func (g *Guard) prove(size int64, build func(*store.Tx) ([]tlog.Hash, error)) (proof []tlog.Hash, err error) {
	failure := g.store.View(func(tx *store.Tx) {
		if size > tx.LogSize() {
			err = Invalid.errorf("the log has %d entries and not %d; give the size of one of its checkpoints", tx.LogSize(), size)
			return
		}
		proof, err = build(tx)
	})
	return proof, cmp.Or(failure, err)
}
