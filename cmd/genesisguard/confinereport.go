package main

import (
	"context"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/genesisguard/genesisguard/client"
	"github.com/genesisguard/genesisguard/exec/sandbox"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

const reportTimeout = 10 * time.Second

// reporter is a registered launcher's line to its guard.
type reporter struct {
	socket, token string
	conn          *grpc.ClientConn
}

func newReporter(socket, token string) (*reporter, error) {
	conn, err := client.Connect(socket)
	return &reporter{socket, token, conn}, err
}

// report succeeds only if the guard is up and knows this launcher.
func (r *reporter) report(ctx context.Context, violations []sandbox.Violation) error {
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	request := &pb.ReportViolationsRequest{ReporterToken: r.token}
	for _, v := range violations {
		request.Violations = append(request.Violations, &pb.Violation{Kind: v.Kind, Target: v.Target, Count: int64(v.Count), Hint: v.Hint})
	}
	mediate := pb.NewMediateServiceClient(r.conn)
	_, err := mediate.ReportViolations(ctx, request)
	if status.Code(err) != codes.Unavailable {
		return err
	}
	// gRPC goes on failing calls for a moment after a guard is back.
	probe, err := net.Dial("unix", r.socket)
	if err != nil {
		return err
	}
	probe.Close()
	r.conn.ResetConnectBackoff()
	_, err = mediate.ReportViolations(ctx, request, grpc.WaitForReady(true))
	return err
}
