package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"
	"unicode/utf8"

	"github.com/genesisguard/genesisguard/client"
)

// outlet remembers a write that failed. The command may have ended by then, and so cannot report it.
type outlet struct {
	file    *os.File
	written int
	failure error
}

func (o *outlet) Write(data []byte) (int, error) {
	const much = 1 << 20
	if o.written < much {
		if o.written += len(data); o.written >= much {
			tuneForMuchOutput(o.file)
		}
	}
	n, err := o.file.Write(data)
	if err != nil && !errors.Is(err, syscall.EPIPE) { // a reader that has had enough is no failure
		o.failure = fmt.Errorf("the command has run, but some of its output is lost: %w", err)
	}
	return n, err
}

func (r *runner) saveEvidence(result *client.Result) (err error) {
	if result == nil {
		return nil
	}
	if r.recordFile != "" {
		err = os.WriteFile(r.recordFile, append(result.Record.JSON(), '\n'), 0o644)
	}
	if r.receiptFile != "" && result.Receipt != nil {
		err = errors.Join(err, os.WriteFile(r.receiptFile, append(result.Receipt.JSON(), '\n'), 0o644))
	}
	return err
}

// runObject is what `run --json` prints.
func runObject(result *client.Result, err error) map[string]any {
	object := map[string]any{
		"status": "ran", "reason": "", "detail": "", "hold_id": "", "exit_code": nil, "receipt": nil, "record": nil,
		"stdout": "", "stderr": "", "stdout_truncated": false, "stderr_truncated": false,
	}
	if held, is := errors.AsType[*client.HeldError](err); is {
		object["status"], object["reason"], object["detail"], object["hold_id"] = "held", "approval_required", held.Detail, held.HoldID
	}
	if refusal, is := errors.AsType[*client.RefusedError](err); is {
		object["status"], object["reason"], object["detail"] = "refused", refusal.Reason, refusal.Detail
	}
	if result == nil {
		return object
	}
	object["record"] = json.RawMessage(result.Record.JSON())
	object["stdout_truncated"], object["stderr_truncated"] = result.StdoutTruncated, result.StderrTruncated
	if result.Receipt != nil {
		object["receipt"], object["exit_code"] = json.RawMessage(result.Receipt.JSON()), result.ExitCode
	}
	for name, output := range map[string][]byte{"stdout": result.Stdout, "stderr": result.Stderr} {
		if object[name] = string(output); !utf8.Valid(output) {
			object[name+"_base64"] = output
		}
	}
	return object
}
