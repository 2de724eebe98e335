package server

import (
	"bufio"
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/store"
)

// chunkBytes is well within any gRPC client's default limit on a message.
const chunkBytes = 256 << 10

func filterFrom(in *pb.LogFilter) store.Filter {
	return store.Filter{
		Kind: store.Kind(in.GetKind()), Agent: in.GetAgentId(), Rule: in.GetRule(), Outcome: in.GetOutcome(), ID: in.GetId(),
		Since: timeOrZero(in.GetSince()), Until: timeOrZero(in.GetUntil()), First: in.GetFirstIndex(),
	}
}

func timeOrZero(at *timestamppb.Timestamp) time.Time {
	if at == nil {
		return time.Time{}
	}
	return at.AsTime()
}

func entryMessage(found store.Found) *pb.LogEntry {
	return &pb.LogEntry{Index: found.Index, EntryJson: string(found.JSON)}
}

func (s adminService) ListLog(ctx context.Context, in *pb.ListLogRequest) (*pb.ListLogResponse, error) {
	start, err := strconv.ParseInt(cmp.Or(in.GetPageToken(), "0"), 10, 64)
	if err != nil || in.GetPageSize() < 0 {
		return nil, status.Error(codes.InvalidArgument, "give a positive page_size and the previous page's next_page_token, or leave them out")
	}
	if in.GetPageToken() == "" && in.GetNewestFirst() {
		start = math.MaxInt64
	}
	page, err := s.guard.SearchLog(filterFrom(in.GetFilter()), start, in.GetNewestFirst(), int(min(cmp.Or(in.GetPageSize(), defaultPageSize), maxPageSize)))
	reply := &pb.ListLogResponse{Entries: each(page.Found, entryMessage), LogSize: page.Size, Pruned: page.Pruned}
	if page.More {
		reply.NextPageToken = numberKey(page.Next)
	}
	return reply, s.rpcError(ctx, err)
}

func (s adminService) WatchLog(in *pb.WatchLogRequest, stream pb.AdminService_WatchLogServer) error {
	ctx, release := s.untilStop(stream.Context())
	defer release()
	if err := stream.SendHeader(nil); err != nil {
		return err
	}
	return s.streamError(ctx, s.guard.WatchLog(ctx, filterFrom(in.GetFilter()), func(found store.Found) error {
		if _, err := s.authorize(ctx); err != nil { // a reload may have removed the admin
			return err
		}
		return stream.Send(&pb.WatchLogResponse{Entry: entryMessage(found)})
	}))
}

func (s adminService) ExportLog(in *pb.ExportLogRequest, stream pb.AdminService_ExportLogServer) error {
	to := chunks(func(data []byte) error { return stream.Send(&pb.ExportLogResponse{Data: data}) })
	return s.streamError(stream.Context(), s.guard.ExportLog(in.GetFirstIndex(), to.send))
}

func (s adminService) PruneLog(ctx context.Context, in *pb.PruneLogRequest) (*pb.PruneLogResponse, error) {
	done, err := s.guard.PruneLog(adminOf(ctx), in.GetCheckpoint(), timeOrZero(in.GetBefore()))
	return &pb.PruneLogResponse{Dropped: done.Dropped, FirstKept: done.FirstKept, StoppedAtRunning: done.AtRunning}, s.rpcError(ctx, err)
}

func (s adminService) Backup(_ *pb.BackupRequest, stream pb.AdminService_BackupServer) error {
	ctx := stream.Context()
	to := bufio.NewWriterSize(chunks(func(data []byte) error {
		callOf(ctx).late.Reset(arrivalTimeout) // a reader that stalls would keep old pages from being used again
		defer callOf(ctx).late.Stop()
		return stream.Send(&pb.BackupResponse{Data: data})
	}), chunkBytes)
	return s.streamError(ctx, cmp.Or(s.guard.Backup(adminOf(ctx), to), to.Flush()))
}

// chunks sends bytes as messages of a stream.
type chunks func([]byte) error

func (c chunks) send(data []byte) error {
	for chunk := range slices.Chunk(data, chunkBytes) {
		if err := c(chunk); err != nil {
			return err
		}
	}
	return nil
}

func (c chunks) Write(data []byte) (int, error) { return len(data), c.send(data) }

// streamError is rpcError for an error that may be a status already.
func (s *Server) streamError(ctx context.Context, err error) error {
	if _, isStatus := status.FromError(err); isStatus {
		return err
	}
	return s.rpcError(ctx, err)
}
