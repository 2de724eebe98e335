package scenarios

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/genesisguard/genesisguard/client"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func TestGo(t *testing.T) { playAll(t, (&goDriver{}).drive) }

var errInput = errors.New("the input broke")

type goDriver struct{ agent *client.Client }

func (d *goDriver) drive(t *testing.T, c call, event func(report)) report {
	ctx, cancel := context.WithTimeout(t.Context(), seconds(cmp.Or(c.Timeout, 60)))
	defer cancel()
	var keys []ed25519.PublicKey
	if c.Key != "" {
		key, err := signed.ReadPublicKey(c.Key)
		guardtest.Must(t, err)
		keys = append(keys, key)
	}
	var err error
	switch c.Op {
	case "dial": // an identity is always a callback here
		agent, err := client.Dial(client.Config{Socket: c.Socket, Identity: client.IdentityDir(c.Identity), GuardKeys: keys, Patience: seconds(c.Patience)})
		guardtest.Must(t, err)
		t.Cleanup(func() { _ = agent.Close() })
		d.agent = agent
	case "run":
		streamed := &watchedOutput{call: c, event: event}
		result, err := d.agent.Run(ctx, commandOf(c, streamed, event))
		return outcome(result, streamed.Bytes(), err)
	case "result":
		result, err := d.agent.Result(ctx, c.RequestID)
		return outcome(result, nil, err)
	case "explain":
		reply, err := d.agent.Explain(ctx, commandOf(c, nil, event))
		guardtest.Must(t, err)
		return report{"verdict": strings.ToLower(strings.TrimPrefix(reply.GetVerdict().String(), "VERDICT_")), "rule": reply.GetRule(), "reason": reply.GetReason()}
	case "rules":
		rules, err := d.agent.Rules(ctx)
		found := outcome(nil, nil, err)
		found["rules"] = len(rules)
		return found
	case "wait_hold":
		err = d.agent.WaitHold(ctx, c.HoldID)
	case "verify_receipt":
		_, err = signed.VerifyReceipt([]byte(c.Receipt), keys)
	case "verify_record":
		_, _, err = signed.VerifyRecord([]byte(c.Record), []byte(c.Receipt), keys)
	}
	return outcome(nil, nil, err)
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

func commandOf(c call, streamed io.Writer, event func(report)) client.Command {
	command := client.Command{Argv: c.Argv, Dir: c.Dir, Consequence: c.Consequence, RequestID: c.RequestID, Wait: seconds(c.Wait)}
	command.OnHold = func(held *client.HeldError) { event(report{"event": "hold", "hold_id": held.HoldID}) }
	if c.Input != "" {
		command.Input = []byte(c.Input)
	}
	if c.Stdin != "" {
		command.Stdin = strings.NewReader(strings.Repeat(c.Stdin, c.Repeat))
	}
	if c.StdinFails {
		command.Stdin = io.MultiReader(command.Stdin, iotest.ErrReader(errInput))
	}
	if c.Stream {
		command.Stdout, command.OnStart = streamed, func() { event(report{"event": "start"}) }
	}
	if c.TerminateAfter > 0 {
		signals := make(chan os.Signal, 1)
		command.Signals, command.OnStart = signals, func() { time.AfterFunc(seconds(c.TerminateAfter), func() { signals <- syscall.SIGTERM }) }
	}
	return command
}

type watchedOutput struct {
	bytes.Buffer
	call  call
	event func(report)
}

func (w *watchedOutput) Write(data []byte) (int, error) {
	if w.call.StdoutBreaks {
		return 0, syscall.EPIPE
	}
	if w.Len() == 0 {
		w.event(report{"event": "output"})
	}
	return w.Buffer.Write(data)
}

func outcome(result *client.Result, streamed []byte, err error) report {
	found := report{}
	if refusal, is := errors.AsType[*client.RefusedError](err); is {
		found, result = report{"error": "refused", "reason": refusal.Reason}, refusal.Result
	} else if held, is := errors.AsType[*client.HeldError](err); is {
		found = report{"error": "held", "hold_id": held.HoldID}
	} else if lost, is := errors.AsType[*client.LostError](err); is {
		found = report{"error": "lost", "request_id": lost.RequestID}
	} else if invalid, is := errors.AsType[*signed.Error](err); is {
		found = report{"error": "unverified", "reason": invalid.Reason}
	} else if err != nil {
		found["error"] = err.Error()
		for name, kind := range map[string]error{"unverified": client.ErrUnverified, "unreachable": client.ErrUnreachable, "timeout": context.DeadlineExceeded, "input": errInput} {
			if errors.Is(err, kind) {
				found["error"] = name
			}
		}
	}
	if result != nil {
		stdout := append(streamed, result.Stdout...)
		found["stdout"], found["stdout_bytes"], found["stderr"] = string(stdout[:min(len(stdout), 1000)]), len(stdout), string(result.Stderr)
		found["exit_code"], found["replayed"], found["truncated"] = result.ExitCode, result.Replayed, result.StdoutTruncated
		found["rule"], found["outcome"], found["record"] = result.Record.Rule, result.Record.Outcome, string(result.Record.JSON())
		if result.Receipt != nil {
			found["receipt"] = string(result.Receipt.JSON())
		}
	}
	return found
}
