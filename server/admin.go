package server

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/server/guard"
)

type adminService struct {
	pb.UnsafeAdminServiceServer
	*Server
}

func (s adminService) Revoke(ctx context.Context, in *pb.RevokeRequest) (*pb.RevokeResponse, error) {
	var authority policy.Authority
	for kind, id := range map[string]string{
		policy.KindToken: in.GetTokenId(), policy.KindDecision: in.GetDecisionId(), policy.KindAgreement: in.GetAgreementId(), policy.KindAgent: in.GetAgentId(),
	} {
		if id != "" {
			authority = policy.Authority{Kind: kind, ID: id}
		}
	}
	ended, err := s.guard.Revoke(adminOf(ctx), authority, in.GetReason())
	return &pb.RevokeResponse{CommandsEnded: int32(ended)}, s.rpcError(ctx, err)
}

func (s adminService) Freeze(ctx context.Context, in *pb.FreezeRequest) (*pb.FreezeResponse, error) {
	ended, err := s.guard.Freeze(adminOf(ctx), in.GetReason())
	return &pb.FreezeResponse{CommandsEnded: int32(ended)}, s.rpcError(ctx, err)
}

func (s adminService) Unfreeze(ctx context.Context, _ *pb.UnfreezeRequest) (*pb.UnfreezeResponse, error) {
	return &pb.UnfreezeResponse{}, s.rpcError(ctx, s.guard.Unfreeze(adminOf(ctx)))
}

func (s adminService) Reload(ctx context.Context, _ *pb.ReloadRequest) (*pb.ReloadResponse, error) {
	if err := s.Server.Reload(adminOf(ctx)); err != nil {
		return nil, status.Errorf(codes.FailedPrecondition, "the old policy stays in force: %v", err)
	}
	report, err := s.guard.Report()
	return &pb.ReloadResponse{PolicyDigest: report.PolicyDigest, Rules: int32(report.Rules), Warnings: report.Warnings}, s.rpcError(ctx, err)
}

func (s adminService) GetStatus(ctx context.Context, _ *pb.GetStatusRequest) (*pb.GetStatusResponse, error) {
	r, err := s.guard.Report()
	return &pb.GetStatusResponse{
		GuardId: r.Guard, Version: s.options.Version, StartedAt: timestamppb.New(r.StartedAt), PolicyDigest: r.PolicyDigest,
		Rules: int32(r.Rules), Frozen: r.Frozen, Running: int32(r.Running), Queued: int32(r.Queued), PendingHolds: int32(r.PendingHolds),
		Grants: int32(r.Grants), LogSize: r.LogSize, LandlockAbi: int32(r.LandlockABI), SandboxLacks: r.SandboxLacks,
		UnauthenticatedRefusals: r.UnauthenticatedRefusals, ConfinedAgents: r.ConfinedAgents, Warnings: r.Warnings,
	}, s.rpcError(ctx, err)
}

func (s adminService) PlanConfinement(ctx context.Context, in *pb.PlanConfinementRequest) (*pb.PlanConfinementResponse, error) {
	p, err := s.guard.PlanConfinement(in.GetAgentId())
	if err != nil {
		return nil, s.rpcError(ctx, err)
	}
	return &pb.PlanConfinementResponse{
		Programs: p.Programs, Workspaces: p.Workspaces, ProtectedPaths: p.Protected, AgentUid: p.Agent.UID, ConfinementRequired: p.Agent.Confined,
		GuardUid: p.GuardUID, OpenRules: p.OpenRules, ArbitraryCodeRules: p.ArbitraryCodeRules, SharesUidWith: p.SharesUIDWith, NetworkRules: p.NetworkRules,
	}, nil
}

func (s adminService) RegisterConfinement(ctx context.Context, in *pb.RegisterConfinementRequest) (*pb.RegisterConfinementResponse, error) {
	token, err := s.guard.RegisterConfinement(adminOf(ctx), connOf(ctx).peer, guard.Launch{
		Agent: in.GetAgentId(), UID: in.GetUid(), GID: in.GetGid(), Groups: in.GetGroups(), Argv: in.GetArgv(),
	})
	return &pb.RegisterConfinementResponse{ReporterToken: token}, s.rpcError(ctx, err)
}
