package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/store"
)

func backupCommand() *cobra.Command {
	var t target
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the guard's state as of one moment, while it runs",
		Long: `Copy budgets, request ids, holds, grants, revocations, recent output and the log into a new file. To restore it,
stop the guard and copy the file to ` + store.FileName + ` in the state directory. The guard then starts frozen.`,
		Example: "  genesisguard backup guard-backup.db",
		Args:    cobra.ExactArgs(1),
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, args []string) error {
			size, err := saveBackup(ctx, admin, args[0])
			if err == nil {
				fmt.Printf("[OK] Saved the state, with a log of size %d, in %s.\n", size, args[0])
			}
			return err
		}),
	}
	t.flags(cmd)
	return cmd
}

// saveBackup gives the file its name only once it is whole. It replaces none, least of all a running guard's.
func saveBackup(ctx context.Context, admin pb.AdminServiceClient, path string) (logSize int64, err error) {
	if _, err := os.Lstat(path); err == nil {
		return 0, fmt.Errorf("%s exists already and was left as it is; choose another name, or remove it", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-*")
	if err != nil {
		return 0, fmt.Errorf("%w; name a file that can be written", err)
	}
	defer os.Remove(draft.Name())
	stream, err := admin.Backup(ctx, &pb.BackupRequest{})
	if err == nil {
		err = receiveAll(stream, func(part *pb.BackupResponse) error {
			_, err := draft.Write(part.GetData())
			return err
		})
	}
	if err := cmp.Or(err, draft.Close()); err != nil {
		return 0, err
	}
	if logSize, err = store.SealBackup(draft.Name(), time.Now()); err != nil {
		return 0, err
	}
	return logSize, os.Rename(draft.Name(), path)
}
