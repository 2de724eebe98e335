package server

import (
	"context"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/auth"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/server/guard"
)

type caller int

const (
	nobody      caller = iota
	anyPeer            // a uid that the socket admits
	signedAgent        // such a peer, whose signature the guard then checks
	launcher           // a peer that has registered a confinement
	admin              // an unconfined peer with an admin's bearer
)

type access struct {
	caller caller
	rights []guard.Right // an admin needs one of them, if there are any
	also   guard.Right   // and this one, if it is set
}

func adminWith(rights ...guard.Right) access { return access{caller: admin, rights: rights} }

// methods says who may call what. A method that is not here is for nobody.
var methods = map[string]access{
	grpc_health_v1.Health_Check_FullMethodName:                              {caller: anyPeer},
	grpc_health_v1.Health_List_FullMethodName:                               {caller: anyPeer},
	grpc_health_v1.Health_Watch_FullMethodName:                              {caller: anyPeer},
	grpc_reflection_v1.ServerReflection_ServerReflectionInfo_FullMethodName: {caller: anyPeer},
	"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo":        {caller: anyPeer},

	pb.VerifyService_VerifyReceipt_FullMethodName:    {caller: anyPeer},
	pb.VerifyService_VerifyRecord_FullMethodName:     {caller: anyPeer},
	pb.VerifyService_GetPublicKey_FullMethodName:     {caller: anyPeer},
	pb.VerifyService_GetCheckpoint_FullMethodName:    {caller: anyPeer},
	pb.VerifyService_ProveInclusion_FullMethodName:   {caller: anyPeer},
	pb.VerifyService_ProveConsistency_FullMethodName: {caller: anyPeer},

	pb.MediateService_Execute_FullMethodName:          {caller: signedAgent},
	pb.MediateService_ExecuteStream_FullMethodName:    {caller: signedAgent},
	pb.MediateService_Explain_FullMethodName:          {caller: signedAgent},
	pb.MediateService_ListRules_FullMethodName:        {caller: signedAgent},
	pb.MediateService_WaitHold_FullMethodName:         {caller: signedAgent},
	pb.MediateService_GetResult_FullMethodName:        {caller: signedAgent},
	pb.MediateService_ReportViolations_FullMethodName: {caller: launcher},

	pb.AdminService_ListHolds_FullMethodName:           adminWith(guard.RightWatch, guard.RightApprove),
	pb.AdminService_GetHold_FullMethodName:             adminWith(guard.RightWatch, guard.RightApprove),
	pb.AdminService_WatchHolds_FullMethodName:          adminWith(guard.RightWatch, guard.RightApprove),
	pb.AdminService_ApproveHold_FullMethodName:         adminWith(guard.RightApprove),
	pb.AdminService_DenyHold_FullMethodName:            adminWith(guard.RightApprove),
	pb.AdminService_ListGrants_FullMethodName:          adminWith(guard.RightWatch, guard.RightApprove),
	pb.AdminService_AddGrant_FullMethodName:            adminWith(guard.RightApprove),
	pb.AdminService_RevokeGrant_FullMethodName:         adminWith(guard.RightApprove, guard.RightOperate),
	pb.AdminService_Revoke_FullMethodName:              adminWith(guard.RightOperate),
	pb.AdminService_Freeze_FullMethodName:              adminWith(guard.RightOperate),
	pb.AdminService_Unfreeze_FullMethodName:            adminWith(guard.RightOperate),
	pb.AdminService_Reload_FullMethodName:              adminWith(guard.RightOperate),
	pb.AdminService_GetStatus_FullMethodName:           adminWith(),
	pb.AdminService_PlanConfinement_FullMethodName:     adminWith(guard.RightConfine),
	pb.AdminService_RegisterConfinement_FullMethodName: adminWith(guard.RightConfine),
	pb.AdminService_ListLog_FullMethodName:             adminWith(guard.RightAudit),
	pb.AdminService_WatchLog_FullMethodName:            adminWith(guard.RightAudit),
	pb.AdminService_ExportLog_FullMethodName:           adminWith(guard.RightAudit),
	pb.AdminService_PruneLog_FullMethodName:            {caller: admin, rights: []guard.Right{guard.RightAudit}, also: guard.RightOperate},
	pb.AdminService_Backup_FullMethodName:              adminWith(guard.RightAudit),
}

type adminKey struct{}

// adminOf returns the name of the admin who makes this call.
func adminOf(ctx context.Context) string { return ctx.Value(adminKey{}).(string) }

func (s *Server) authorize(ctx context.Context) (context.Context, error) {
	method, _ := grpc.Method(ctx)
	needs, peer := methods[method], connOf(ctx).peer
	confined := peer.ConfinedAgent != ""
	switch {
	case !confined && !s.guard.AdmitsUID(peer.UID):
		return nil, denied("uid %d may not use this guard; the operator can add it to allow_uids, or give it to an agent or admin as its uid", peer.UID)
	case needs.caller == nobody:
		return nil, denied("nobody may call this method")
	case needs.caller == launcher && !confined:
		return nil, denied("only the launcher of a confined agent may call this method")
	case needs.caller == admin && confined:
		return nil, denied("a confined agent is never an admin; call from outside the confinement")
	case needs.caller == admin:
		return s.authorizeAdmin(ctx, peer, needs)
	}
	return ctx, nil
}

func (s *Server) authorizeAdmin(ctx context.Context, peer policy.Peer, needs access) (context.Context, error) {
	bearer, _ := auth.AuthFromMD(ctx, "bearer") // a missing one is empty, which is no admin's
	name, found := s.guard.AdminWith(bearer)
	switch {
	case name == "":
		return nil, status.Error(codes.Unauthenticated, "this method needs an admin's bearer, and the call has none that the guard knows; send `authorization: Bearer …`, or use --admin-token-file")
	case found.UID != nil && *found.UID != peer.UID:
		return nil, denied("admin %s is tied to uid %d and this call comes from uid %d; call from that uid", policy.Show(name), *found.UID, peer.UID)
	case len(needs.rights) > 0 && !found.May(needs.rights...):
		return nil, lacks(name, needs.rights[0])
	case needs.also != "" && !found.May(needs.also):
		return nil, lacks(name, needs.also)
	}
	return context.WithValue(ctx, adminKey{}, name), nil
}

func lacks(admin string, right guard.Right) error {
	return denied("admin %s lacks the right `%s`; the operator can add it to that admin's `can`", policy.Show(admin), right)
}

func denied(format string, args ...any) error {
	return status.Errorf(codes.PermissionDenied, format, args...)
}
