package client

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

// WaitHold returns nil once a hold is approved or granted: then run its command again. A denial is
// refused as "approval_denied", and a hold that nobody answered as "hold_expired". It waits across
// restarts of the guard, until ctx ends.
func (c *Client) WaitHold(ctx context.Context, holdID string) error {
	var reply *pb.WaitHoldResponse
	forever := time.Now().AddDate(100, 0, 0)
	err := c.persist(ctx, pb.MediateService_WaitHold_FullMethodName, &pb.Call{HoldId: holdID}, forever, func(envelope *pb.SignedCall, reached grpc.CallOption) (err error) {
		reply, err = c.mediate.WaitHold(ctx, &pb.WaitHoldRequest{Call: envelope}, reached)
		return err
	})
	switch {
	case err != nil:
		return err
	case reply.GetRefusal() != nil:
		return refusalFrom(reply.GetRefusal())
	case reply.GetState() == pb.HoldState_HOLD_STATE_DENIED:
		return &RefusedError{Reason: "approval_denied", Detail: reply.GetDetail()}
	case reply.GetState() == pb.HoldState_HOLD_STATE_EXPIRED:
		return &RefusedError{Reason: "hold_expired", Detail: "hold " + holdID + " has expired; repeat the command to ask again"}
	}
	return nil
}

// await gives the hold back as the error if time runs out.
func (c *Client) await(ctx context.Context, held *HeldError, until time.Time) error {
	waiting, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	err := c.WaitHold(waiting, held.HoldID)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return held
	}
	return err
}

func refusalFrom(refusal *pb.Refusal) error {
	return &RefusedError{Reason: refusal.GetReason(), Detail: refusal.GetDetail()}
}
