package server_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

const execute = pb.MediateService_Execute_FullMethodName

func newCall(argv ...string) *pb.Call {
	token, decision := guardtest.Authority("coder", nil)
	return &pb.Call{
		AgentId: "coder", RequestedAt: timestamppb.Now(), RequestId: signed.NewID(),
		TokenJson: string(token.JSON()), DecisionJson: string(decision.JSON()), Command: &pb.Command{Argv: argv},
	}
}

func seal(t testing.TB, method string, call *pb.Call) *pb.SignedCall {
	body, err := proto.Marshal(call)
	guardtest.Must(t, err)
	return &pb.SignedCall{Body: body, Signature: signed.SignCall(guardtest.Key("coder"), method, body)}
}

func TestCallsThatCannotBeTrustedAreRefused(t *testing.T) {
	site := guardtest.New(t, "allowlist: [true]")
	site.Serve(server.Options{})
	mediate := pb.NewMediateServiceClient(site.Conn(""))
	expect := func(name, want string, envelope *pb.SignedCall) {
		reply, err := mediate.Execute(t.Context(), &pb.ExecuteRequest{Call: envelope})
		if err != nil || reply.GetResult().GetReason() != want {
			t.Errorf("%s: want %q, got %v, %v", name, want, reply, err)
		}
	}
	unknown := []byte{0xf8, 0x06, 1}
	withMember := func(text, member string) string { return "{" + member + "," + text[1:] }
	for name, c := range map[string]struct {
		want   string
		change func(*pb.Call)
	}{
		"as it is":                {"", func(*pb.Call) {}},
		"unknown field":           {policy.MalformedRequest, func(c *pb.Call) { c.ProtoReflect().SetUnknown(unknown) }},
		"unknown command field":   {policy.MalformedRequest, func(c *pb.Call) { c.Command.ProtoReflect().SetUnknown(unknown) }},
		"unknown token member":    {policy.MalformedRequest, func(c *pb.Call) { c.TokenJson = withMember(c.TokenJson, `"only_on":"monday"`) }},
		"duplicate token member":  {policy.MalformedRequest, func(c *pb.Call) { c.TokenJson = withMember(c.TokenJson, `"max_invocations":1`) }},
		"unknown decision member": {policy.InvalidDecisionSignature, func(c *pb.Call) { c.DecisionJson = withMember(c.DecisionJson, `"extra":1`) }},
		"deep token":              {policy.MalformedRequest, func(c *pb.Call) { c.TokenJson = strings.Repeat("[", 1<<20) }},
		"two decisions":           {policy.MalformedRequest, func(c *pb.Call) { c.DecisionId = "another" }},
		"no time":                 {policy.MalformedRequest, func(c *pb.Call) { c.RequestedAt = nil }},
		"old":                     {policy.RequestExpired, func(c *pb.Call) { c.RequestedAt.Seconds = 1e9 }},
		"no id":                   {policy.MalformedRequest, func(c *pb.Call) { c.RequestId = "" }},
		"no command":              {policy.CommandNotInAllowlist, func(c *pb.Call) { c.Command = nil }},
		"odd consequence":         {policy.MalformedRequest, func(c *pb.Call) { c.Command.Consequence = "harmless" }},
		"too large":               {policy.RequestTooLarge, func(c *pb.Call) { c.Command.Stdin = make([]byte, policy.MaxRequestBytes) }},
		"another agent":           {policy.InvalidRequestSignature, func(c *pb.Call) { c.AgentId = "other" }},
	} {
		call := newCall("true")
		c.change(call)
		expect(name, c.want, seal(t, execute, call))
	}
	expect("signed for another method", policy.InvalidRequestSignature, seal(t, pb.MediateService_Explain_FullMethodName, newCall("true")))
	expect("no call", policy.MalformedRequest, nil)
	expect("garbage", policy.MalformedRequest, &pb.SignedCall{Body: []byte("\xff\xff")})
	if _, err := mediate.Execute(t.Context(), &pb.ExecuteRequest{Call: &pb.SignedCall{Body: make([]byte, 9<<20)}}); status.Code(err) != codes.ResourceExhausted {
		t.Error(err)
	}
}

func TestUnauthenticatedRefusalsAreCountedAndNotStored(t *testing.T) {
	site := guardtest.New(t, "allowlist: [true]")
	site.Serve(server.Options{})
	send := func(agent string) *pb.GetStatusResponse {
		call := newCall("false")
		call.AgentId = agent
		_, err := pb.NewMediateServiceClient(site.Conn("")).Execute(t.Context(), &pb.ExecuteRequest{Call: seal(t, execute, call)})
		guardtest.Must(t, err)
		guardtest.Expect(t, site.Client("coder"), site.In("true"), "") // its commits follow the refusal's
		report, err := site.Admin("admin").GetStatus(t.Context(), &pb.GetStatusRequest{})
		guardtest.Must(t, err)
		return report
	}
	if report := send("stranger"); report.GetUnauthenticatedRefusals() != 1 || report.GetLogSize() != 3 {
		t.Error(report)
	}
	if report := send("coder"); report.GetUnauthenticatedRefusals() != 1 || report.GetLogSize() != 6 {
		t.Error(report)
	}
}

func TestVerifyChecksReceiptsAndRecords(t *testing.T) {
	site := guardtest.New(t, "allowlist: [true]")
	site.Serve(server.Options{})
	first, second := guardtest.Expect(t, site.Client("coder"), site.In("true"), ""), guardtest.Expect(t, site.Client("coder"), site.In("true"), "")
	receipt, record := string(first.Receipt.JSON()), string(first.Record.JSON())
	verify := pb.NewVerifyServiceClient(site.Conn(""))
	for text, want := range map[string]string{receipt: "valid", strings.Replace(receipt, "coder", "other", 1): "invalid_signature", "{}": "malformed_receipt"} {
		if reply, err := verify.VerifyReceipt(t.Context(), &pb.VerifyReceiptRequest{ReceiptJson: text}); reply.GetReason() != want || reply.GetValid() != (want == "valid") {
			t.Errorf("want %s, got %v, %v", want, reply, err)
		}
	}
	for pair, want := range map[[2]string]string{
		{record, ""}: "valid", {record, receipt}: "valid", {record, string(second.Receipt.JSON())}: "receipt_mismatch",
		{strings.Replace(record, `["true"]`, `["false"]`, 1), receipt}: "invalid_signature",
	} {
		if reply, err := verify.VerifyRecord(t.Context(), &pb.VerifyRecordRequest{RecordJson: pair[0], ReceiptJson: pair[1]}); reply.GetReason() != want {
			t.Errorf("want %s, got %v, %v", want, reply, err)
		}
	}
}

const asking = "rules: [{name: ask, capability: run, command: 'echo {word}', args: {word: {pattern: '[a-z]+'}}, consequence: recoverable}]"

func TestHoldsArePagedAndAWatchResumes(t *testing.T) {
	site := guardtest.New(t, asking)
	_, stop := site.Serve(server.Options{})
	var ids, listed []string
	for _, word := range []string{"a", "b", "c"} {
		ids = append(ids, guardtest.Hold(t, site.Client("coder"), site.In("echo", word)))
	}
	for request := (&pb.ListHoldsRequest{PageSize: 2}); len(listed) == 0 || request.PageToken != ""; {
		page, err := site.Admin("bot").ListHolds(t.Context(), request)
		guardtest.Must(t, err)
		for _, hold := range page.GetHolds() {
			listed = append(listed, hold.GetId())
		}
		request.PageToken = page.GetNextPageToken()
	}
	if !slices.Equal(ids, listed) {
		t.Errorf("held %v, listed %v", ids, listed)
	}

	watch := func(ctx context.Context, after uint64) (pb.AdminService_WatchHoldsClient, *pb.WatchHoldsResponse) {
		stream, err := site.Admin("bot").WatchHolds(ctx, &pb.WatchHoldsRequest{After: after})
		guardtest.Must(t, err)
		change, err := stream.Recv()
		guardtest.Must(t, err)
		return stream, change
	}
	_, seen := watch(t.Context(), 0)
	stop()
	daemon, _ := site.Serve(server.Options{})
	_, err := site.Admin("admin").DenyHold(t.Context(), &pb.DenyHoldRequest{Id: ids[1]})
	guardtest.Must(t, err)
	stream, next := watch(t.Context(), seen.GetCursor())
	denied, err := stream.Recv()
	if seen.GetHold().GetId() != ids[0] || next.GetHold().GetId() != ids[2] || denied.GetHold().GetState() != pb.HoldState_HOLD_STATE_DENIED {
		t.Fatal(seen, next, denied, err)
	}

	site.Configure(asking + "\nadmins: {admin: {bearer_sha256: '" + guardtest.BearerSHA256("admin") + "'}}")
	guardtest.Must(t, daemon.Reload(""))
	guardtest.Hold(t, site.Client("coder"), site.In("echo", "d"))
	if change, err := stream.Recv(); status.Code(err) != codes.Unauthenticated {
		t.Errorf("an admin who was removed got %v, %v", change, err)
	}
}
