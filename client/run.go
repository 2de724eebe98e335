package client

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/grpc"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/signed"
)

// Command is one program and its arguments. No shell reads it. Only Argv is required.
type Command struct {
	Argv        []string
	Dir         string   // defaults to the working directory
	Capability  string   // defaults to that of the rule that matches
	EnvNames    []string // variables to pass on from the guard's environment
	Consequence string   // raises the command's: "recoverable" or "irreversible"
	RequestID   string   // defaults to a fresh one; an id that has run gets its stored result

	// InWorkspace runs the command at the root of its rule's workspace, in place of Dir.
	InWorkspace bool

	// Input is the whole of standard input. A rule that takes none refuses it.
	Input []byte
	// Stdin is streamed instead, and left unread if the rule takes none. One Read may outlast Run.
	// For a command that needs an approval it is first read to its end, which the approval then covers.
	Stdin io.Reader
	// Stdout and Stderr get output as it comes, uncapped. After a write fails, the command has a broken pipe.
	// Where one is nil, the Result holds the first 1 MiB.
	Stdout, Stderr io.Writer
	// Signals go to the command while it runs.
	Signals <-chan os.Signal
	// OnStart is called once the command runs.
	OnStart func()

	// Wait is how long to wait for an admin if the command is held, also while the guard restarts.
	Wait time.Duration
	// OnHold is called when such a wait begins.
	OnHold func(*HeldError)
}

// Result is a command that was admitted. Its evidence has been verified.
type Result struct {
	ExitCode       int    // minus the number of the signal, if one ended it
	Stdout, Stderr []byte // unless they went to a writer
	// StdoutTruncated and StderrTruncated say that the command wrote more than the caller has been given.
	StdoutTruncated, StderrTruncated bool
	Receipt                          *signed.Receipt // nil if the command was cut off
	Record                           *signed.Record
	Replayed                         bool // it had run before this reply was asked for
}

// Run runs a command to its end. Any exit code is a Result and no error. Ending ctx ends the command.
func (c *Client) Run(ctx context.Context, command Command) (*Result, error) {
	message, err := command.message()
	if err != nil {
		return nil, err
	}
	call := &pb.Call{RequestId: cmp.Or(command.RequestID, signed.NewID()), Command: message}
	var waitUntil time.Time
	for {
		result, err := c.execute(ctx, call, &command, waitUntil)
		if refusal, _ := errors.AsType[*RefusedError](err); refusal != nil && refusal.Reason == "stdin_not_signed" && message.StdinFollows {
			message.StdinFollows = false
			if message.Stdin, err = readAll(ctx, io.LimitReader(command.Stdin, maxCallBytes+1)); err != nil {
				return nil, err
			}
			continue
		}
		held, _ := errors.AsType[*HeldError](err)
		if held == nil || command.Wait <= 0 {
			return result, err
		}
		if waitUntil.IsZero() {
			waitUntil = time.Now().Add(command.Wait)
		}
		if command.OnHold != nil {
			command.OnHold(held)
		}
		if err := c.await(ctx, held, waitUntil); err != nil {
			return nil, err
		}
	}
}

func (command *Command) message() (*pb.Command, error) {
	if command.Input != nil && command.Stdin != nil {
		return nil, errors.New("the command has both Input and Stdin; give it one")
	}
	var dir string
	var err error
	if !command.InWorkspace {
		dir, err = filepath.Abs(command.Dir)
	}
	return &pb.Command{
		Argv: command.Argv, Directory: dir, Capability: command.Capability, EnvNames: command.EnvNames,
		Consequence: command.Consequence, Stdin: command.Input, StdinFollows: command.Stdin != nil,
	}, err
}

func (c *Client) execute(ctx context.Context, call *pb.Call, command *Command, notBefore time.Time) (*Result, error) {
	c.prefetchKeys()
	if command.Stdin != nil || command.Stdout != nil || command.Stderr != nil || command.Signals != nil || command.OnStart != nil {
		return c.executeStreaming(ctx, call, command, notBefore)
	}
	var reply *pb.ExecuteResponse
	err := c.persist(ctx, pb.MediateService_Execute_FullMethodName, call, notBefore, func(envelope *pb.SignedCall, reached grpc.CallOption) (err error) {
		reply, err = c.mediate.Execute(ctx, &pb.ExecuteRequest{Call: envelope}, reached)
		return err
	})
	if err != nil {
		return nil, err
	}
	return c.accept(ctx, call, reply.GetResult(), newSink(nil), newSink(nil))
}

// Result returns what became of a request of the past day, and waits for it if it is running.
// One that never ran is refused as "request_not_found".
func (c *Client) Result(ctx context.Context, requestID string) (*Result, error) {
	var reply *pb.GetResultResponse
	call := &pb.Call{RequestId: requestID}
	err := c.persist(ctx, pb.MediateService_GetResult_FullMethodName, call, time.Time{}, func(envelope *pb.SignedCall, reached grpc.CallOption) (err error) {
		reply, err = c.mediate.GetResult(ctx, &pb.GetResultRequest{Call: envelope}, reached)
		return err
	})
	if err != nil {
		return nil, err
	}
	return c.accept(ctx, call, reply.GetResult(), newSink(nil), newSink(nil))
}

// readAll is io.ReadAll for an input that may never end.
func readAll(ctx context.Context, from io.Reader) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(from)
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
