package connlimit

import (
	"net"
	"testing"
	"time"
)

func TestANewcomerEvictsTheLongestIdleAndNeverABusyConnection(t *testing.T) {
	limit := New(3)
	admit := func() *Conn {
		ours, _ := net.Pipe()
		return limit.Admit(ours)
	}
	isOpen := func(c *Conn) bool { return c.SetDeadline(time.Time{}) == nil }
	busy, used, idle := admit(), admit(), admit()
	done := busy.Busy()
	used.Busy()()
	newcomer := admit()
	if !isOpen(busy) || !isOpen(used) || isOpen(idle) || newcomer == nil {
		t.Fatal(isOpen(busy), isOpen(used), isOpen(idle), newcomer)
	}
	_ = idle.Close() // its place is gone already
	used.Busy()
	newcomer.Busy()
	if admit() != nil {
		t.Error("a fourth was admitted")
	}
	if done(); admit() == nil || isOpen(busy) {
		t.Error("a connection that is idle again kept its place")
	}
}
