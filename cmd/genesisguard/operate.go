package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/quote"
)

func revokeCommand() *cobra.Command {
	var t target
	var request pb.RevokeRequest
	cmd := &cobra.Command{
		Use:       "revoke token|decision|agreement|agent ID",
		Short:     "Withdraw an authority for good, and end the commands that run under it",
		Example:   `  genesisguard revoke agent coder --reason "its key has leaked"`,
		Args:      cobra.ExactArgs(2),
		ValidArgs: []string{"token", "decision", "agreement", "agent"},
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, args []string) error {
			switch kind, id := args[0], args[1]; kind {
			case "token":
				request.Target = &pb.RevokeRequest_TokenId{TokenId: id}
			case "decision":
				request.Target = &pb.RevokeRequest_DecisionId{DecisionId: id}
			case "agreement":
				request.Target = &pb.RevokeRequest_AgreementId{AgreementId: id}
			case "agent":
				request.Target = &pb.RevokeRequest_AgentId{AgentId: id}
			default:
				return usagef("%s cannot be revoked; name a token, decision, agreement or agent", quote.Word(kind))
			}
			reply, err := admin.Revoke(ctx, &request)
			if err == nil {
				fmt.Printf("[OK] Revoked %s %s, and ended %s.\n", args[0], quote.Word(args[1]), count(int(reply.GetCommandsEnded()), "command"))
			}
			return err
		}),
	}
	t.flags(cmd)
	cmd.Flags().StringVar(&request.Reason, "reason", "", "`words` for the log and the agent")
	return cmd
}

func freezeCommand() *cobra.Command {
	var t target
	var request pb.FreezeRequest
	cmd := &cobra.Command{
		Use:     "freeze",
		Short:   "End every command and admit none until unfreeze, also after a restart",
		Example: `  genesisguard freeze --reason "incident in progress"`,
		Args:    cobra.NoArgs,
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, _ []string) error {
			reply, err := admin.Freeze(ctx, &request)
			if err == nil {
				fmt.Printf("[OK] Froze the guard, and ended %s.\n", count(int(reply.GetCommandsEnded()), "command"))
			}
			return err
		}),
	}
	t.flags(cmd)
	cmd.Flags().StringVar(&request.Reason, "reason", "", "`words` for the log and the agents")
	return cmd
}

func unfreezeCommand() *cobra.Command {
	var t target
	cmd := &cobra.Command{
		Use:     "unfreeze",
		Short:   "Admit commands again",
		Example: "  genesisguard unfreeze",
		Args:    cobra.NoArgs,
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, _ []string) error {
			_, err := admin.Unfreeze(ctx, &pb.UnfreezeRequest{})
			if err == nil {
				fmt.Println("[OK] The guard admits commands.")
			}
			return err
		}),
	}
	t.flags(cmd)
	return cmd
}

func reloadCommand() *cobra.Command {
	var t target
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "reload",
		Short:   "Have the guard read its configuration again; after a mistake the old one stays",
		Example: "  genesisguard reload",
		Args:    cobra.NoArgs,
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, _ []string) error {
			reply, err := admin.Reload(ctx, &pb.ReloadRequest{})
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(plain(reply))
			}
			warn(reply.GetWarnings()...)
			fmt.Printf("[OK] Reloaded: %s, digest %s.\n", count(int(reply.GetRules()), "rule"), reply.GetPolicyDigest())
			return nil
		}),
	}
	t.flags(cmd)
	jsonFlag(cmd, &asJSON)
	return cmd
}
