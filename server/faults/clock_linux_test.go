package faults

import (
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server"
	"github.com/genesisguard/genesisguard/server/guard"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// These guards run in the test's process, since the machine's clock is not the test's to set.
func (s site) ahead(by *atomic.Int64) server.Options {
	// A guard makes its process a subreaper, which would collect the runners of later tests' killed guards as zombies.
	s.T.Cleanup(func() { must(s.T, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)) })
	return server.Options{Options: guard.Options{Clock: func() time.Time { return time.Now().Add(time.Duration(by.Load())) }}}
}

func TestClockSetBackRevivesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		step        time.Duration
		restart     bool
		token, hold string
	}{
		"not yet expired": {10 * time.Minute, true, "", ""},
		"while it runs":   {2 * time.Hour, false, "token_expired", "held"},
		"across a stop":   {2 * time.Hour, true, "token_expired", "held"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "")
			s.Issue("other", func(token *signed.Token, _ *signed.Decision) { token.ExpiresAt = signed.At(time.Now().Add(time.Hour)) })
			var by atomic.Int64
			_, stop := s.Serve(s.ahead(&by))
			admin := s.Admin("admin")
			_, err := admin.ApproveHold(t.Context(), &pb.ApproveHoldRequest{Id: guardtest.Hold(t, s.Client("coder"), s.mark("held", "approved"))})
			must(t, err)
			_, err = admin.AddGrant(t.Context(), &pb.AddGrantRequest{AgentId: "coder", Rule: "granted"})
			must(t, err)

			by.Store(int64(c.step))
			_, err = admin.GetStatus(t.Context(), &pb.GetStatusRequest{}) // the guard sees the time, and has nothing to write
			must(t, err)
			if by.Store(0); c.restart {
				stop()
				s.Serve(s.ahead(&by))
			}
			guardtest.Expect(t, s.Client("other"), s.mark("plain", "by-token"), c.token)
			guardtest.Expect(t, s.Client("coder"), s.mark("held", "approved"), c.hold)
			guardtest.Expect(t, s.Client("coder"), s.mark("granted", "by-grant"), c.hold)
			guardtest.Expect(t, s.Client("coder"), s.mark("plain", "unaffected"), "")
		})
	}
}

func TestClockSetBackRepeatsNoForgottenRequest(t *testing.T) {
	s := newSite(t, "")
	var by atomic.Int64
	_, stop := s.Serve(s.ahead(&by))
	guardtest.Expect(t, s.Client("coder"), s.mark("plain", "once"), "")
	stop()
	by.Store(int64(25 * time.Hour))
	_, stop = s.Serve(s.ahead(&by)) // its first upkeep forgets the request id
	stop()

	by.Store(0)
	_, stop = s.Serve(s.ahead(&by))
	guardtest.Expect(t, s.Client("coder"), s.mark("plain", "once"), "request_expired")
	stop()

	reset := s.ahead(&by)
	reset.ResetClock = true
	s.Serve(reset)
	guardtest.Expect(t, s.Client("coder"), s.mark("plain", "once"), "")
	if s.runs("once") != 2 {
		t.Error("the id had not been forgotten, so the refusal above shows nothing")
	}
}
