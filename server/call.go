package server

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/tap"
)

// arrivalTimeout is how long a client has for its handshake, and again for a call's first message.
const arrivalTimeout = 10 * time.Second

type callKey struct{}

// call is one RPC from its headers on, which is earlier than any interceptor sees it.
type call struct {
	late    *time.Timer
	abandon context.CancelFunc // also ends a Send or Recv that is blocked
}

func beginCall(ctx context.Context, _ *tap.Info) (context.Context, error) {
	ctx, cancel := context.WithCancel(ctx)
	return context.WithValue(ctx, callKey{}, &call{late: time.AfterFunc(arrivalTimeout, cancel), abandon: cancel}), nil
}

func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

func unaryArrived(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	callOf(ctx).late.Stop()
	defer connOf(ctx).Busy()()
	return handle(ctx, request)
}

// streamArrived leaves a stream that any peer may hold open as easy to evict as an idle connection.
func streamArrived(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	watched := &arrivingStream{ServerStream: stream, keepsPlace: methods[info.FullMethod].caller != anyPeer}
	defer func() {
		if watched.done != nil {
			watched.done()
		}
	}()
	return handle(service, watched)
}

type arrivingStream struct {
	grpc.ServerStream
	keepsPlace, arrived bool
	done                func()
}

func (s *arrivingStream) RecvMsg(message any) error {
	err := s.ServerStream.RecvMsg(message)
	if !s.arrived && err == nil {
		s.arrived = true
		callOf(s.Context()).late.Stop()
		if s.keepsPlace {
			s.done = connOf(s.Context()).Busy()
		}
	}
	return err
}
