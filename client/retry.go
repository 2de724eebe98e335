package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

const retryPause = 50 * time.Millisecond

// send makes one attempt. It must pass the option on to its RPC.
type send func(call *pb.SignedCall, reached grpc.CallOption) error

// persist signs and sends a call until the guard answers it. With no guard to begin with, it fails at
// once, or at notBefore if that is later.
func (c *Client) persist(ctx context.Context, method string, call *pb.Call, notBefore time.Time, attempt send) error {
	var giveUp time.Time
	for delivered := false; ; {
		envelope, err := c.sign(method, call)
		if err != nil && delivered && call.GetRequestId() != "" {
			return &LostError{RequestID: call.GetRequestId(), Err: err}
		}
		if err != nil {
			return err
		}
		var reached peer.Peer
		began := time.Now()
		err = attempt(envelope, grpc.Peer(&reached))
		if deadline, has := ctx.Deadline(); has && !time.Now().Before(deadline) {
			<-ctx.Done() // the guard's timer can be a moment ahead of ours
		}
		switch code := status.Code(err); {
		case err != nil && ctx.Err() != nil:
			return context.Cause(ctx)
		case code == codes.PermissionDenied:
			return &RefusedError{Reason: "peer_not_allowed", Detail: status.Convert(err).Message()}
		case code != codes.Unavailable:
			return err
		}
		if giveUp.IsZero() || reached.Addr != nil && time.Since(began) > c.config.Patience {
			giveUp = time.Now().Add(c.config.Patience)
		}
		delivered = delivered || reached.Addr != nil
		absent := c.probe(ctx)
		if time.Now().After(notBefore) && (absent != nil && !delivered || time.Now().After(giveUp)) {
			return c.gaveUp(call, delivered, absent, err)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(retryPause):
		}
	}
}

// probe asks the socket itself, since gRPC goes on failing calls for a moment after a guard is back.
func (c *Client) probe(ctx context.Context) error {
	conn, err := dial(ctx, c.config.Socket)
	if err != nil {
		return err
	}
	c.conn.ResetConnectBackoff()
	return conn.Close()
}

func (c *Client) gaveUp(call *pb.Call, delivered bool, absent, last error) error {
	if absent == nil {
		absent = errors.New(status.Convert(last).Message())
	}
	if delivered && call.GetRequestId() != "" {
		return &LostError{RequestID: call.GetRequestId(), Err: absent}
	}
	return fmt.Errorf("%w (%w); start it, or name its socket in GENESISGUARD_SOCKET", ErrUnreachable, absent)
}
