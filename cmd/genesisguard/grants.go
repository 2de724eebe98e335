package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/quote"
)

func grantsCommand() *cobra.Command {
	var t target
	cmd := parent("grants", "Let an agent run a recoverable rule without a hold, for a while",
		grantsListCommand(&t), grantsAddCommand(&t), grantsRevokeCommand(&t))
	t.flags(cmd)
	return cmd
}

// termsFlags refuses a zero, which the guard would read as its default.
func termsFlags(cmd *cobra.Command, duration *time.Duration, uses *int64) {
	cmd.Flags().Var((*lifetime)(duration), "for", "how long the grant lasts (default 1h)")
	cmd.Flags().Int64Var(uses, "uses", 0, "how many commands the grant covers (default 20)")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("for") && *duration <= 0 || cmd.Flags().Changed("uses") && *uses <= 0 {
			return usagef("--for and --uses must be positive")
		}
		return nil
	}
}

func grantsListCommand(t *target) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the grants in force, with what is left of each",
		Example: "  genesisguard grants list",
		Args:    cobra.NoArgs,
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, _ []string) error {
			grants, err := allPages(func(token string) ([]*pb.Grant, string, error) {
				reply, err := admin.ListGrants(ctx, &pb.ListGrantsRequest{PageToken: token})
				return reply.GetGrants(), reply.GetNextPageToken(), err
			})
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(plainAll(grants))
			case len(grants) == 0:
				fmt.Println("No grant is in force.")
				return nil
			}
			return printGrants(grants...)
		}),
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

func printGrants(grants ...*pb.Grant) error {
	rows := [][]string{{"ID", "AGENT", "RULE", "USES LEFT", "EXPIRES IN", "BY", "PINNED"}}
	for _, g := range grants {
		var pins []string
		for _, name := range slices.Sorted(maps.Keys(g.GetPins())) {
			if values := g.GetPins()[name].GetValues(); len(values) > 0 || !g.GetOptionsPinned() {
				pins = append(pins, name+"="+quote.Argv(values))
			}
		}
		if g.GetOptionsPinned() {
			pins = append(pins, "options: "+cmp.Or(quote.Argv(g.GetOptions()), "none"))
		}
		if g.GetDirectory() != "" {
			pins = append(pins, "in "+quote.Word(g.GetDirectory()))
		}
		rows = append(rows, []string{
			g.GetId(), quote.Word(g.GetAgentId()), quote.Word(g.GetRule()), fmt.Sprint(g.GetUsesLeft()), timeLeft(g.GetExpiresAt()),
			quote.Word(g.GetGrantedBy()), cmp.Or(strings.Join(pins, "; "), "nothing"),
		})
	}
	return printTable(rows)
}

func grantsAddCommand(t *target) *cobra.Command {
	request := pb.AddGrantRequest{Pins: map[string]*pb.Values{}}
	var duration time.Duration
	var pins []string
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "add",
		Short:   "Make a grant",
		Example: "  genesisguard grants add --agent coder --rule deploy --pin service=web --for 2h --uses 5",
		Args:    cobra.NoArgs,
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, _ []string) error {
			for _, pin := range pins {
				name, value, found := strings.Cut(pin, "=")
				if !found {
					return usagef("--pin takes PLACEHOLDER=VALUE")
				}
				values := request.Pins[name].GetValues()
				if value != "" {
					values = append(values, value)
				}
				request.Pins[name] = &pb.Values{Values: values}
			}
			request.Duration = durationpb.New(duration)
			reply, err := admin.AddGrant(ctx, &request)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(plain(reply.GetGrant()))
			}
			return printGrants(reply.GetGrant())
		}),
	}
	cmd.Flags().StringVar(&request.AgentId, "agent", "", "the agent's `id`")
	cmd.Flags().StringVar(&request.Rule, "rule", "", "the rule's `name`")
	cmd.Flags().StringArrayVar(&pins, "pin", nil, "require `PLACEHOLDER=VALUE`, or with no value that it is left out (repeatable, also for several values)")
	termsFlags(cmd, &duration, &request.Uses)
	jsonFlag(cmd, &asJSON)
	require(cmd, "agent", "rule")
	return cmd
}

func grantsRevokeCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use:     "revoke ID",
		Short:   "End a grant",
		Example: "  genesisguard grants revoke 8d41e07c9a36",
		Args:    cobra.ExactArgs(1),
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, args []string) error {
			_, err := admin.RevokeGrant(ctx, &pb.RevokeGrantRequest{Id: args[0]})
			if err == nil {
				fmt.Printf("[OK] Revoked grant %s.\n", args[0])
			}
			return err
		}),
	}
}
