package client

import (
	"context"
	"time"

	"google.golang.org/grpc"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

// Explain says what Run would do now. It runs, spends and holds nothing.
func (c *Client) Explain(ctx context.Context, command Command) (*pb.ExplainResponse, error) {
	message, err := command.message()
	if err != nil {
		return nil, err
	}
	message.StdinFollows = false
	var reply *pb.ExplainResponse
	err = c.persist(ctx, pb.MediateService_Explain_FullMethodName, &pb.Call{Command: message}, time.Time{}, func(envelope *pb.SignedCall, reached grpc.CallOption) (err error) {
		reply, err = c.mediate.Explain(ctx, &pb.ExplainRequest{Call: envelope}, reached)
		return err
	})
	return reply, err
}

// Rules lists the rules that the agent may use.
func (c *Client) Rules(ctx context.Context) ([]*pb.Rule, error) {
	var rules []*pb.Rule
	for call := (&pb.Call{}); ; {
		var reply *pb.ListRulesResponse
		err := c.persist(ctx, pb.MediateService_ListRules_FullMethodName, call, time.Time{}, func(envelope *pb.SignedCall, reached grpc.CallOption) (err error) {
			reply, err = c.mediate.ListRules(ctx, &pb.ListRulesRequest{Call: envelope}, reached)
			return err
		})
		if err != nil {
			return nil, err
		}
		if reply.GetRefusal() != nil {
			return nil, refusalFrom(reply.GetRefusal())
		}
		rules = append(rules, reply.GetRules()...)
		if call.PageToken = reply.GetNextPageToken(); call.PageToken == "" {
			return rules, nil
		}
	}
}
