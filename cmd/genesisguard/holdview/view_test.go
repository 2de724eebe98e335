package holdview

import (
	"strings"
	"testing"
	"time"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/server"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// desk is a view of a real guard, on a screen of 60 by 24.
type desk struct {
	view
	t     *testing.T
	site  *guardtest.Site
	clock time.Time
}

func newDesk(t *testing.T) *desk {
	site := guardtest.New(t, `rules: [{name: say, capability: run, command: "echo say {text}", args: {text: {text: true}}, stdin: true, consequence: recoverable}]`)
	site.Serve(server.Options{})
	d := &desk{t: t, site: site}
	d.view = view{admin: site.Admin("admin"), now: func() time.Time { return d.clock }}
	return d
}

func (d *desk) hold(text, input string) string {
	command := d.site.In("echo", "say", text)
	command.Input = []byte(input)
	id := guardtest.Hold(d.t, d.site.Client("coder"), command)
	d.update(d.t.Context(), d.lookUp(id))
	return id
}

func (d *desk) lookUp(id string) *pb.Hold {
	reply, err := d.admin.GetHold(d.t.Context(), &pb.GetHoldRequest{Id: id})
	guardtest.Must(d.t, err)
	return reply.GetHold()
}

// key returns the screen that the key was pressed on.
func (d *desk) key(key string, after time.Duration) string {
	screen, page := d.draw(60, 24)
	if len(screen) != 24 {
		d.t.Fatalf("%d lines", len(screen))
	}
	d.clock = d.clock.Add(after)
	d.press(d.t.Context(), key, page)
	return strings.Join(screen, "\n")
}

func (d *desk) expect(id string, want pb.HoldState) {
	d.t.Helper()
	if got := d.lookUp(id).GetState(); got != want {
		d.t.Fatalf("want %v, got %v (%s)", want, got, d.notice)
	}
}

func TestOneKeyAnswersTheHoldOnTheScreenAndNoOther(t *testing.T) {
	d := newDesk(t)
	first, second, third := d.hold("one", ""), d.hold("two", ""), d.hold("three", "")
	d.key("aaa", time.Second) // pasted
	d.expect(first, pb.HoldState_HOLD_STATE_PENDING)
	d.key("a", 0)
	d.key("a", settleTime/2) // a key that bounced
	d.expect(first, pb.HoldState_HOLD_STATE_APPROVED)
	d.expect(second, pb.HoldState_HOLD_STATE_PENDING)

	for _, key := range []string{keyDown, "d", "quite unsafee", keyErase, keyEnter, "g"} {
		d.key(key, time.Second)
	}
	d.expect(second, pb.HoldState_HOLD_STATE_GRANTED)
	if denial := d.lookUp(third).GetDenial(); denial != "quite unsafe" {
		t.Error(denial)
	}
}

func TestAReasonBeingTypedNeverAnswersTheNextHold(t *testing.T) {
	d := newDesk(t)
	first, second := d.hold("one", ""), d.hold("two", "")
	d.key("d", time.Second)
	reply, err := d.site.Admin("second").ApproveHold(t.Context(), &pb.ApproveHoldRequest{Id: first})
	guardtest.Must(t, err)
	d.update(t.Context(), reply.GetHold())
	for _, key := range "a grave mistake, in more words than fit on one line of the screen" {
		d.key(string(key), time.Second)
	}
	if screen := d.key(keyEnter, 0); !strings.Contains(screen, "of the screen_") {
		t.Error(screen)
	}
	d.expect(first, pb.HoldState_HOLD_STATE_DENIED)
	d.expect(second, pb.HoldState_HOLD_STATE_PENDING)
}

func TestAHoldCannotBeApprovedUntilAllOfItHasBeenShown(t *testing.T) {
	d := newDesk(t)
	id := d.hold("\x1b[8m"+strings.Repeat("全", 600)+"TAIL", "first\n\x1b[2Jlast")
	if screen := d.key("a", time.Second); !strings.Contains(screen, "more lines") || strings.Contains(screen, "last") {
		t.Fatal(screen)
	}
	d.expect(id, pb.HoldState_HOLD_STATE_PENDING)
	shown := ""
	for !d.seenAll {
		shown += d.key(" ", 0)
	}
	if joined := strings.Join(strings.Fields(shown), ""); !strings.Contains(joined, "TAIL") || !strings.Contains(joined, "2Jlast") ||
		strings.Contains(shown, "\x1b[8m") || strings.Contains(shown, "\x1b[2J") {
		t.Fatal(shown)
	}
	d.key("a", 0)
	d.expect(id, pb.HoldState_HOLD_STATE_APPROVED)
}

func TestAHoldWithTooMuchInputToShowCanOnlyBeDenied(t *testing.T) {
	d := newDesk(t)
	id := d.hold("one", strings.Repeat("\n", maxShownInput+1))
	d.key("a", time.Second)
	d.expect(id, pb.HoldState_HOLD_STATE_PENDING)
	if screen := d.key("d", 0); !strings.Contains(screen, "holds show "+id) || strings.Contains(screen, "more lines") {
		t.Error(screen)
	}
	d.key(keyEnter, 0)
	d.expect(id, pb.HoldState_HOLD_STATE_DENIED)
}
