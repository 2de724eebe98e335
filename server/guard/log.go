package guard

import (
	"context"
	"crypto/ed25519"
	"errors"
	"io"
	"math"
	"slices"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/store"
	"github.com/genesisguard/genesisguard/store/audit"
)

// SearchLog returns at most limit entries, from the index start on, or from there backwards.
func (g *Guard) SearchLog(filter store.Filter, start int64, backwards bool, limit int) (store.Page, error) {
	_ = g.store.Update(func(*store.Tx) {}) // a refusal is answered before its commit
	return g.searchLog(filter, start, backwards, limit)
}

func (g *Guard) searchLog(filter store.Filter, start int64, backwards bool, limit int) (store.Page, error) {
	if filter.Kind != "" && !slices.Contains(store.Kinds(), filter.Kind) {
		return store.Page{}, Invalid.errorf("no entry has the kind %s; the kinds are %v", policy.Show(string(filter.Kind)), store.Kinds())
	}
	return g.store.Search(filter, start, backwards, limit)
}

// WatchLog passes send the entries that there are and then each new one, until ctx ends or send fails.
func (g *Guard) WatchLog(ctx context.Context, filter store.Filter, send func(store.Found) error) error {
	for next := int64(0); ctx.Err() == nil; {
		changed := g.store.Changed()
		page, err := g.searchLog(filter, next, false, math.MaxInt)
		for _, found := range page.Found {
			if err == nil {
				err = send(found)
			}
		}
		if err != nil {
			return err
		}
		if next = page.Next; !page.More {
			select {
			case <-ctx.Done():
			case <-changed:
			}
		}
	}
	return ctx.Err()
}

// ExportLog passes send the log, from the index first up to its present end, in parts that send must not keep.
func (g *Guard) ExportLog(first int64, send func([]byte) error) error {
	g.flushNoise()
	span, sign, err := g.logAsItIs()
	if err != nil {
		return err
	}
	if first < 0 || first > span.End {
		return Invalid.errorf("the log has %d entries, so no export begins at %d; if it had more once, it has been cut back", span.End, first)
	}
	span.First, span.Kept = first, max(first, span.Kept)
	err = g.store.Export(span, func(tree tlog.Tree) (string, error) { return sign(tree, &span) }, send)
	if errors.Is(err, store.ErrPrunedMeanwhile) {
		return WrongState.errorf("%v", err)
	}
	return err
}

// PruneLog drops the entries that the export with this last checkpoint holds, as store.PruneLog does.
func (g *Guard) PruneLog(admin, checkpoint string, before time.Time) (store.Pruning, error) {
	_, keys, err := g.PublicKeys()
	if err != nil {
		return store.Pruning{}, err
	}
	c, err := audit.OpenCheckpoint(checkpoint, keys)
	if err != nil {
		return store.Pruning{}, Invalid.errorf("%v", err)
	}
	if c.Export == nil || c.Export.End != c.N {
		return store.Pruning{}, Invalid.errorf("only what has been exported is pruned, and this checkpoint does not end an export; run `genesisguard log export` first")
	}
	var mistake error
	if err := g.store.View(func(tx *store.Tx) {
		if c.N > tx.LogSize() || tx.Tree(c.N) != c.Tree {
			mistake = WrongState.errorf("that export is not of the log that this guard has now; export the log again")
		} else if c.Export.Kept > tx.Pruned() {
			mistake = WrongState.errorf("that export lacks entries %d to %d, which would have to go first; prune by an export that has them", tx.Pruned(), c.Export.Kept-1)
		}
	}); err != nil || mistake != nil {
		return store.Pruning{}, errors.Join(err, mistake)
	}
	return g.store.PruneLog(c.N, before, admin, g.options.Clock)
}

// Backup writes the state file as of one moment. It works on a full disk too, where it goes unlogged.
func (g *Guard) Backup(admin string, to io.Writer) error {
	entry := &store.Entry{Kind: store.KindAdmin, Time: g.now().Clock, Admin: admin, Action: "backup"}
	g.warnOf(g.store.Update(func(tx *store.Tx) { tx.Append(entry) }))
	return g.store.Backup(to)
}

type signTree func(tlog.Tree, *audit.Span) (string, error)

// logAsItIs returns the log's extent, and a way to sign it that names every key that its records have.
func (g *Guard) logAsItIs() (span audit.Span, sign signTree, err error) {
	// Update answers once what it saw is durable, which a View does not promise. On a full disk a View must do.
	measure := func(tx *store.Tx) { span.Kept, span.End = tx.Pruned(), tx.LogSize() }
	if g.store.Update(measure) != nil {
		if err := g.store.View(measure); err != nil {
			return span, nil, err
		}
	}
	s := g.settings.Load()
	_, keys, err := g.PublicKeys()
	earlier := slices.DeleteFunc(keys, func(key ed25519.PublicKey) bool { return key.Equal(s.SigningKey.Public()) })
	return span, func(tree tlog.Tree, export *audit.Span) (string, error) {
		return (&audit.Checkpoint{Guard: s.Guard, Tree: tree, EarlierKeys: earlier, Export: export}).Sign(s.SigningKey)
	}, err
}
