package audit

import (
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"
)

// tree is as much of a Merkle tree as its root needs: the hashes of its full subtrees, largest first.
type tree struct {
	size     int64
	subtrees []tlog.Hash
}

func (t *tree) add(leaf tlog.Hash) {
	t.size++
	for range bits.TrailingZeros64(uint64(t.size)) {
		last := len(t.subtrees) - 1
		leaf, t.subtrees = tlog.NodeHash(t.subtrees[last], leaf), t.subtrees[:last]
	}
	t.subtrees = append(t.subtrees, leaf)
}

// is reports whether the tree has that size and root.
func (t *tree) is(other tlog.Tree) bool {
	// TreeHash asks for exactly the full subtrees, and fails if there are more or fewer.
	root, err := tlog.TreeHash(t.size, tlog.HashReaderFunc(func([]int64) ([]tlog.Hash, error) { return t.subtrees, nil }))
	return err == nil && other == tlog.Tree{N: t.size, Hash: root}
}
