// Package guard is the one pipeline that every transport shares. It needs no socket: call Open, and then
// Execute. It runs on Linux.
package guard

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/genesisguard/genesisguard/exec"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/store"
)

const queuePerRunner = 4

// Options are what a reload cannot change. The zero value is right for most programs.
type Options struct {
	Log   *zap.Logger
	Clock func() time.Time
	// ResetClock forgets the latest time seen, after a clock that ran far ahead has been put right.
	ResetClock bool
	// Answered and Committed are told of each command's answer and of each commit, for metrics.
	Answered  func(result *Result, took time.Duration)
	Committed func(took time.Duration)
}

// Guard mediates commands. It is safe for concurrent use.
type Guard struct {
	options   Options
	store     *store.Store
	pool      *exec.Pool
	scratch   string
	startedAt time.Time

	settings  atomic.Pointer[settings]
	reloading sync.Mutex

	callers         callers
	flights         flights
	noise           noise
	executables     fileCache[string]
	unauthenticated atomic.Int64

	stopUpkeep context.CancelFunc
	upkeepDone chan struct{}
}

// Open checks the configuration, takes the state directory, and settles what a crash left behind.
func Open(config Config, options Options) (*Guard, error) {
	if options.Log == nil {
		options.Log = zap.NewNop()
	}
	if options.Clock == nil {
		options.Clock = time.Now
	}
	settings, err := newSettings(config)
	if err != nil {
		return nil, err
	}
	g := &Guard{options: options, startedAt: options.Clock(), upkeepDone: make(chan struct{})}
	if g.store, err = store.Open(settings.StateDir, options.Committed); err != nil {
		return nil, err
	}
	if err := g.start(settings); err != nil {
		return nil, errors.Join(err, g.store.Close())
	}
	ctx, stop := context.WithCancel(context.Background())
	g.stopUpkeep = stop
	go g.upkeep(ctx)
	return g, nil
}

func (g *Guard) start(s *settings) (err error) {
	entry := store.Entry{Action: "start"}
	if g.options.ResetClock {
		g.store.ResetLatest(g.options.Clock())
		entry.Detail = "the latest time seen was reset to the clock"
	}
	if err := g.adopt(s, entry); err != nil {
		return err
	}
	err = g.store.Update(func(tx *store.Tx) {
		for _, admission := range tx.Running() {
			g.settleUnknown(tx, admission)
		}
	})
	if err != nil {
		return fmt.Errorf("cannot record the commands that the last stop cut off: %w", err)
	}
	if g.scratch, err = prepareScratch(s.StateDir); err != nil {
		return err
	}
	g.pool, err = exec.NewPool(exec.Options{Size: s.MaxCommands, Queue: queuePerRunner * s.MaxCommands, ScratchDir: g.scratch})
	return err
}

// Reload puts a new configuration in force in the admin's name. After an error the old one still is.
func (g *Guard) Reload(config Config, admin string) error {
	g.reloading.Lock()
	defer g.reloading.Unlock()
	next, err := newSettings(config)
	if err != nil {
		return err
	}
	if old := g.settings.Load(); next.Guard != old.Guard || next.StateDir != old.StateDir || next.MaxCommands != old.MaxCommands {
		return errors.New("guard, state_dir and max_commands change only with a restart; put them back, or restart the guard")
	}
	return g.adopt(next, store.Entry{Action: "reload", Admin: admin})
}

// adopt logs a policy, and only then lets it judge.
func (g *Guard) adopt(s *settings, entry store.Entry) error {
	now := g.now()
	entry.Kind, entry.Time, entry.PolicyDigest, entry.GuardKey = store.KindPolicy, now.Clock, s.digest, s.publicKey
	if old := g.settings.Load(); old == nil || old.digest != s.digest {
		entry.Rules = s.ruleDigests()
	}
	err := g.store.Update(func(tx *store.Tx) {
		tx.Append(&entry)
		tx.UseSigningKey(s.publicKey)
		voidGrants(tx, s, now)
	})
	if err != nil {
		return fmt.Errorf("cannot log the policy: %w", err)
	}
	g.settings.Store(s)
	return nil
}

// Drain admits nothing more and waits for the commands under way. When ctx ends, it ends them.
func (g *Guard) Drain(ctx context.Context) { g.flights.drain(ctx) }

// Close ends the commands under way, records them, and releases the state directory.
func (g *Guard) Close() error {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	g.Drain(ended)
	g.stopUpkeep()
	<-g.upkeepDone
	g.pool.Close()
	g.flushNoise()
	return g.store.Close()
}

func (g *Guard) now() policy.Now {
	clock := g.options.Clock()
	return policy.Now{Clock: clock, Latest: g.store.Latest(clock)}
}
