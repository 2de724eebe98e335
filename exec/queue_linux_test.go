package exec

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/genesisguard/genesisguard/exec/testkit"
)

func TestFloodStarvesNoOtherOwner(t *testing.T) {
	q := newQueue(4, 6)
	var flood []chan error
	for i := range 11 {
		turn, err := q.join("flood")
		if waits := i >= 4 && i < 10; (turn != nil) != waits || errors.Is(err, ErrBusy) != (i == 10) {
			t.Fatalf("caller %d: %v, %v", i, turn, err)
		} else if waits {
			flood = append(flood, turn)
		}
	}
	if turn, err := q.join("other"); turn != nil || err != nil {
		t.Fatalf("an owner with nothing running must not wait: %v, %v", turn, err)
	}
	second, err := q.join("other")
	if err != nil || len(flood[5]) == 0 || !errors.Is(<-flood[5], ErrBusy) {
		t.Fatalf("the last of the flood must make room: %v", err)
	}
	q.leave("flood") // gives back the reserve
	q.leave("flood")
	if len(second) != 1 || len(flood[0]) != 0 {
		t.Error("the slot must go to the owner who holds fewer")
	}
}

func TestEqualOwnersTakeTurns(t *testing.T) {
	q := newQueue(1, 100)
	q.reserve = 0
	turns := map[string][]chan error{}
	for _, owner := range "aaaabbbccc" {
		if turn, _ := q.join(string(owner)); turn != nil {
			turns[string(owner)] = append(turns[string(owner)], turn)
		}
	}
	holder := "a"
	for _, want := range "abcabcabc" {
		q.leave(holder)
		if holder = string(want); len(turns[holder][0]) != 1 {
			t.Fatalf("it is not %s's turn: %v", holder, q.held)
		}
		turns[holder] = turns[holder][1:]
	}
}

func TestQueueKeepsItsLimitsAndLeavesNobodyWaiting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	q := newQueue(3, 5)
	var holders []string
	waiting := map[chan error]string{}
	for step := 0; step < 20_000 || len(holders) > 0; step++ {
		if step < 20_000 && (len(holders) == 0 || random.IntN(100) < 55) {
			owner := string("aaaabbcde"[random.IntN(9)])
			if turn, err := q.join(owner); turn != nil {
				waiting[turn] = owner
			} else if err == nil {
				holders = append(holders, owner)
			}
		} else {
			i := random.IntN(len(holders))
			q.leave(holders[i])
			holders = append(holders[:i], holders[i+1:]...)
		}
		for turn, owner := range waiting {
			if len(turn) == 1 {
				if delete(waiting, turn); <-turn == nil {
					holders = append(holders, owner)
				}
			} else if q.mayRun(owner) {
				t.Fatalf("step %d: %s waits needlessly", step, owner)
			}
		}
		if running, queued := q.stats(); running != len(holders) || running > 4 || queued != len(waiting) || queued > 5 {
			t.Fatalf("step %d: %d running and %d queued, with holders %v and %d waiting", step, running, queued, holders, len(waiting))
		}
	}
	if len(waiting)+len(q.held)+len(q.lines) != 0 {
		t.Errorf("left: %v, %v, %v", waiting, q.held, q.lines)
	}
}

func TestWaitEndsWithItsContextOrThePool(t *testing.T) {
	pool := newPool(t, 1)
	held, err := pool.Acquire(t.Context(), "agent")
	must(t, err)
	defer held.Release()
	ctx, cancel := context.WithCancel(t.Context())
	for _, c := range []struct {
		ctx  context.Context
		end  func()
		want error
	}{{ctx, cancel, context.Canceled}, {t.Context(), pool.Close, ErrClosed}} {
		done := make(chan error)
		go func() { _, err := pool.Acquire(c.ctx, "agent"); done <- err }()
		testkit.Eventually(t, "it waits", func() bool { _, queued := pool.Stats(); return queued == 1 })
		c.end()
		if err := <-done; !errors.Is(err, c.want) {
			t.Errorf("want %v, got %v", c.want, err)
		}
		if running, queued := pool.Stats(); running != 1 || queued != 0 {
			t.Errorf("%d running, %d queued", running, queued)
		}
	}
	held.Prepare(shell(`true`))
	if result := held.Run(t.Context(), IO{}); result.Outcome != Cancelled || !errors.Is(result.Err, ErrClosed) {
		t.Errorf("after Close: %+v", result)
	}
}
