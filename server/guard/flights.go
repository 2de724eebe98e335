package guard

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/store"
)

// ErrCallerLost is the cause with which a transport ends a context when the connection broke. The command
// then runs on for a moment, in case the caller comes back with the same request id.
var ErrCallerLost = errors.New("the connection to the caller was lost")

const returnGrace = 2 * time.Second

type requestKey struct{ agent, id string }

// flights are the requests under way. Each request id has at most one.
type flights struct {
	mu       sync.Mutex
	byKey    map[requestKey]*flight
	draining bool
	active   sync.WaitGroup
}

type flight struct {
	all     *flights
	key     requestKey
	command string
	ctx     context.Context
	cancel  context.CancelCauseFunc
	done    chan struct{}
	unwatch func() bool

	// Guarded by all.mu.
	callers     int
	authorities []policy.Authority
	owed        func(*store.Tx) // a result that could not be written; the flight stays until it is
}

// join returns the request id's flight, and whether it is the caller's own. While draining it starts none.
func (fs *flights) join(key requestKey, command string) (f *flight, own bool) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if f = fs.byKey[key]; f != nil || fs.draining {
		return f, false
	}
	f = &flight{all: fs, key: key, command: command, done: make(chan struct{})}
	f.ctx, f.cancel = context.WithCancelCause(context.Background())
	if fs.byKey == nil {
		fs.byKey = map[requestKey]*flight{}
	}
	fs.byKey[key] = f
	fs.active.Add(1)
	return f, true
}

// watch counts a caller in until its ctx ends. The command is cancelled when its owner, whose streams it
// has, cancels it, and otherwise when the last caller has left.
func (f *flight) watch(ctx context.Context, owner bool) (stop func() bool) {
	f.countCallers(1)
	return context.AfterFunc(ctx, func() {
		cancel := func() { f.cancel(cancelled("its caller went away")) }
		switch remaining := f.countCallers(-1); {
		case errors.Is(context.Cause(ctx), ErrCallerLost):
			time.AfterFunc(returnGrace, func() {
				if f.countCallers(0) == 0 {
					cancel()
				}
			})
		case owner || remaining == 0:
			cancel()
		}
	})
}

func (f *flight) countCallers(change int) int {
	f.all.mu.Lock()
	defer f.all.mu.Unlock()
	f.callers += change
	return f.callers
}

func cancelled(because string) *stop {
	return &stop{signed.OutcomeCancelled, policy.Refuse(policy.SubprocessBlocked, "the command was cancelled because %s; check its effects before you ask again", because)}
}

// restOn comes before the admission, so that a revocation after it finds the flight.
func (f *flight) restOn(authorities []policy.Authority) {
	f.all.mu.Lock()
	defer f.all.mu.Unlock()
	f.authorities = authorities
}

func (f *flight) owe(finish func(*store.Tx)) {
	f.all.mu.Lock()
	defer f.all.mu.Unlock()
	f.owed = finish
}

func (f *flight) isOwed() bool {
	f.all.mu.Lock()
	defer f.all.mu.Unlock()
	return f.owed != nil
}

func (f *flight) land() {
	if f.unwatch != nil {
		f.unwatch()
	}
	f.cancel(cancelled("it had ended"))
	f.all.mu.Lock()
	defer f.all.mu.Unlock()
	if f.owed == nil {
		delete(f.all.byKey, f.key)
	}
	close(f.done)
	f.all.active.Done()
}

// settleOwed tries again to write the results that could not be written.
func (fs *flights) settleOwed(s *store.Store) {
	for _, f := range fs.matching(func(f *flight) bool { return f.owed != nil }) {
		<-f.done
		if s.Update(f.owed) != nil {
			return
		}
		fs.mu.Lock()
		delete(fs.byKey, f.key)
		f.owed = nil
		fs.mu.Unlock()
	}
}

func (fs *flights) matching(match func(*flight) bool) (found []*flight) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for _, f := range fs.byKey {
		if match(f) {
			found = append(found, f)
		}
	}
	return found
}

// end cancels the flights that rest on the authority, or all for nil, and counts them.
func (fs *flights) end(authority *policy.Authority, why *stop) int {
	covered := fs.matching(func(f *flight) bool {
		return f.ctx.Err() == nil && (authority == nil || slices.Contains(f.authorities, *authority))
	})
	for _, f := range covered {
		f.cancel(why)
	}
	return len(covered)
}

func (fs *flights) drain(ctx context.Context) {
	fs.mu.Lock()
	fs.draining = true
	fs.mu.Unlock()
	defer context.AfterFunc(ctx, func() { fs.end(nil, cancelled("the guard was stopped")) })()
	fs.active.Wait()
}
