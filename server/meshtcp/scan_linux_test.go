package meshtcp_test

import (
	"testing"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func TestOnlyASignedRequestMakesTheGuardSearchForADecision(t *testing.T) {
	t.Parallel()
	p := serve(t, "")
	events, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	guardtest.Must(t, err)
	defer unix.Close(events)
	_, err = unix.InotifyAddWatch(events, p.Path("decisions"), unix.IN_OPEN)
	guardtest.Must(t, err)
	opened := func() bool {
		n, _ := unix.Read(events, make([]byte, 4096))
		return n > 0
	}
	request := unsigned(p.token, p.decision, "true")
	request.DecisionID = "elsewhere"
	if expect(t, "unsigned", exchange(t, p.address, request.JSON()), policy.InvalidRequestSignature); opened() {
		t.Error("an unsigned request made the guard read the directory")
	}
	if expect(t, "signed", exchange(t, p.address, sign(request)), policy.DecisionNotFound); !opened() {
		t.Error("the test does not see the search")
	}
}
