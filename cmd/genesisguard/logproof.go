package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/mod/sumdb/tlog"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/store"
	"github.com/genesisguard/genesisguard/store/audit"
)

func logCheckpointCommand(t *target) *cobra.Command {
	var sinceFile string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "checkpoint",
		Short: "Print the log's size and root hash, signed",
		Long: `Print a checkpoint, to keep where the guard's machine cannot change it. With --since, print it only if the
guard proves that its log still begins with that of the earlier one. It needs no admin's bearer.`,
		Example: `  genesisguard log checkpoint > monday.txt
  genesisguard log checkpoint --since monday.txt --guard-key keys/guard.pub > tuesday.txt`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			since, err := readCheckpoint(cmd, sinceFile)
			if err != nil {
				return err
			}
			return t.withVerifier(func(verifier pb.VerifyServiceClient) error {
				text, c, err := t.checkedCheckpoint(cmd.Context(), verifier, since)
				if err == nil && asJSON {
					return printJSON(map[string]any{"checkpoint": text, "guard": c.Guard, "log_size": c.N, "root_hash": c.Hash})
				}
				if err == nil {
					_, err = fmt.Print(text)
				}
				return err
			})
		},
	}
	cmd.Flags().StringVar(&sinceFile, "since", "", "`file` with an earlier checkpoint or export")
	cmd.Flags().StringArrayVar(&t.guardKeys, "guard-key", nil, "the guard's public `key`, in base64 or as a path (default: ask the guard)")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (t *target) checkedCheckpoint(ctx context.Context, verifier pb.VerifyServiceClient, since string) (string, *audit.Checkpoint, error) {
	reply, err := verifier.GetCheckpoint(ctx, &pb.GetCheckpointRequest{})
	if err != nil {
		return "", nil, err
	}
	keys, err := t.keysOfGuard(ctx)
	if err != nil {
		return "", nil, err
	}
	now, err := audit.OpenCheckpoint(reply.GetCheckpoint(), keys)
	if err != nil || since == "" {
		return reply.GetCheckpoint(), now, err
	}
	earlier, err := audit.OpenCheckpoint(since, slices.Concat(keys, now.EarlierKeys))
	if err != nil {
		return "", nil, fmt.Errorf("--since: %w", err)
	}
	if earlier.N > now.N {
		return "", nil, fmt.Errorf("the log has been cut back: it had %d entries, and has %d", earlier.N, now.N)
	}
	proof, err := verifier.ProveConsistency(ctx, &pb.ProveConsistencyRequest{EarlierSize: earlier.N, LogSize: now.N})
	if err == nil && tlog.CheckTree(hashesIn(proof.GetHashes()), now.N, now.Hash, earlier.N, earlier.Hash) != nil {
		err = fmt.Errorf("the log's first %d entries are not those of the earlier checkpoint; it has been rewritten, restored from a backup or begun anew", earlier.N)
	}
	return reply.GetCheckpoint(), now, err
}

func hashesIn(raw [][]byte) []tlog.Hash {
	hashes := make([]tlog.Hash, len(raw))
	for i := range raw {
		copy(hashes[i][:], raw[i])
	}
	return hashes
}

func logProveCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use:   "prove ENTRY|ID",
		Short: "Prove that one entry is in the log, without showing the others",
		Long:  "Name the entry by its number, or a command's result by the id of its request. `log verify` checks the proof offline.",
		Example: `  genesisguard log prove 42 > proof.json
  genesisguard log verify proof.json --guard-key keys/guard.pub`,
		Args: cobra.ExactArgs(1),
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, args []string) error {
			found, err := findEntries(ctx, admin, args[0])
			if err != nil {
				return err
			}
			if len(found) > 1 {
				found = slices.DeleteFunc(found, func(e logEntry) bool { return e.Kind != store.KindResult })
			}
			if len(found) != 1 {
				return fmt.Errorf("%s names %s; give the number of one entry, which `genesisguard log show` lists", quote.Word(args[0]), count(len(found), "result"))
			}
			return t.withVerifier(func(verifier pb.VerifyServiceClient) error { return printProof(ctx, verifier, found[0]) })
		}),
	}
}

func printProof(ctx context.Context, verifier pb.VerifyServiceClient, e logEntry) error {
	head, err := verifier.GetCheckpoint(ctx, &pb.GetCheckpointRequest{})
	if err != nil {
		return err
	}
	path, err := verifier.ProveInclusion(ctx, &pb.ProveInclusionRequest{Index: e.index, LogSize: head.GetLogSize()})
	if err == nil {
		_, err = os.Stdout.Write(audit.Proof(head.GetCheckpoint(), hashesIn(path.GetHashes()), e.index, e.text))
	}
	return err
}
