package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/store/audit"
)

func logExportCommand(t *target) *cobra.Command {
	var request pb.ExportLogRequest
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write the log to stdout, as JSON Lines that verify offline",
		Example: `  genesisguard log export > log.jsonl
  genesisguard log export --from 120000 | gzip > later.jsonl.gz`,
		Args: cobra.NoArgs,
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, _ []string) error {
			stream, err := admin.ExportLog(ctx, &request)
			if err != nil {
				return err
			}
			return receiveAll(stream, func(part *pb.ExportLogResponse) error {
				_, err := os.Stdout.Write(part.GetData())
				return err
			})
		}),
	}
	cmd.Flags().Int64Var(&request.FirstIndex, "from", 0, "begin at this `entry`, such as the size of the previous export")
	return cmd
}

func receiveAll[Message any](stream grpc.ServerStreamingClient[Message], take func(*Message) error) error {
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = take(message)
		}
		if err != nil {
			return err
		}
	}
}

func logPruneCommand(t *target) *cobra.Command {
	var request pb.PruneLogRequest
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "prune EXPORT",
		Short: "Drop the entries that an export holds, and keep their hashes",
		Long: `Verify the export, and then have the guard drop the entries that are in it. The guard keeps their hashes, so
later exports still verify against any earlier checkpoint. It stops at a command that is still running.`,
		Example: `  genesisguard log export > log.jsonl
  genesisguard log prune log.jsonl --before 720h`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("only what has been exported is pruned; name the one file that `genesisguard log export` wrote")
			}
			return nil
		},
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, args []string) error {
			keys, err := t.keysOfGuard(ctx)
			if err != nil {
				return err
			}
			finding, err := verifyLogFile(args[0], keys, "")
			if _, bad := errors.AsType[*audit.Fault](err); bad {
				return fmt.Errorf("nothing was pruned, because %s does not verify: %w", args[0], err)
			}
			if err != nil {
				return err
			}
			request.Checkpoint = finding.Checkpoint
			reply, err := admin.PruneLog(ctx, &request)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(plain(reply))
			}
			fmt.Printf("[OK] Entries dropped: %d. The oldest that is left is entry %d.\n", reply.GetDropped(), reply.GetFirstKept())
			if reply.GetStoppedAtRunning() {
				fmt.Println("     Its command is still running; prune again once that has ended.")
			}
			return nil
		}),
	}
	cmd.Flags().Var(moment{&request.Before}, "before", "keep what is not older than "+momentHelp)
	jsonFlag(cmd, &asJSON)
	return cmd
}
