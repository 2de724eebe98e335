// Package connlimit bounds a listener's connections. At the bound, a newcomer takes the place of the
// connection that has been idle longest, so that idle connections lock nobody out.
package connlimit

import (
	"container/list"
	"net"
	"sync"
	"syscall"
)

// Limit is the bound for one listener.
type Limit struct {
	most int

	mu   sync.Mutex
	open int
	idle list.List // of *Conn, longest idle first
}

// New returns a Limit of most connections, or a quarter of the process's descriptors if that is less.
func New(most int) *Limit {
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) == nil {
		most = int(min(uint64(most), files.Cur/4))
	}
	return &Limit{most: most}
}

// Conn is a connection that counts until it is closed.
type Conn struct {
	net.Conn
	limit *Limit

	// Guarded by limit.mu.
	calls  int
	idle   *list.Element
	closed bool
}

// Admit counts a connection in. It returns nil if every place is taken by one that is busy.
func (l *Limit) Admit(raw net.Conn) *Conn {
	var evicted *Conn
	l.mu.Lock()
	if l.open >= l.most {
		if l.idle.Len() == 0 {
			l.mu.Unlock()
			return nil
		}
		evicted = l.idle.Front().Value.(*Conn)
		evicted.forget()
	}
	c := &Conn{Conn: raw, limit: l}
	c.idle = l.idle.PushBack(c)
	l.open++
	l.mu.Unlock()
	if evicted != nil {
		_ = evicted.Conn.Close()
	}
	return c
}

// Busy keeps the connection's place until done is called.
func (c *Conn) Busy() (done func()) {
	c.countCalls(1)
	return func() { c.countCalls(-1) }
}

func (c *Conn) countCalls(change int) {
	c.limit.mu.Lock()
	defer c.limit.mu.Unlock()
	c.calls += change
	c.leaveIdle()
	if c.calls == 0 && !c.closed {
		c.idle = c.limit.idle.PushBack(c)
	}
}

// Close gives the place up.
func (c *Conn) Close() error {
	c.limit.mu.Lock()
	c.forget()
	c.limit.mu.Unlock()
	return c.Conn.Close()
}

func (c *Conn) forget() {
	if !c.closed {
		c.closed = true
		c.limit.open--
		c.leaveIdle()
	}
}

func (c *Conn) leaveIdle() {
	if c.idle != nil {
		c.limit.idle.Remove(c.idle)
		c.idle = nil
	}
}
