package client

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/signed"
)

// accept turns a reply into a result or an error, and believes only what is signed.
func (c *Client) accept(ctx context.Context, call *pb.Call, reply *pb.Result, stdout, stderr *sink) (*Result, error) {
	ran := reply.GetStatus() == pb.Status_STATUS_RAN
	refusal := &RefusedError{Reason: reply.GetReason(), Detail: reply.GetDetail()}
	switch {
	case reply.GetStatus() == pb.Status_STATUS_HELD:
		return nil, &HeldError{HoldID: reply.GetHoldId(), Detail: reply.GetDetail()}
	case !ran && reply.GetRecordJson() == "":
		return nil, refusal
	}
	result := &Result{Replayed: reply.GetReplayed()}
	err := c.verify(ctx, reply, result)
	if err == nil {
		err = checkAgainst(call, result, ran)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: request %s: %w", ErrUnverified, call.GetRequestId(), err)
	}
	var stdoutAgrees, stderrAgrees bool
	result.StdoutTruncated, stdoutAgrees = stdout.finish(reply.GetStdout(), result.Record.Stdout, result.Replayed)
	result.StderrTruncated, stderrAgrees = stderr.finish(reply.GetStderr(), result.Record.Stderr, result.Replayed)
	if !stdoutAgrees || !stderrAgrees {
		return nil, fmt.Errorf("%w: request %s: the output is not what the record describes", ErrUnverified, call.GetRequestId())
	}
	result.Stdout, result.Stderr = stdout.kept, stderr.kept
	if !ran {
		result.ExitCode, refusal.Result = -1, result
		return nil, refusal
	}
	result.ExitCode = int(*result.Record.ExitCode)
	return result, nil
}

func checkAgainst(call *pb.Call, result *Result, ran bool) error {
	record := result.Record
	switch {
	case record.RequestID != call.GetRequestId() || record.Agent != call.GetAgentId():
		return errors.New("the record is of another request")
	case call.GetCommand() != nil && !slices.Equal(record.Argv, call.GetCommand().GetArgv()):
		return errors.New("the record is of another command")
	case ran != (record.Outcome == signed.OutcomeExited) || ran && (result.Receipt == nil || record.ExitCode == nil):
		return errors.New("the record has another outcome than the reply")
	}
	return nil
}

func (c *Client) verify(ctx context.Context, reply *pb.Result, result *Result) error {
	with := func(keys []ed25519.PublicKey) (err error) {
		result.Record, result.Receipt, err = signed.VerifyRecord([]byte(reply.GetRecordJson()), []byte(reply.GetReceiptJson()), keys)
		return err
	}
	if len(c.config.GuardKeys) > 0 {
		return with(c.config.GuardKeys)
	}
	if keys, err := c.guardKeys(ctx, false); err == nil && with(keys) == nil {
		return nil
	}
	keys, err := c.guardKeys(ctx, true) // they may have been rotated
	if err != nil {
		return fmt.Errorf("the guard's key cannot be had: %w", err)
	}
	return with(keys)
}
