package exec

import (
	"context"
	"slices"
	"sync"
)

// queue shares out slots and places to wait between owners.
type queue struct {
	size, reserve, room int

	mu              sync.Mutex
	running, queued int
	held            map[string]int
	lines           []*line // of owners who wait; whoever was served last is last
	closed          bool
}

type line struct {
	owner   string
	waiters []chan error
}

func newQueue(size, room int) *queue {
	return &queue{size: size, reserve: max(1, size/8), room: room, held: map[string]int{}}
}

// enter takes a slot, waiting for one if need be.
func (q *queue) enter(ctx context.Context, owner string) error {
	turn, err := q.join(owner)
	if turn == nil {
		return err
	}
	select {
	case err := <-turn:
		return err
	case <-ctx.Done():
	}
	q.mu.Lock()
	if l := q.lineOf(owner); l != nil && slices.Contains(l.waiters, turn) {
		q.answer(l, slices.Index(l.waiters, turn), ctx.Err())
	}
	q.mu.Unlock()
	if <-turn == nil {
		q.leave(owner)
	}
	return ctx.Err()
}

// join takes a slot or fails, or else returns a channel that will say which.
func (q *queue) join(owner string) (chan error, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return nil, ErrClosed
	}
	if q.mayRun(owner) {
		q.take(owner)
		return nil, nil
	}
	own := q.lineOf(owner)
	if own == nil {
		own = &line{owner: owner}
	}
	if q.queued >= q.room && !q.makeRoom(len(own.waiters)+1) {
		return nil, ErrBusy
	}
	if len(own.waiters) == 0 {
		q.lines = append(q.lines, own)
	}
	turn := make(chan error, 1)
	own.waiters = append(own.waiters, turn)
	q.queued++
	return turn, nil
}

// makeRoom turns away the last of the longest line, if that is longer than the newcomer's would be.
func (q *queue) makeRoom(length int) bool {
	var longest *line
	for _, l := range q.lines {
		if len(l.waiters) > length {
			longest, length = l, len(l.waiters)
		}
	}
	if longest != nil {
		q.answer(longest, length-1, ErrBusy)
	}
	return longest != nil
}

// leave hands a slot on to the owner who holds the fewest; equals take turns.
func (q *queue) leave(owner string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.running--
	if q.held[owner]--; q.held[owner] == 0 {
		delete(q.held, owner)
	}
	if len(q.lines) == 0 {
		return
	}
	next := slices.MinFunc(q.lines, func(a, b *line) int { return q.held[a.owner] - q.held[b.owner] })
	if !q.mayRun(next.owner) {
		return
	}
	q.lines = append(slices.DeleteFunc(q.lines, func(l *line) bool { return l == next }), next)
	q.take(next.owner)
	q.answer(next, 0, nil)
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	for len(q.lines) > 0 {
		q.answer(q.lines[0], 0, ErrClosed)
	}
}

func (q *queue) stats() (running, queued int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.running, q.queued
}

func (q *queue) mayRun(owner string) bool {
	return q.running < q.size || q.held[owner] == 0 && q.running < q.size+q.reserve
}

func (q *queue) take(owner string) {
	q.running++
	q.held[owner]++
}

func (q *queue) lineOf(owner string) *line {
	if i := slices.IndexFunc(q.lines, func(l *line) bool { return l.owner == owner }); i >= 0 {
		return q.lines[i]
	}
	return nil
}

// answer ends the wait of a line's ith waiter.
func (q *queue) answer(l *line, i int, err error) {
	l.waiters[i] <- err
	q.queued--
	if l.waiters = slices.Delete(l.waiters, i, i+1); len(l.waiters) == 0 {
		q.lines = slices.DeleteFunc(q.lines, func(other *line) bool { return other == l })
	}
}
