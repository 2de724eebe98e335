package server

import (
	"context"
	"errors"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/signed"
)

type verifyService struct {
	pb.UnsafeVerifyServiceServer
	*Server
}

func (s verifyService) VerifyReceipt(ctx context.Context, in *pb.VerifyReceiptRequest) (*pb.VerifyReceiptResponse, error) {
	_, keys, err := s.guard.PublicKeys()
	if err != nil {
		return nil, s.rpcError(ctx, err)
	}
	_, err = signed.VerifyReceipt([]byte(in.GetReceiptJson()), keys)
	reason, detail := finding(err)
	return &pb.VerifyReceiptResponse{Valid: err == nil, Reason: reason, Detail: detail}, nil
}

func (s verifyService) VerifyRecord(ctx context.Context, in *pb.VerifyRecordRequest) (*pb.VerifyRecordResponse, error) {
	_, keys, err := s.guard.PublicKeys()
	if err != nil {
		return nil, s.rpcError(ctx, err)
	}
	_, _, err = signed.VerifyRecord([]byte(in.GetRecordJson()), []byte(in.GetReceiptJson()), keys)
	reason, detail := finding(err)
	return &pb.VerifyRecordResponse{Valid: err == nil, Reason: reason, Detail: detail}, nil
}

func finding(err error) (reason, detail string) {
	if fault, found := errors.AsType[*signed.Error](err); found {
		return fault.Reason, fault.Detail
	}
	if err != nil {
		return "invalid", err.Error()
	}
	return "valid", ""
}

func (s verifyService) GetPublicKey(ctx context.Context, _ *pb.GetPublicKeyRequest) (*pb.GetPublicKeyResponse, error) {
	id, keys, err := s.guard.PublicKeys()
	if err != nil {
		return nil, s.rpcError(ctx, err)
	}
	texts, last := each(keys, signed.KeyText), len(keys)-1
	return &pb.GetPublicKeyResponse{GuardId: id, PublicKey: texts[last], EarlierKeys: texts[:last]}, nil
}
