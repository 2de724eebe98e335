package holdview

import (
	"context"
	"slices"
	"time"
	"unicode"
	"unicode/utf8"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/quote"
)

// settleTime keeps a key that was meant for one hold from answering the one that has just taken its place.
const settleTime = 400 * time.Millisecond

// maxShownInput keeps an agent from making every key take seconds.
const maxShownInput = 64 << 10

const (
	keyUp, keyDown       = "\x1b[A", "\x1b[B"
	keyEscape, keyCancel = "\x1b", "\x03"
	keyEnter, keyErase   = "\r", "\x7f"
)

// view is the state of the live screen.
type view struct {
	admin   pb.AdminServiceClient
	now     func() time.Time
	pending []*pb.Hold // oldest first
	offline bool
	notice  string

	selected string // a hold's id
	stdin    []byte
	scroll   int
	seenAll  bool // every line of the selected hold has been on the screen
	shownAt  time.Time

	// denying is the hold that a reason is being typed for. It outlasts the hold, so that no letter of the reason answers the next.
	denying string
	reason  string
}

func (v *view) position() int {
	return slices.IndexFunc(v.pending, func(h *pb.Hold) bool { return h.GetId() == v.selected })
}

func (v *view) update(ctx context.Context, hold *pb.Hold) {
	at := slices.IndexFunc(v.pending, func(h *pb.Hold) bool { return h.GetId() == hold.GetId() })
	switch pending := hold.GetState() == pb.HoldState_HOLD_STATE_PENDING; {
	case pending && at >= 0:
		v.pending[at] = hold
	case pending:
		v.pending = append(v.pending, hold)
	case at >= 0:
		v.pending = slices.Delete(v.pending, at, at+1)
	}
	if v.position() < 0 {
		v.choose(ctx, max(at, 0))
		v.shownAt = v.now()
	}
}

func (v *view) choose(ctx context.Context, position int) {
	v.selected, v.stdin, v.scroll, v.seenAll, v.notice = "", nil, 0, false, ""
	if len(v.pending) == 0 {
		return
	}
	hold := v.pending[min(max(position, 0), len(v.pending)-1)]
	if v.selected = hold.GetId(); hold.GetStdinBytes() > maxShownInput {
		v.notice = tooLong(v.selected)
	} else if hold.GetStdinBytes() > 0 {
		reply, err := v.admin.GetHold(ctx, &pb.GetHoldRequest{Id: v.selected})
		v.stdin = reply.GetStdin()
		v.tell("", err)
	}
}

func tooLong(id string) string {
	return "Too much input to show here. Use `holds show " + id + "` and `holds approve`."
}

func (v *view) tell(notice string, err error) {
	if v.notice = notice; err != nil {
		v.notice = "Failed: " + quote.Text(status.Convert(err).Message())
	}
}

// press takes what one read of the terminal gave, so pasted text is never a row of answers.
func (v *view) press(ctx context.Context, key string, page int) (quit bool) {
	switch {
	case key == keyCancel || key == "q" && v.denying == "":
		return true
	case v.denying != "":
		v.typeReason(ctx, key)
	case key == keyUp || key == "k":
		v.choose(ctx, v.position()-1)
	case key == keyDown || key == "j":
		v.choose(ctx, v.position()+1)
	case key == " ":
		v.scroll += page
	case key == "b":
		v.scroll = max(0, v.scroll-page)
	case v.selected == "" || key != "a" && key != "g" && key != "d":
	case v.now().Sub(v.shownAt) < settleTime:
		v.notice = "This hold has only just appeared. Read it, and press again."
	case key == "d":
		v.denying, v.reason = v.selected, ""
	case v.pending[v.position()].GetStdinBytes() > maxShownInput:
		v.notice = tooLong(v.selected)
	case !v.seenAll || int64(len(v.stdin)) != v.pending[v.position()].GetStdinBytes():
		v.notice = "Part of this hold has not been shown. Press space to read on."
	default:
		v.approve(ctx, key == "g")
	}
	return false
}

func (v *view) approve(ctx context.Context, grant bool) {
	request := &pb.ApproveHoldRequest{Id: v.selected}
	if grant {
		request.Duration = durationpb.New(time.Hour)
	}
	reply, err := v.admin.ApproveHold(ctx, request)
	if err == nil {
		v.update(ctx, reply.GetHold())
	}
	v.tell(Approved(reply), err)
}

func (v *view) typeReason(ctx context.Context, keys string) {
	if keys[0] == keyEscape[0] {
		if keys == keyEscape {
			v.denying = ""
		}
		return
	}
	for _, key := range keys {
		switch {
		case string(key) == keyEnter:
			id := v.denying
			reply, err := v.admin.DenyHold(ctx, &pb.DenyHoldRequest{Id: id, Reason: v.reason})
			if v.denying = ""; err == nil {
				v.update(ctx, reply.GetHold())
			}
			v.tell("Denied "+id+".", err)
			return
		case string(key) == keyErase || key == '\b':
			_, size := utf8.DecodeLastRuneInString(v.reason)
			v.reason = v.reason[:len(v.reason)-size]
		case unicode.IsPrint(key):
			v.reason += string(key)
		}
	}
}
