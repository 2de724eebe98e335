package server

import (
	"context"

	"golang.org/x/mod/sumdb/tlog"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

func (s verifyService) GetCheckpoint(ctx context.Context, _ *pb.GetCheckpointRequest) (*pb.GetCheckpointResponse, error) {
	checkpoint, size, err := s.guard.Checkpoint()
	return &pb.GetCheckpointResponse{Checkpoint: checkpoint, LogSize: size}, s.rpcError(ctx, err)
}

func (s verifyService) ProveInclusion(ctx context.Context, in *pb.ProveInclusionRequest) (*pb.ProveInclusionResponse, error) {
	proof, err := s.guard.ProveInclusion(in.GetIndex(), in.GetLogSize())
	return &pb.ProveInclusionResponse{Hashes: each(proof, hashBytes)}, s.rpcError(ctx, err)
}

func (s verifyService) ProveConsistency(ctx context.Context, in *pb.ProveConsistencyRequest) (*pb.ProveConsistencyResponse, error) {
	proof, err := s.guard.ProveConsistency(in.GetEarlierSize(), in.GetLogSize())
	return &pb.ProveConsistencyResponse{Hashes: each(proof, hashBytes)}, s.rpcError(ctx, err)
}

func hashBytes(hash tlog.Hash) []byte { return hash[:] }
