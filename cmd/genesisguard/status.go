package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/genesisguard/genesisguard/client"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/quote"
)

func healthCommand() *cobra.Command {
	var t target
	var wait time.Duration
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "health",
		Short:   "Exit 0 if the guard is serving",
		Example: "  genesisguard health --wait 10s",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := t.checkHealth(cmd.Context(), wait)
			if asJSON {
				if err := printJSON(map[string]bool{"serving": err == nil}); err != nil {
					return err
				}
			} else if err == nil {
				fmt.Println("[OK] The guard is serving.")
			}
			return err
		},
	}
	t.flags(cmd)
	cmd.Flags().DurationVar(&wait, "wait", 0, "how long to wait for a guard that is still starting")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (t *target) checkHealth(ctx context.Context, wait time.Duration) error {
	conn, err := client.Connect(t.socketPath())
	if err != nil {
		return err
	}
	defer conn.Close()
	limit := cmp.Or(wait, 5*time.Second)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	reply, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{}, grpc.WaitForReady(wait > 0))
	switch {
	case err != nil && ctx.Err() != nil:
		return fmt.Errorf("the guard did not answer on %s within %v; start it, or check its log", t.socketPath(), limit)
	case err == nil && reply.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING:
		return fmt.Errorf("the guard on %s is stopping", t.socketPath())
	}
	return t.inWords(err)
}

func statusCommand() *cobra.Command {
	var t target
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Describe the running guard",
		Example: "  genesisguard status",
		Args:    cobra.NoArgs,
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, _ []string) error {
			s, err := admin.GetStatus(ctx, &pb.GetStatusRequest{})
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(plain(s))
			}
			return printStatus(s)
		}),
	}
	t.flags(cmd)
	jsonFlag(cmd, &asJSON)
	return cmd
}

func printStatus(s *pb.GetStatusResponse) error {
	state, sandbox := "serving", fmt.Sprintf("Landlock ABI %d, and seccomp", s.GetLandlockAbi())
	if s.GetFrozen() {
		state = "frozen, until `genesisguard unfreeze`"
	}
	if s.GetLandlockAbi() == 0 {
		sandbox = "off"
	}
	rows := [][]string{
		{"Guard:", fmt.Sprintf("%s (%s)", quote.Word(s.GetGuardId()), s.GetVersion())}, {"State:", state},
		{"Started:", s.GetStartedAt().AsTime().Format(time.RFC3339)},
		{"Policy:", fmt.Sprintf("%s, digest %s", count(int(s.GetRules()), "rule"), s.GetPolicyDigest())},
		{"Commands:", fmt.Sprintf("%d running, %d queued", s.GetRunning(), s.GetQueued())},
		{"Holds:", fmt.Sprintf("%d pending", s.GetPendingHolds())}, {"Grants:", fmt.Sprintf("%d in force", s.GetGrants())},
		{"Log:", fmt.Sprintf("%d entries, and %s of unauthenticated callers", s.GetLogSize(), count(int(s.GetUnauthenticatedRefusals()), "refusal"))},
		{"Confined:", quote.Argv(s.GetConfinedAgents())}, {"Sandbox:", sandbox},
	}
	for _, lack := range s.GetSandboxLacks() {
		rows = append(rows, []string{"Lacks:", lack})
	}
	defer warn(s.GetWarnings()...)
	return printFields(rows)
}
