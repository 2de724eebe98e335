package server_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	reflection "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/server"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

const (
	anyAdmin = "watch approve audit operate confine idle"
	anyone   = anyAdmin + " peer wrong elsewhere launcher"
)

// mayCall lists the callers that each method lets through. An admin is named after its one right.
var mayCall = map[string]string{
	"Health/Check":                          anyone,
	"Health/List":                           anyone,
	"Health/Watch":                          anyone,
	"ServerReflection/ServerReflectionInfo": anyone,

	"VerifyService/VerifyReceipt":    anyone,
	"VerifyService/VerifyRecord":     anyone,
	"VerifyService/GetPublicKey":     anyone,
	"VerifyService/GetCheckpoint":    anyone,
	"VerifyService/ProveInclusion":   anyone,
	"VerifyService/ProveConsistency": anyone,

	"MediateService/Execute":          anyone,
	"MediateService/ExecuteStream":    anyone,
	"MediateService/Explain":          anyone,
	"MediateService/ListRules":        anyone,
	"MediateService/WaitHold":         anyone,
	"MediateService/GetResult":        anyone,
	"MediateService/ReportViolations": "launcher",

	"AdminService/ListHolds":           "watch approve",
	"AdminService/GetHold":             "watch approve",
	"AdminService/WatchHolds":          "watch approve",
	"AdminService/ApproveHold":         "approve",
	"AdminService/DenyHold":            "approve",
	"AdminService/ListGrants":          "watch approve",
	"AdminService/AddGrant":            "approve",
	"AdminService/RevokeGrant":         "approve operate",
	"AdminService/Revoke":              "operate",
	"AdminService/Freeze":              "operate",
	"AdminService/Unfreeze":            "operate",
	"AdminService/Reload":              "operate",
	"AdminService/GetStatus":           anyAdmin,
	"AdminService/PlanConfinement":     "confine",
	"AdminService/RegisterConfinement": "confine",
	"AdminService/ListLog":             "audit",
	"AdminService/WatchLog":            "audit",
	"AdminService/ExportLog":           "audit",
	"AdminService/PruneLog":            "", // it needs two rights
	"AdminService/Backup":              "audit",
}

func TestEveryMethodAsEveryCaller(t *testing.T) {
	yaml := "allowlist: [true]\nadmins:\n"
	for name, settings := range map[string]string{
		"watch": "can: [watch]", "approve": "can: [approve]", "audit": "can: [audit]", "operate": "can: [operate]", "confine": "can: [confine]",
		"idle": "can: []", "elsewhere": "uid: 4242",
	} {
		yaml += fmt.Sprintf("  %s: {bearer_sha256: %q, %s}\n", name, guardtest.BearerSHA256(name), settings)
	}
	site := guardtest.New(t, yaml)
	site.Serve(server.Options{})
	methods := served(t, site.Conn(""))
	check := func(caller string, conn *grpc.ClientConn) {
		for _, method := range methods {
			allowed, stated := mayCall[method[strings.LastIndexByte(method, '.')+1:]]
			if got, want := letsThrough(t, conn, method), strings.Contains(" "+allowed+" ", " "+caller+" "); !stated || got != want {
				t.Errorf("%s as %s: let through is %v; the table has a row: %v", method, caller, got, stated)
			}
		}
	}
	check("peer", site.Conn(""))
	for _, caller := range append(strings.Fields(anyAdmin), "wrong", "elsewhere") {
		check(caller, site.Conn(guardtest.Bearer(caller)))
	}
	_, err := site.Admin("confine").RegisterConfinement(t.Context(), &pb.RegisterConfinementRequest{AgentId: "coder", Uid: uint32(os.Geteuid())})
	guardtest.Must(t, err)
	for _, admin := range strings.Fields(anyAdmin) { // whatever bearer it has got hold of
		check("launcher", site.Conn(guardtest.Bearer(admin)))
	}
}

// served asks the server itself, so that a new method cannot go untested.
func served(t *testing.T, conn *grpc.ClientConn) (methods []string) {
	stream, err := reflection.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context())
	guardtest.Must(t, err)
	guardtest.Must(t, stream.Send(&reflection.ServerReflectionRequest{MessageRequest: &reflection.ServerReflectionRequest_ListServices{}}))
	reply, err := stream.Recv()
	guardtest.Must(t, err)
	for _, service := range reply.GetListServicesResponse().GetService() {
		found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service.GetName()))
		guardtest.Must(t, err)
		for i, list := 0, found.(protoreflect.ServiceDescriptor).Methods(); i < list.Len(); i++ {
			methods = append(methods, fmt.Sprintf("/%s/%s", service.GetName(), list.Get(i).Name()))
		}
	}
	if len(methods) < len(mayCall) {
		t.Fatalf("only these are served: %v", methods)
	}
	return methods
}

func letsThrough(t *testing.T, conn *grpc.ClientConn, method string) bool {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method)
	guardtest.Must(t, err)
	if err := stream.SendMsg(&emptypb.Empty{}); !errors.Is(err, io.EOF) {
		guardtest.Must(t, err)
	}
	guardtest.Must(t, stream.CloseSend())
	if header, _ := stream.Header(); header != nil {
		return true
	}
	code := status.Code(stream.RecvMsg(&emptypb.Empty{}))
	if code == codes.Internal {
		t.Errorf("%s failed on an empty message", method)
	}
	return code != codes.PermissionDenied && code != codes.Unauthenticated
}
