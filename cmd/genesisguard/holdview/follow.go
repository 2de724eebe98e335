package holdview

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

const resumePause = 200 * time.Millisecond

// Follow passes on each change after the cursor, across restarts of the guard, until ctx ends or changed
// fails. A guard that is not there to begin with is an error.
func Follow(ctx context.Context, admin pb.AdminServiceClient, after uint64, changed func(*pb.WatchHoldsResponse) error, link func(connected bool)) error {
	for resumed := false; ; resumed = true {
		stream, err := admin.WatchHolds(ctx, &pb.WatchHoldsRequest{After: after}, grpc.WaitForReady(resumed))
		if err != nil && !resumed {
			return err
		}
		if err == nil {
			if header, _ := stream.Header(); header != nil { // nil means that Recv has an error to give
				link(true)
			}
		}
		for err == nil {
			var change *pb.WatchHoldsResponse
			if change, err = stream.Recv(); err == nil {
				after, err = change.GetCursor(), changed(change)
			}
		}
		if status.Code(err) != codes.Unavailable {
			return err
		}
		link(false)
		time.Sleep(resumePause)
	}
}
