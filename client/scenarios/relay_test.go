package scenarios

import (
	"bytes"
	"errors"
	"io"
	"net"
	"strings"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// faults are what a relay can do to the next result, given the last genuine one.
var faults = map[string]func(result, earlier *pb.Result){
	"alter record":             func(r, _ *pb.Result) { r.RecordJson = strings.Replace(r.RecordJson, "advisory", "mandatory", 1) },
	"alter receipt":            func(r, _ *pb.Result) { r.ReceiptJson = strings.Replace(r.ReceiptJson, `_pid":`, `_pid":1`, 1) },
	"drop receipt":             func(r, _ *pb.Result) { r.ReceiptJson = "" },
	"alter status":             func(r, _ *pb.Result) { r.Status = pb.Status_STATUS_REFUSED },
	"alter unsigned exit code": func(r, _ *pb.Result) { r.ExitCode++ },
	"alter output":             func(r, _ *pb.Result) { r.Stdout = bytes.ToUpper(r.Stdout) },
	"shorten stored output":    func(r, _ *pb.Result) { r.Stdout = []byte("no") },
	"lose reply":               func(_, _ *pb.Result) {},
	"send earlier reply": func(r, earlier *pb.Result) {
		r.Status, r.RecordJson, r.ReceiptJson, r.Stdout = earlier.Status, earlier.RecordJson, earlier.ReceiptJson, []byte("hello\n")
	},
}

// relay passes calls on to the guard.
type relay struct {
	net.Listener
	site  *guardtest.Site
	guard *grpc.ClientConn

	mu      sync.Mutex
	conns   []net.Conn
	fault   string
	earlier *pb.Result
}

func newRelay(site *guardtest.Site, socket string) *relay {
	listener, err := net.Listen("unix", socket)
	guardtest.Must(site.T, err)
	r := &relay{Listener: listener, site: site, guard: site.Conn("")}
	server := grpc.NewServer(grpc.UnknownServiceHandler(r.pass))
	go func() { _ = server.Serve(r) }()
	site.T.Cleanup(server.Stop)
	return r
}

func (r *relay) Accept() (net.Conn, error) {
	conn, err := r.Listener.Accept()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.conns = append(r.conns, conn)
	return conn, err
}

func (r *relay) arm(fault string) {
	if faults[fault] == nil {
		r.site.T.Fatalf("there is no action %q", fault)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fault = fault
}

// pass reads what it does not alter as Empty, which keeps every field as unknown.
func (r *relay) pass(_ any, caller grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(caller)
	guard, err := r.guard.NewStream(caller.Context(), &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method)
	if err != nil {
		return err
	}
	go func() {
		for request := new(emptypb.Empty); caller.RecvMsg(request) == nil; {
			_ = guard.SendMsg(request)
		}
		_ = guard.CloseSend()
	}()
	for {
		var reply proto.Message = &emptypb.Empty{}
		switch method {
		case pb.MediateService_Execute_FullMethodName:
			reply = &pb.ExecuteResponse{}
		case pb.MediateService_ExecuteStream_FullMethodName:
			reply = &pb.ExecuteStreamResponse{}
		}
		if err := guard.RecvMsg(reply); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		r.meddle(reply)
		if err := caller.SendMsg(reply); err != nil {
			return err
		}
	}
}

func (r *relay) meddle(reply proto.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if streamed, is := reply.(*pb.ExecuteStreamResponse); is && r.fault == "alter output" {
		copy(streamed.GetStdout(), bytes.ToUpper(streamed.GetStdout()))
	}
	answer, is := reply.(interface{ GetResult() *pb.Result })
	if !is || answer.GetResult() == nil {
		return
	}
	genuine := proto.CloneOf(answer.GetResult())
	if r.fault != "" {
		faults[r.fault](answer.GetResult(), r.earlier)
	}
	if r.fault == "lose reply" {
		for _, conn := range r.conns {
			_ = conn.Close()
		}
	}
	r.fault, r.earlier = "", genuine
}
