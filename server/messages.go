package server

import (
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/policy/rule"
	"github.com/genesisguard/genesisguard/server/guard"
	"github.com/genesisguard/genesisguard/store"
)

var (
	statuses = map[guard.Status]pb.Status{guard.Ran: pb.Status_STATUS_RAN, guard.Refused: pb.Status_STATUS_REFUSED, guard.Held: pb.Status_STATUS_HELD}
	verdicts = map[guard.Status]pb.Verdict{guard.Ran: pb.Verdict_VERDICT_RUN, guard.Refused: pb.Verdict_VERDICT_REFUSE, guard.Held: pb.Verdict_VERDICT_HOLD}
)

func resultMessage(call *pb.Call, r *guard.Result) *pb.Result {
	message := &pb.Result{
		Status: statuses[r.Status], RequestId: call.GetRequestId(), Reason: r.Reason, Detail: r.Detail, HoldId: r.HoldID, Replayed: r.Replayed,
		Stdout: r.Stdout, Stderr: r.Stderr, StdoutTruncated: r.StdoutTruncated, StderrTruncated: r.StderrTruncated,
	}
	if r.Record != nil {
		message.RecordJson, message.Outcome = string(r.Record.JSON()), r.Record.Outcome
	}
	if r.Receipt != nil {
		message.ReceiptJson, message.ExitCode = string(r.Receipt.JSON()), int32(*r.Receipt.ExitCode)
	}
	return message
}

// ExplanationMessage is an explanation as Mediate.Explain sends it.
func ExplanationMessage(e guard.Explanation) *pb.ExplainResponse {
	return &pb.ExplainResponse{Verdict: verdicts[e.Status], Rule: e.Rule, Consequence: e.Consequence, Reason: e.Reason, Detail: e.Detail}
}

func ruleMessage(r *rule.Rule) *pb.Rule {
	return &pb.Rule{
		Name: r.Name, Description: r.Description, Usage: r.Usage, Options: r.Options, Args: r.Args, Examples: r.Examples,
		Capability: r.Capability, Consequence: r.Consequence.String(), Workspace: r.Workspace, TakesStdin: r.Stdin,
	}
}

func holdState(state store.HoldState) pb.HoldState {
	return pb.HoldState(pb.HoldState_value["HOLD_STATE_"+strings.ToUpper(string(state))])
}

func holdMessage(h *store.Hold) *pb.Hold {
	return &pb.Hold{
		Id: h.ID, State: holdState(h.State), AgentId: h.Agent, Argv: h.Argv, Command: quote.Argv(h.Argv), Directory: h.Directory,
		Executable: h.Executable, Rule: h.Rule, Floor: h.Floor, Consequence: h.Consequence, Secrets: h.Secrets, EnvNames: h.EnvNames,
		Files: h.Files, StdinBytes: h.StdinBytes, ApprovalsNeeded: int32(h.Needed), Approvers: h.Approvers, DeniedBy: h.DeniedBy,
		Denial: h.Denial, GrantId: h.GrantID, CreatedAt: timestamppb.New(h.CreatedAt), ExpiresAt: timestamppb.New(h.ExpiresAt),
	}
}

func grantMessage(g *store.Grant) *pb.Grant {
	pins := map[string]*pb.Values{}
	for name, values := range g.Args {
		pins[name] = &pb.Values{Values: values}
	}
	return &pb.Grant{
		Id: g.ID, AgentId: g.Agent, Rule: g.Rule, Pins: pins, OptionsPinned: g.OptionsPinned, Options: g.Options, Directory: g.Directory,
		UsesLeft: g.UsesLeft, ExpiresAt: timestamppb.New(g.ExpiresAt), GrantedBy: g.GrantedBy,
	}
}

func each[In, Out any](items []In, convert func(In) Out) []Out {
	converted := make([]Out, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
