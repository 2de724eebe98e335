package server

import (
	"context"
	"errors"
	"time"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/auth"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/logging"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/server/guard"
)

const (
	maxCallsPerConnection = 512
	idleTimeout           = 5 * time.Minute
	// A fixed window bounds what a caller can make the guard buffer, and spares the pings that would tune it.
	flowWindow = 1 << 20
)

var errStopping = status.Error(codes.Unavailable, "the guard is stopping; try again once it is back")

func (s *Server) newGRPC() (*grpc.Server, *health.Server) {
	recovered := recovery.WithRecoveryHandler(func(fault any) error {
		s.options.Log.Error("a call panicked", zap.Any("panic", fault), zap.Stack("stack"))
		return status.Error(codes.Internal, "the guard failed, and its log says why")
	})
	unary := []grpc.UnaryServerInterceptor{recovery.UnaryServerInterceptor(recovered), auth.UnaryServerInterceptor(s.authorize), unaryArrived}
	stream := []grpc.StreamServerInterceptor{recovery.StreamServerInterceptor(recovered), auth.StreamServerInterceptor(s.authorize), streamArrived}
	if s.options.Log.Core().Enabled(zap.DebugLevel) {
		finished := logging.WithLogOnEvents(logging.FinishCall)
		unary = append([]grpc.UnaryServerInterceptor{logging.UnaryServerInterceptor(logging.LoggerFunc(s.logCall), finished)}, unary...)
		stream = append([]grpc.StreamServerInterceptor{logging.StreamServerInterceptor(logging.LoggerFunc(s.logCall), finished)}, stream...)
	}
	server := grpc.NewServer(
		grpc.Creds(newPeerCredentials()), grpc.InTapHandle(beginCall),
		grpc.ChainUnaryInterceptor(unary...), grpc.ChainStreamInterceptor(stream...),
		// Room above the limit lets a request that is somewhat too large be told so in the guard's own words.
		grpc.MaxRecvMsgSize(2*policy.MaxRequestBytes), grpc.MaxHeaderListSize(16<<10),
		grpc.MaxConcurrentStreams(maxCallsPerConnection), grpc.ConnectionTimeout(arrivalTimeout),
		grpc.StaticStreamWindowSize(flowWindow), grpc.StaticConnWindowSize(4*flowWindow),
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionIdle: idleTimeout, Time: idleTimeout, Timeout: idleTimeout}),
		grpc.WaitForHandlers(true), grpc.NumStreamWorkers(2), // a worker's stack has grown already
	)
	pb.RegisterMediateServiceServer(server, mediateService{Server: s})
	pb.RegisterVerifyServiceServer(server, verifyService{Server: s})
	pb.RegisterAdminServiceServer(server, adminService{Server: s})
	healthy := health.NewServer()
	for name := range server.GetServiceInfo() {
		healthy.SetServingStatus(name, grpc_health_v1.HealthCheckResponse_SERVING)
	}
	grpc_health_v1.RegisterHealthServer(server, healthy)
	reflection.Register(server)
	return server, healthy
}

// logCall is for debugging. The evidence is the guard's own log.
func (s *Server) logCall(ctx context.Context, _ logging.Level, message string, fields ...any) {
	caller := connOf(ctx).peer
	s.options.Log.Sugar().Logw(zapcore.DebugLevel, message, append(fields, "peer.uid", caller.UID, "peer.pid", caller.PID)...)
}

// rpcError passes on an admin's mistake, and keeps any other error's text for the log.
func (s *Server) rpcError(ctx context.Context, err error) error {
	mistake, isMistake := errors.AsType[*guard.AdminError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(context.Cause(ctx), errStopping):
		return errStopping
	case ctx.Err() != nil:
		return status.FromContextError(ctx.Err()).Err()
	case isMistake:
		code := map[guard.Fault]codes.Code{guard.NotFound: codes.NotFound, guard.Invalid: codes.InvalidArgument, guard.WrongState: codes.FailedPrecondition}
		return status.Error(code[mistake.Fault], mistake.Message)
	}
	s.options.Log.Error("a call failed", zap.Error(err))
	return status.Error(codes.Internal, "nothing was stored, because "+guard.StorageFault(err))
}
