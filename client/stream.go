package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"google.golang.org/grpc"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

const (
	stdinChunk = 64 << 10
	stdinAhead = 8 // more would make a signal wait behind input that the command has not read
)

var signalNames = map[os.Signal]string{
	syscall.SIGHUP: "HUP", syscall.SIGINT: "INT", syscall.SIGQUIT: "QUIT", syscall.SIGKILL: "KILL",
	syscall.SIGUSR1: "USR1", syscall.SIGUSR2: "USR2", syscall.SIGPIPE: "PIPE", syscall.SIGTERM: "TERM",
}

// exchange is one attempt at a streamed command. A command starts in at most one of them.
type exchange struct {
	command        *Command
	stdout, stderr *sink

	stream  pb.MediateService_ExecuteStreamClient
	sending sync.Mutex
	untaken chan struct{}
}

func (c *Client) executeStreaming(ctx context.Context, call *pb.Call, command *Command, notBefore time.Time) (*Result, error) {
	stdout, stderr := newSink(command.Stdout), newSink(command.Stderr)
	var reply *pb.Result
	err := c.persist(ctx, pb.MediateService_ExecuteStream_FullMethodName, call, notBefore, func(envelope *pb.SignedCall, reached grpc.CallOption) error {
		attempt, abort := context.WithCancelCause(ctx)
		defer abort(nil)
		stream, err := c.mediate.ExecuteStream(attempt, reached)
		if err != nil {
			return err
		}
		e := &exchange{command: command, stdout: stdout, stderr: stderr, stream: stream, untaken: make(chan struct{}, stdinAhead)}
		e.send(&pb.ExecuteStreamRequest{Event: &pb.ExecuteStreamRequest_Call{Call: envelope}})
		if reply, err = e.receive(abort); err != nil {
			return cmp.Or(context.Cause(attempt), err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c.accept(ctx, call, reply, stdout, stderr)
}

// send leaves a failure for receive to report.
func (e *exchange) send(message *pb.ExecuteStreamRequest) {
	e.sending.Lock()
	defer e.sending.Unlock()
	_ = e.stream.Send(message)
}

func (e *exchange) receive(abort context.CancelCauseFunc) (*pb.Result, error) {
	for {
		message, err := e.stream.Recv()
		if err != nil {
			return nil, err
		}
		switch event := message.GetEvent().(type) {
		case *pb.ExecuteStreamResponse_Result:
			return event.Result, nil
		case *pb.ExecuteStreamResponse_Started:
			e.started(event.Started.GetTakesStdin(), abort)
		case *pb.ExecuteStreamResponse_StdinTaken:
			select {
			case <-e.untaken:
			default:
			}
		case *pb.ExecuteStreamResponse_Stdout:
			if e.stdout.deliver(event.Stdout) != nil {
				e.send(&pb.ExecuteStreamRequest{Event: &pb.ExecuteStreamRequest_StdoutClosed{StdoutClosed: true}})
			}
		case *pb.ExecuteStreamResponse_Stderr:
			if e.stderr.deliver(event.Stderr) != nil {
				e.send(&pb.ExecuteStreamRequest{Event: &pb.ExecuteStreamRequest_StderrClosed{StderrClosed: true}})
			}
		}
	}
}

func (e *exchange) started(takesStdin bool, abort context.CancelCauseFunc) {
	if e.command.OnStart != nil {
		e.command.OnStart()
	}
	if e.command.Signals != nil {
		go e.forwardSignals()
	}
	if takesStdin && e.command.Stdin != nil {
		go func() {
			if err := e.forwardStdin(); err != nil { // the command must not take this for the end of its input
				abort(fmt.Errorf("the command was ended because its input cannot be read: %w", err))
			}
		}()
	}
}

func (e *exchange) forwardSignals() {
	for {
		select {
		case <-e.stream.Context().Done():
			return
		case signal, open := <-e.command.Signals:
			if !open {
				return
			}
			e.send(&pb.ExecuteStreamRequest{Event: &pb.ExecuteStreamRequest_Signal{Signal: signalNames[signal]}})
		}
	}
}

func (e *exchange) forwardStdin() error {
	buffer := make([]byte, stdinChunk)
	for {
		n, err := e.command.Stdin.Read(buffer)
		if n > 0 {
			select {
			case e.untaken <- struct{}{}:
			case <-e.stream.Context().Done():
				return nil
			}
			e.send(&pb.ExecuteStreamRequest{Event: &pb.ExecuteStreamRequest_Stdin{Stdin: buffer[:n]}})
		}
		if errors.Is(err, io.EOF) {
			e.send(&pb.ExecuteStreamRequest{Event: &pb.ExecuteStreamRequest_StdinEnd{StdinEnd: true}})
			return nil
		}
		if err != nil {
			return err
		}
	}
}
