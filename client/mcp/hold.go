package mcp

import (
	"cmp"
	"context"
	"errors"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/genesisguard/genesisguard/client"
)

const (
	defaultWaitSeconds = 50 // many hosts give a tool one minute
	maxWaitSeconds     = 24 * 60 * 60
)

type holdInput struct {
	HoldID      string `json:"hold_id" jsonschema:"From run_command."`
	WaitSeconds int    `json:"wait_seconds,omitempty" jsonschema:"How long to wait. Default 50."`
}

type holdAnswer struct {
	State  string `json:"state" jsonschema:"approved, pending, denied or expired"`
	Detail string `json:"detail,omitempty" jsonschema:"The person's words, with a denial."`
	Next   string `json:"next" jsonschema:"What to do now."`
}

func waitOf(seconds int) time.Duration {
	return time.Duration(min(max(seconds, 0), maxWaitSeconds)) * time.Second
}

func (t *tools) waitForHold(ctx context.Context, in holdInput) (*sdk.CallToolResult, *holdAnswer, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(waitOf(in.WaitSeconds), defaultWaitSeconds*time.Second))
	defer cancel()
	err := t.agent.WaitHold(ctx, in.HoldID)
	switch refusal, refused := errors.AsType[*client.RefusedError](err); {
	case err == nil:
		return nil, &holdAnswer{State: "approved", Next: "Repeat the same run_command call to run the command, unless you have done so already."}, nil
	case errors.Is(err, context.DeadlineExceeded):
		return nil, &holdAnswer{State: "pending", Next: "No answer has come yet. Wait again, or do other work meanwhile."}, nil
	case refused && refusal.Reason == "approval_denied":
		return nil, &holdAnswer{State: "denied", Detail: refusal.Detail, Next: nextAfterRefusal(refusal.Reason, nil)}, nil
	case refused && refusal.Reason == "hold_expired":
		return nil, &holdAnswer{State: "expired", Next: "Repeat the run_command call to ask again."}, nil
	}
	return nil, nil, err
}
