package server

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/server/guard"
)

const (
	rulesPerPage           = 200
	maxViolationsPerReport = 100
)

type mediateService struct {
	pb.UnsafeMediateServiceServer
	*Server
}

func (s mediateService) Execute(ctx context.Context, in *pb.ExecuteRequest) (*pb.ExecuteResponse, error) {
	call, r, result := s.open(ctx, in.GetCall())
	if result == nil {
		r.StdinFollows = false // there is no stream for it to follow on
		caller, release := callerContext(ctx)
		defer release()
		result = s.guard.Execute(caller, r, nil)
	}
	return &pb.ExecuteResponse{Result: resultMessage(call, result)}, nil
}

func (s mediateService) GetResult(ctx context.Context, in *pb.GetResultRequest) (*pb.GetResultResponse, error) {
	call, r, result := s.open(ctx, in.GetCall())
	if result == nil {
		caller, release := callerContext(ctx)
		defer release()
		result = s.guard.GetResult(caller, r)
	}
	return &pb.GetResultResponse{Result: resultMessage(call, result)}, nil
}

func (s mediateService) Explain(ctx context.Context, in *pb.ExplainRequest) (*pb.ExplainResponse, error) {
	_, r, unreadable := s.open(ctx, in.GetCall())
	if unreadable != nil {
		return &pb.ExplainResponse{Verdict: pb.Verdict_VERDICT_REFUSE, Reason: unreadable.Reason, Detail: unreadable.Detail}, nil
	}
	return ExplanationMessage(s.guard.Explain(r)), nil
}

func (s mediateService) ListRules(ctx context.Context, in *pb.ListRulesRequest) (*pb.ListRulesResponse, error) {
	call, r, unreadable := s.open(ctx, in.GetCall())
	if unreadable != nil {
		return &pb.ListRulesResponse{Refusal: &pb.Refusal{Reason: unreadable.Reason, Detail: unreadable.Detail}}, nil
	}
	rules, refusal := s.guard.Rules(r)
	if refusal != nil {
		return &pb.ListRulesResponse{Refusal: refusalMessage(refusal)}, nil
	}
	page, next, err := pageOf(rules, rulesPerPage, call.GetPageToken(), positionKey)
	return &pb.ListRulesResponse{Rules: each(page, ruleMessage), NextPageToken: next}, err
}

func (s mediateService) WaitHold(ctx context.Context, in *pb.WaitHoldRequest) (*pb.WaitHoldResponse, error) {
	call, r, unreadable := s.open(ctx, in.GetCall())
	if unreadable != nil {
		return &pb.WaitHoldResponse{Refusal: &pb.Refusal{Reason: unreadable.Reason, Detail: unreadable.Detail}}, nil
	}
	ctx, release := s.untilStop(ctx)
	defer release()
	hold, refusal, err := s.guard.WaitHold(ctx, r, call.GetHoldId())
	if hold == nil {
		return &pb.WaitHoldResponse{Refusal: refusalMessage(refusal)}, s.rpcError(ctx, err)
	}
	return &pb.WaitHoldResponse{State: holdState(hold.State), Detail: hold.Denial}, nil
}

func (s mediateService) ReportViolations(ctx context.Context, in *pb.ReportViolationsRequest) (*pb.ReportViolationsResponse, error) {
	if len(in.GetViolations()) > maxViolationsPerReport {
		return nil, status.Errorf(codes.InvalidArgument, "report at most %d violations in one call", maxViolationsPerReport)
	}
	violations := each(in.GetViolations(), func(v *pb.Violation) guard.Violation {
		return guard.Violation{Kind: v.GetKind(), Target: v.GetTarget(), Count: v.GetCount(), Hint: v.GetHint()}
	})
	return &pb.ReportViolationsResponse{}, s.rpcError(ctx, s.guard.ReportViolations(connOf(ctx).peer, in.GetReporterToken(), violations))
}

func refusalMessage(refusal *policy.Refusal) *pb.Refusal {
	if refusal == nil {
		return nil
	}
	return &pb.Refusal{Reason: refusal.Reason, Detail: refusal.Detail}
}
