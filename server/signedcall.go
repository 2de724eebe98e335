package server

import (
	"context"
	"crypto/ed25519"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/rule"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/guard"
)

// open reads a signed call, or else returns the answer to one that cannot be read. The guard checks the signature.
func (s *Server) open(ctx context.Context, envelope *pb.SignedCall) (*pb.Call, *policy.Request, *guard.Result) {
	call, refusal := readCall(envelope.GetBody())
	if refusal != nil {
		return nil, nil, s.guard.Unreadable(refusal)
	}
	method, _ := grpc.Method(ctx)
	command := call.GetCommand()
	r := &policy.Request{
		ID: call.GetRequestId(), Agent: call.GetAgentId(), RequestedAt: call.GetRequestedAt().AsTime(), Peer: connOf(ctx).peer,
		SignedBy: func(keys []ed25519.PublicKey) bool {
			return signed.VerifyCall(keys, method, envelope.GetBody(), envelope.GetSignature())
		},
		DecisionID: call.GetDecisionId(),
		Command: policy.Command{
			Argv: command.GetArgv(), Directory: command.GetDirectory(), Capability: command.GetCapability(),
			EnvNames: command.GetEnvNames(), Stdin: command.GetStdin(), StdinFollows: command.GetStdinFollows(),
		},
	}
	if refusal := s.readRecords(call, r); refusal != nil {
		return call, nil, s.guard.Unreadable(refusal)
	}
	return call, r, nil
}

func readCall(body []byte) (*pb.Call, *policy.Refusal) {
	call := &pb.Call{}
	switch {
	case len(body) > policy.MaxRequestBytes:
		return nil, policy.Refuse(policy.RequestTooLarge, "the call is larger than %d MiB; stream large input, or put it in a file", policy.MaxRequestBytes>>20)
	case len(body) == 0 || proto.Unmarshal(body, call) != nil:
		return nil, policy.Refuse(policy.MalformedRequest, "the body is not a serialized Call whose strings are UTF-8; send one, signed, first")
	case !call.GetRequestedAt().IsValid():
		return nil, policy.Refuse(policy.MalformedRequest, "the call has no valid requested_at; set it to the present time")
	}
	for _, part := range []proto.Message{call, call.GetCommand(), call.GetRequestedAt()} {
		if len(part.ProtoReflect().GetUnknown()) > 0 {
			return nil, policy.Refuse(policy.MalformedRequest, "the call has a signed field that this guard does not know; leave it out, or have the guard upgraded")
		}
	}
	return call, nil
}

func (s *Server) readRecords(call *pb.Call, r *policy.Request) *policy.Refusal {
	var err error
	if name := call.GetCommand().GetConsequence(); name != "" {
		if r.Consequence, err = rule.ParseConsequence(name); err != nil {
			return policy.Refuse(policy.MalformedRequest, "the consequence %s is unknown; declare recoverable or irreversible, or none", policy.Show(name))
		}
	}
	if call.GetTokenJson() != "" {
		if r.Token, err = s.tokens.get(call.GetTokenJson(), signed.ParseToken); err != nil {
			return policy.Refuse(policy.MalformedRequest, "the token cannot be read: %v", err)
		}
	}
	if call.GetDecisionJson() == "" {
		return nil
	}
	if r.Decision, err = s.decisions.get(call.GetDecisionJson(), signed.ParseDecision); err != nil {
		return policy.Refuse(policy.MalformedRequest, "the decision cannot be read: %v", err)
	}
	if r.DecisionID != "" && r.DecisionID != r.Decision.ID {
		return policy.Refuse(policy.MalformedRequest, "decision_id names another decision than decision_json holds; send one of them")
	}
	r.DecisionID = r.Decision.ID
	return nil
}
