package main

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/genesisguard/genesisguard/client"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/signed"
)

func logCommand() *cobra.Command {
	var t target
	cmd := parent("log", "Read, export, verify and prune the signed log",
		logListCommand(&t), logShowCommand(&t), logExportCommand(&t), logCheckpointCommand(&t), logProveCommand(&t),
		logVerifyCommand(), logPruneCommand(&t))
	t.flags(cmd)
	return cmd
}

// withVerifier calls the Verify service, which needs no bearer.
func (t *target) withVerifier(action func(pb.VerifyServiceClient) error) error {
	conn, err := client.Connect(t.socketPath())
	if err != nil {
		return err
	}
	defer conn.Close()
	return t.inWords(action(pb.NewVerifyServiceClient(conn)))
}

// keysOfGuard returns those that --guard-key names, or else asks the guard for all of its own.
func (t *target) keysOfGuard(ctx context.Context) (keys []ed25519.PublicKey, err error) {
	if len(t.guardKeys) > 0 {
		return readGuardKeys(t.guardKeys)
	}
	err = t.withVerifier(func(verifier pb.VerifyServiceClient) error {
		reply, err := verifier.GetPublicKey(ctx, &pb.GetPublicKeyRequest{})
		for _, text := range append([]string{reply.GetPublicKey()}, reply.GetEarlierKeys()...) {
			key, bad := signed.ParsePublicKey([]byte(text))
			keys, err = append(keys, key), cmp.Or(err, bad)
		}
		return err
	})
	return keys, err
}

// searchLog passes on the entries that match until visit has had enough, and returns the log's size at the first page.
func searchLog(ctx context.Context, admin pb.AdminServiceClient, request *pb.ListLogRequest, visit func(logEntry) (more bool, err error)) (size int64, err error) {
	for {
		page, err := admin.ListLog(ctx, request)
		if err != nil {
			return 0, err
		}
		size = cmp.Or(size, page.GetLogSize())
		for _, message := range page.GetEntries() {
			entry, err := readLogEntry(message.GetIndex(), []byte(message.GetEntryJson()))
			if err != nil {
				return 0, err
			}
			if more, err := visit(entry); !more || err != nil {
				return size, err
			}
		}
		if request.PageToken = page.GetNextPageToken(); request.PageToken == "" {
			return size, nil
		}
	}
}

const momentHelp = "a `time` such as 2026-03-01T09:00:00Z or 2026-03-01 (UTC), or a duration ago such as 90m"

// moment is a flag that names a point in time.
type moment struct{ into **timestamppb.Timestamp }

func (moment) String() string { return "" }
func (moment) Type() string   { return "time" }

func (m moment) Set(text string) error {
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		*m.into = timestamppb.New(time.Now().Add(-ago))
		return nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			*m.into = timestamppb.New(at)
			return nil
		}
	}
	return fmt.Errorf("give %s", momentHelp)
}
