package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/genesisguard/genesisguard/client"
)

type runInput struct {
	commandInput
	WaitSeconds int `json:"wait_seconds,omitempty" jsonschema:"If the command is held, how long to wait for a person and then run it. Default 0: return the hold at once."`
}

// outcome and its text say the same, since a host may show the model either.
type outcome struct {
	Status          string `json:"status" jsonschema:"ran, refused, held, or cut_off for a command that the guard ended"`
	ExitCode        *int   `json:"exit_code,omitempty" jsonschema:"Minus the number of the signal, if one ended the command."`
	Stdout          string `json:"stdout,omitempty"`
	Stderr          string `json:"stderr,omitempty"`
	StdoutTruncated bool   `json:"stdout_truncated,omitempty"`
	StderrTruncated bool   `json:"stderr_truncated,omitempty"`
	Directory       string `json:"directory,omitempty" jsonschema:"Where the command ran."`
	RequestID       string `json:"request_id,omitempty" jsonschema:"Names the run in the guard's log."`
	Reason          string `json:"reason,omitempty"`
	Detail          string `json:"detail,omitempty"`
	HoldID          string `json:"hold_id,omitempty"`
	Next            string `json:"next,omitempty" jsonschema:"What to do now."`
}

func (t *tools) run(ctx context.Context, in runInput) (*sdk.CallToolResult, *outcome, error) {
	command, err := t.command(ctx, in.commandInput)
	if err != nil {
		return nil, nil, err
	}
	stdout, stderr := &excerpt{limit: t.maxOutput}, &excerpt{limit: t.maxOutput}
	command.Stdout, command.Stderr, command.Wait = stdout, stderr, waitOf(in.WaitSeconds)
	result, err := t.agent.Run(ctx, command)

	var out outcome
	if held, is := errors.AsType[*client.HeldError](err); is {
		out = outcome{Status: "held", HoldID: held.HoldID, Detail: held.Detail, Next: nextAfterHold(held.HoldID)}
	} else if refusal, is := errors.AsType[*client.RefusedError](err); is {
		out = outcome{Status: "refused", Reason: refusal.Reason, Detail: refusal.Detail, Next: nextAfterRefusal(refusal.Reason, in.Argv)}
		if result = refusal.Result; result != nil {
			out.Status, out.Next = "cut_off", "It may have done part of its work. Check its effects before you run it again."
		}
	} else if err != nil {
		return nil, nil, err
	} else {
		out = outcome{Status: "ran", ExitCode: &result.ExitCode, Next: nextAfterRun(in.Argv)}
	}
	if result != nil {
		out.Directory, out.RequestID = result.Record.Directory, result.Record.RequestID
		out.Stdout, out.StdoutTruncated = stdout.String(), stdout.cut() || result.StdoutTruncated
		out.Stderr, out.StderrTruncated = stderr.String(), stderr.cut() || result.StderrTruncated
	}
	if out.Next == "" && (out.StdoutTruncated || out.StderrTruncated) {
		out.Next = "Not all of the output is shown. If you need the rest, ask for less at a time."
	}
	return say(out.text(), out.Reason != ""), &out, nil
}

func (o *outcome) text() string {
	var text strings.Builder
	switch {
	case o.ExitCode != nil:
		fmt.Fprintf(&text, "ran in %s: exit code %d\n", o.Directory, *o.ExitCode)
	case o.HoldID != "":
		fmt.Fprintf(&text, "held: %s\n", o.Detail)
	default:
		fmt.Fprintf(&text, "%s (%s): %s\n", o.Status, o.Reason, o.Detail)
	}
	if o.Next != "" {
		fmt.Fprintln(&text, o.Next)
	}
	for _, stream := range [][2]string{{"stdout", o.Stdout}, {"stderr", o.Stderr}} {
		if stream[1] != "" {
			fmt.Fprintf(&text, "--- %s\n%s\n", stream[0], strings.TrimSuffix(stream[1], "\n"))
		}
	}
	return text.String()
}

type verdict struct {
	Verdict     string `json:"verdict" jsonschema:"run, hold or refuse"`
	Rule        string `json:"rule,omitempty" jsonschema:"The rule that matches, or else the nearest one."`
	Consequence string `json:"consequence,omitempty"`
	Reason      string `json:"reason,omitempty"`
	Detail      string `json:"detail,omitempty"`
}

func (t *tools) explain(ctx context.Context, in commandInput) (*sdk.CallToolResult, *verdict, error) {
	command, err := t.command(ctx, in)
	if err != nil {
		return nil, nil, err
	}
	reply, err := t.agent.Explain(ctx, command)
	if err != nil {
		return nil, nil, err
	}
	return nil, &verdict{
		Verdict: strings.ToLower(strings.TrimPrefix(reply.GetVerdict().String(), "VERDICT_")),
		Rule:    reply.GetRule(), Consequence: reply.GetConsequence(), Reason: reply.GetReason(), Detail: reply.GetDetail(),
	}, nil
}
