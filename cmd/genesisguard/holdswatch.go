package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/genesisguard/genesisguard/cmd/genesisguard/holdview"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

func holdsWatchCommand(t *target) *cobra.Command {
	var after uint64
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Watch holds as they come, and answer each with one key",
		Long: `On a terminal, show the pending holds live: a approves, d denies, g grants. Otherwise print a line for each
open hold and then for each change. With --json each line has a cursor, from which --after resumes.
The watch goes on across a restart of the guard.`,
		Example: "  genesisguard holds watch\n  genesisguard holds watch --json --after 4127",
		Args:    cobra.NoArgs,
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, _ []string) error {
			if !asJSON && after == 0 && term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) {
				return holdview.Run(ctx, admin, os.Stdin, os.Stdout)
			}
			return holdview.Follow(ctx, admin, after, func(change *pb.WatchHoldsResponse) error {
				if !asJSON {
					_, err := fmt.Println(strings.Join(holdRow(change.GetHold()), "  "))
					return err
				}
				object := plain(change.GetHold())
				object["cursor"] = change.GetCursor()
				return printJSON(object)
			}, func(connected bool) {
				if !connected {
					warn("the guard has gone away; the watch resumes when it is back")
				}
			})
		}),
	}
	cmd.Flags().Uint64Var(&after, "after", 0, "resume after this `cursor`")
	jsonFlag(cmd, &asJSON)
	return cmd
}
