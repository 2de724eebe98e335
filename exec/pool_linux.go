package exec

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	warmRunners = 1                // kept however long they are idle
	idleLimit   = 10 * time.Second // for the others
)

// Pool runs commands through runners, which it starts as they are needed.
type Pool struct {
	queue   *queue
	scratch *scratchRoot
	stop    context.CancelFunc
	stopped context.Context
	work    sync.WaitGroup // every runner until it is gone, and the goroutine that retires them

	mu   sync.Mutex
	all  map[*runner]struct{} // those not yet retired
	idle []*runner            // the most recently used is last
}

// NewPool creates the scratch directory, and clears it of what an earlier pool left.
func NewPool(options Options) (*Pool, error) {
	if options.Size < 1 || options.Queue < 0 || options.ScratchDir == "" {
		return nil, fmt.Errorf("a pool needs a size of at least 1, a queue of at least 0 and a scratch directory, not %+v", options)
	}
	pidfd, err := unix.PidfdOpen(os.Getpid(), 0)
	if err != nil {
		return nil, fmt.Errorf("cannot open a pidfd (%w); running commands needs Linux 5.3 or later", err)
	}
	closeAll(pidfd)
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return nil, fmt.Errorf("cannot become a subreaper: %w", err)
	}
	scratch, err := claimScratch(options.ScratchDir)
	if err != nil {
		return nil, fmt.Errorf("scratch directory %s: %w", options.ScratchDir, err)
	}
	p := &Pool{queue: newQueue(options.Size, options.Queue), scratch: scratch, all: map[*runner]struct{}{}}
	p.stopped, p.stop = context.WithCancel(context.Background())
	p.work.Go(p.retireIdle)
	return p, nil
}

// Acquire waits for a slot. It fails at once with [ErrBusy] if the queue is full, and later if this caller is the
// last of a flood and another owner needs its place in the queue.
func (p *Pool) Acquire(ctx context.Context, owner string) (*Slot, error) {
	if err := p.queue.enter(ctx, owner); err != nil {
		return nil, err
	}
	// Whatever may run short is taken now, before the caller has spent anything on the command.
	pipes, err := newPipes()
	if err != nil {
		p.queue.leave(owner)
		return nil, fmt.Errorf("cannot make the command's pipes: %w", err)
	}
	r, err := p.take()
	if err != nil {
		pipes.close()
		p.queue.leave(owner)
		return nil, err
	}
	return &Slot{pool: p, owner: owner, runner: r, pipes: pipes}, nil
}

// Stats counts the slots that are held and the callers that wait for one.
func (p *Pool) Stats() (running, queued int) { return p.queue.stats() }

// Close cancels every command, and returns when all their processes and files are gone.
func (p *Pool) Close() {
	p.queue.close()
	p.mu.Lock()
	p.stop()
	for r := range p.all {
		p.retire(r)
	}
	p.idle = nil
	p.mu.Unlock()
	p.work.Wait()
	p.scratch.release()
}

func (p *Pool) take() (*runner, error) {
	if r, err := p.takeIdle(); r != nil || err != nil {
		return r, err
	}
	r, err := startRunner(p.scratch.newDir())
	if err != nil {
		p.work.Done()
		return nil, fmt.Errorf("cannot start a runner: %w", err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.all[r] = struct{}{}
	if p.stopped.Err() != nil {
		p.retire(r)
		return nil, ErrClosed
	}
	return r, nil
}

// takeIdle returns an idle runner, or else makes Close wait for the one that the caller will start.
func (p *Pool) takeIdle() (*runner, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped.Err() != nil {
		return nil, ErrClosed
	}
	for len(p.idle) > 0 {
		last := len(p.idle) - 1
		r := p.idle[last]
		if p.idle = slices.Delete(p.idle, last, last+1); r.healthy() {
			return r, nil
		}
		p.retire(r)
	}
	p.work.Add(1)
	return nil, nil
}

func (p *Pool) giveBack(r *runner, reusable bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.stopped.Err() != nil: // Close has retired it
	case reusable:
		r.idleSince = time.Now()
		p.idle = append(p.idle, r)
	default:
		p.retire(r)
		if len(p.idle) == 0 {
			p.work.Go(p.warmUp)
		}
	}
}

// warmUp spares the next command the wait for a runner to start.
func (p *Pool) warmUp() {
	if r, err := p.take(); err == nil {
		p.giveBack(r, true)
	}
}

// retire ends a runner in the background. The caller holds p.mu.
func (p *Pool) retire(r *runner) {
	delete(p.all, r)
	go func() {
		defer p.work.Done()
		r.dismiss()
	}()
}

func (p *Pool) retireIdle() {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-p.stopped.Done():
			return
		case <-ticker.C:
		}
		p.mu.Lock()
		extra := len(p.idle) - warmRunners
		p.idle = slices.DeleteFunc(p.idle, func(r *runner) bool {
			if r.healthy() && (extra <= 0 || time.Since(r.idleSince) < idleLimit) {
				return false
			}
			extra--
			p.retire(r)
			return true
		})
		p.mu.Unlock()
	}
}
