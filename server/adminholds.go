package server

import (
	"context"
	"slices"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/server/guard"
	"github.com/genesisguard/genesisguard/store"
)

func (s adminService) ListHolds(ctx context.Context, in *pb.ListHoldsRequest) (*pb.ListHoldsResponse, error) {
	holds, err := s.guard.Holds(0)
	if err != nil {
		return nil, s.rpcError(ctx, err)
	}
	holds = slices.DeleteFunc(holds, func(h *store.Hold) bool { return !in.GetAll() && !h.State.Open() })
	page, next, err := pageOf(holds, in.GetPageSize(), in.GetPageToken(), func(_ int, h *store.Hold) string { return numberKey(h.Revision) })
	return &pb.ListHoldsResponse{Holds: each(page, holdMessage), NextPageToken: next}, err
}

func (s adminService) GetHold(ctx context.Context, in *pb.GetHoldRequest) (*pb.GetHoldResponse, error) {
	hold, stdin, err := s.guard.Hold(in.GetId())
	if err != nil {
		return nil, s.rpcError(ctx, err)
	}
	return &pb.GetHoldResponse{Hold: holdMessage(hold), Stdin: stdin}, nil
}

func (s adminService) WatchHolds(in *pb.WatchHoldsRequest, stream pb.AdminService_WatchHoldsServer) error {
	ctx, release := s.untilStop(stream.Context())
	defer release()
	if err := stream.SendHeader(nil); err != nil { // tells a watcher with nothing to show that it is connected
		return err
	}
	var withdrawn error
	err := s.guard.WatchHolds(ctx, int64(in.GetAfter()), func(hold *store.Hold) error {
		if _, withdrawn = s.authorize(ctx); withdrawn != nil { // a reload may have removed the admin
			return withdrawn
		}
		return stream.Send(&pb.WatchHoldsResponse{Hold: holdMessage(hold), Cursor: uint64(hold.Revision)})
	})
	if withdrawn != nil {
		return withdrawn
	}
	return s.rpcError(ctx, err)
}

func (s adminService) ApproveHold(ctx context.Context, in *pb.ApproveHoldRequest) (*pb.ApproveHoldResponse, error) {
	if in.GetDuration() == nil && in.GetUses() == 0 && !in.GetAnyArgs() {
		hold, err := s.guard.Approve(adminOf(ctx), in.GetId())
		if err != nil {
			return nil, s.rpcError(ctx, err)
		}
		return &pb.ApproveHoldResponse{Hold: holdMessage(hold)}, nil
	}
	hold, grant, err := s.guard.GrantHold(adminOf(ctx), in.GetId(), guard.Terms{Duration: in.GetDuration().AsDuration(), Uses: in.GetUses()}, in.GetAnyArgs())
	if err != nil {
		return nil, s.rpcError(ctx, err)
	}
	return &pb.ApproveHoldResponse{Hold: holdMessage(hold), Grant: grantMessage(grant)}, nil
}

func (s adminService) DenyHold(ctx context.Context, in *pb.DenyHoldRequest) (*pb.DenyHoldResponse, error) {
	hold, err := s.guard.Deny(adminOf(ctx), in.GetId(), in.GetReason())
	if err != nil {
		return nil, s.rpcError(ctx, err)
	}
	return &pb.DenyHoldResponse{Hold: holdMessage(hold)}, nil
}

func (s adminService) ListGrants(ctx context.Context, in *pb.ListGrantsRequest) (*pb.ListGrantsResponse, error) {
	grants, err := s.guard.Grants()
	if err != nil {
		return nil, s.rpcError(ctx, err)
	}
	page, next, err := pageOf(grants, in.GetPageSize(), in.GetPageToken(), func(_ int, g *store.Grant) string { return g.ID })
	return &pb.ListGrantsResponse{Grants: each(page, grantMessage), NextPageToken: next}, err
}

func (s adminService) AddGrant(ctx context.Context, in *pb.AddGrantRequest) (*pb.AddGrantResponse, error) {
	pins := map[string][]string{}
	for name, values := range in.GetPins() {
		pins[name] = values.GetValues()
	}
	grant, err := s.guard.AddGrant(adminOf(ctx), in.GetAgentId(), in.GetRule(), pins, guard.Terms{Duration: in.GetDuration().AsDuration(), Uses: in.GetUses()})
	if err != nil {
		return nil, s.rpcError(ctx, err)
	}
	return &pb.AddGrantResponse{Grant: grantMessage(grant)}, nil
}

func (s adminService) RevokeGrant(ctx context.Context, in *pb.RevokeGrantRequest) (*pb.RevokeGrantResponse, error) {
	return &pb.RevokeGrantResponse{}, s.rpcError(ctx, s.guard.RevokeGrant(adminOf(ctx), in.GetId()))
}
