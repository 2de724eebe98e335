package server

import (
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/server/guard"
)

// stdinAhead is how many messages of input are taken off the stream before the command has read them.
const stdinAhead = 8

var signalsByName = map[string]syscall.Signal{
	"HUP": syscall.SIGHUP, "INT": syscall.SIGINT, "QUIT": syscall.SIGQUIT, "KILL": syscall.SIGKILL,
	"USR1": syscall.SIGUSR1, "USR2": syscall.SIGUSR2, "PIPE": syscall.SIGPIPE, "TERM": syscall.SIGTERM,
}

// duplex connects one ExecuteStream to its command.
type duplex struct {
	stream  pb.MediateService_ExecuteStreamServer
	sending sync.Mutex
	ended   bool // the result has been sent

	input      chan []byte
	unread     []byte
	takesInput atomic.Bool
	signals    chan syscall.Signal

	stdoutClosed, stderrClosed atomic.Bool
}

func (s mediateService) ExecuteStream(stream pb.MediateService_ExecuteStreamServer) error {
	first, err := stream.Recv()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	ctx := stream.Context()
	d := &duplex{stream: stream, input: make(chan []byte, stdinAhead), signals: make(chan syscall.Signal, 8)}
	call, r, result := s.open(ctx, first.GetCall())
	if result == nil {
		d.takesInput.Store(r.StdinFollows)
		go d.receive()
		result = s.guard.Execute(ctx, r, &guard.Streams{
			Stdin: d, Stdout: outlet{d, false}, Stderr: outlet{d, true}, Signals: d.signals, Started: d.started, Abandon: callOf(ctx).abandon,
		})
	}
	callOf(ctx).late.Reset(arrivalTimeout) // for a caller that has stopped reading
	defer callOf(ctx).late.Stop()
	return d.send(&pb.ExecuteStreamResponse{Event: &pb.ExecuteStreamResponse_Result{Result: resultMessage(call, result)}})
}

func (d *duplex) send(message *pb.ExecuteStreamResponse) error {
	d.sending.Lock()
	defer d.sending.Unlock()
	if d.ended {
		return io.ErrClosedPipe
	}
	d.ended = message.GetResult() != nil
	return d.stream.Send(message)
}

func (d *duplex) started(pid int, takesStdin bool) {
	d.takesInput.Store(takesStdin)
	_ = d.send(&pb.ExecuteStreamResponse{Event: &pb.ExecuteStreamResponse_Started{Started: &pb.Started{Pid: int32(pid), TakesStdin: takesStdin}}})
}

// receive ends the input only on the caller's word, so that input which broke off never looks whole. Closing
// the stream is no such word: Node does that on its way to cancelling a call.
func (d *duplex) receive() {
	inputOpen := true
	for {
		message, err := d.stream.Recv()
		if inputOpen && message.GetStdinEnd() {
			inputOpen = false
			close(d.input)
		}
		switch {
		case err != nil:
			return
		case len(message.GetStdin()) > 0 && inputOpen && d.takesInput.Load():
			select {
			case d.input <- message.GetStdin():
			case <-d.stream.Context().Done():
			}
		case message.GetSignal() != "":
			d.signal(message.GetSignal())
		case message.GetStdoutClosed():
			d.stdoutClosed.Store(true)
		case message.GetStderrClosed():
			d.stderrClosed.Store(true)
		}
	}
}

func (d *duplex) signal(name string) {
	if signal, known := signalsByName[strings.TrimPrefix(name, "SIG")]; known {
		select {
		case d.signals <- signal:
		default: // the kernel, too, merges signals that pile up
		}
	}
}

// Read gives the command its input.
func (d *duplex) Read(buffer []byte) (int, error) {
	if len(d.unread) == 0 {
		var open bool
		select {
		case d.unread, open = <-d.input:
		case <-d.stream.Context().Done():
			return 0, d.stream.Context().Err()
		}
		if !open {
			return 0, io.EOF
		}
		_ = d.send(&pb.ExecuteStreamResponse{Event: &pb.ExecuteStreamResponse_StdinTaken{StdinTaken: true}})
	}
	n := copy(buffer, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}

// outlet is the command's stdout or stderr.
type outlet struct {
	*duplex
	stderr bool
}

// Write need not copy: Send has serialized the message by the time that it returns.
func (o outlet) Write(data []byte) (int, error) {
	message, closed := &pb.ExecuteStreamResponse{Event: &pb.ExecuteStreamResponse_Stdout{Stdout: data}}, &o.stdoutClosed
	if o.stderr {
		message.Event, closed = &pb.ExecuteStreamResponse_Stderr{Stderr: data}, &o.stderrClosed
	}
	if closed.Load() {
		return 0, io.ErrClosedPipe
	}
	if err := o.send(message); err != nil {
		return 0, err
	}
	return len(data), nil
}
