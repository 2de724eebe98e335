package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/genesisguard/genesisguard/cmd/genesisguard/holdview"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/quote"
)

func holdsCommand() *cobra.Command {
	var t target
	cmd := parent("holds", "See and answer the commands that wait for a person",
		holdsListCommand(&t), holdsShowCommand(&t), holdsApproveCommand(&t), holdsDenyCommand(&t), holdsWatchCommand(&t))
	t.flags(cmd)
	return cmd
}

func holdsListCommand(t *target) *cobra.Command {
	var all, asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the pending and approved holds",
		Example: "  genesisguard holds list",
		Args:    cobra.NoArgs,
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, _ []string) error {
			holds, err := allPages(func(token string) ([]*pb.Hold, string, error) {
				reply, err := admin.ListHolds(ctx, &pb.ListHoldsRequest{All: all, PageToken: token, PageSize: 10}) // a hold can be megabytes long
				return reply.GetHolds(), reply.GetNextPageToken(), err
			})
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(plainAll(holds))
			case len(holds) == 0:
				fmt.Println("No command is held.")
				return nil
			}
			rows := [][]string{{"ID", "STATE", "AGENT", "CONSEQUENCE", "APPROVALS", "EXPIRES IN", "COMMAND"}}
			for _, h := range holds {
				rows = append(rows, holdRow(h))
			}
			return printTable(rows)
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "also list those of the past day that are closed")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func holdRow(h *pb.Hold) []string {
	return []string{
		h.GetId(), enumWord(h.GetState().String()), quote.Word(h.GetAgentId()), h.GetConsequence(),
		fmt.Sprintf("%d/%d", len(h.GetApprovers()), h.GetApprovalsNeeded()), timeLeft(h.GetExpiresAt()), quote.Argv(h.GetArgv()),
	}
}

func holdsShowCommand(t *target) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "show ID",
		Short:   "Show all that an approval would cover, the command's input included",
		Example: "  genesisguard holds show 3f9c2a7b51de",
		Args:    cobra.ExactArgs(1),
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, args []string) error {
			reply, err := admin.GetHold(ctx, &pb.GetHoldRequest{Id: args[0]})
			if err != nil {
				return err
			}
			if asJSON {
				object := plain(reply.GetHold())
				object["stdin_base64"] = append([]byte{}, reply.GetStdin()...)
				return printJSON(object)
			}
			_, err = fmt.Println(strings.Join(holdview.Describe(reply.GetHold(), reply.GetStdin()), "\n"))
			return err
		}),
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

func holdsApproveCommand(t *target) *cobra.Command {
	var request pb.ApproveHoldRequest
	var duration time.Duration
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "approve ID",
		Short: "Approve a hold for one run, or make a grant from it",
		Long: `Approve a hold: the agent's next request with the same content runs, once. With --for, --uses or
--any-args, make a grant instead, for the same command line in the same directory.`,
		Example: "  genesisguard holds approve 3f9c2a7b51de\n  genesisguard holds approve 3f9c2a7b51de --for 1h --uses 20",
		Args:    cobra.ExactArgs(1),
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, args []string) error {
			if request.Id = args[0]; duration != 0 {
				request.Duration = durationpb.New(duration)
			}
			reply, err := admin.ApproveHold(ctx, &request)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(plain(reply))
			}
			fmt.Println("[OK]", holdview.Approved(reply))
			return nil
		}),
	}
	termsFlags(cmd, &duration, &request.Uses)
	cmd.Flags().BoolVar(&request.AnyArgs, "any-args", false, "let the grant cover whatever the rule admits")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func holdsDenyCommand(t *target) *cobra.Command {
	var request pb.DenyHoldRequest
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "deny ID",
		Short:   "Deny a hold, or take back an approval that is still unused",
		Example: `  genesisguard holds deny 3f9c2a7b51de --reason "keep that branch"`,
		Args:    cobra.ExactArgs(1),
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, args []string) error {
			request.Id = args[0]
			reply, err := admin.DenyHold(ctx, &request)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(plain(reply))
			}
			fmt.Printf("[OK] Denied %s.\n", reply.GetHold().GetId())
			return nil
		}),
	}
	cmd.Flags().StringVar(&request.Reason, "reason", "", "`words` for the agent and the log")
	jsonFlag(cmd, &asJSON)
	return cmd
}
