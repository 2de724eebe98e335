package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

const followPause = 200 * time.Millisecond

type logLister struct {
	filter         pb.LogFilter
	limit          int
	follow, asJSON bool
	printed        int
}

func logListCommand(t *target) *cobra.Command {
	var l logLister
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the latest entries, or those that match",
		Long: `List the latest entries that match, oldest first. With --from, list the first ones from that entry on.
With --json each entry is one line.`,
		Example: `  genesisguard log list --agent coder --since 1h
  genesisguard log list --outcome timed_out --limit 0
  genesisguard log list --kind violation --follow --json`,
		Args: cobra.NoArgs,
	}
	cmd.RunE = t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, _ []string) error {
		if l.limit < 0 || l.filter.FirstIndex < 0 {
			return usagef("--limit and --from are not negative")
		}
		return l.run(ctx, admin, cmd.Flags().Changed("from"))
	})
	flags := cmd.Flags()
	flags.StringVar(&l.filter.Kind, "kind", "", "admission, result, refusal, hold, violation, admin or policy")
	flags.StringVar(&l.filter.AgentId, "agent", "", "only this agent's")
	flags.StringVar(&l.filter.Rule, "rule", "", "only this rule's")
	flags.StringVar(&l.filter.Outcome, "outcome", "", "a result's outcome, such as exited or timed_out, or a refusal's reason")
	flags.Var(moment{&l.filter.Since}, "since", "nothing before "+momentHelp)
	flags.Var(moment{&l.filter.Until}, "until", "nothing after this `time`")
	flags.Int64Var(&l.filter.FirstIndex, "from", 0, "begin at this `entry`")
	flags.IntVar(&l.limit, "limit", 50, "at most this many; 0 for all")
	flags.BoolVarP(&l.follow, "follow", "f", false, "then print each new entry, also across a restart of the guard")
	jsonFlag(cmd, &l.asJSON)
	return cmd
}

func (l *logLister) run(ctx context.Context, admin pb.AdminServiceClient, fromGiven bool) (err error) {
	switch forwards := fromGiven || l.limit == 0; {
	case forwards && l.follow:
	case forwards:
		err = l.printFirst(ctx, admin)
	default:
		l.filter.FirstIndex, err = l.printLatest(ctx, admin)
	}
	if err == nil && l.follow {
		return l.printNew(ctx, admin)
	}
	if err == nil && l.printed == 0 && !l.asJSON {
		fmt.Println("No entry matches.")
	}
	return err
}

func (l *logLister) printFirst(ctx context.Context, admin pb.AdminServiceClient) error {
	_, err := searchLog(ctx, admin, &pb.ListLogRequest{Filter: &l.filter, PageSize: 1000}, func(e logEntry) (bool, error) {
		if l.printed == l.limit && l.limit > 0 {
			fmt.Fprintf(os.Stderr, "More entries match; go on with --from %d.\n", e.index)
			return false, nil
		}
		return true, l.print(e)
	})
	return err
}

// printLatest returns the size of the log that it has looked through.
func (l *logLister) printLatest(ctx context.Context, admin pb.AdminServiceClient) (int64, error) {
	var latest []logEntry
	size, err := searchLog(ctx, admin, &pb.ListLogRequest{Filter: &l.filter, NewestFirst: true}, func(e logEntry) (bool, error) {
		if len(latest) == l.limit {
			fmt.Fprintf(os.Stderr, "These are the latest %d; --limit 0 lists all.\n", l.limit)
			return false, nil
		}
		latest = append(latest, e)
		return true, nil
	})
	for _, e := range slices.Backward(latest) {
		if err == nil {
			err = l.print(e)
		}
	}
	return size, err
}

func (l *logLister) printNew(ctx context.Context, admin pb.AdminServiceClient) error {
	for resumed := false; ; resumed = true {
		stream, err := admin.WatchLog(ctx, &pb.WatchLogRequest{Filter: &l.filter}, grpc.WaitForReady(resumed))
		if err != nil && !resumed {
			return err
		}
		if err == nil {
			err = receiveAll(stream, func(message *pb.WatchLogResponse) error {
				e, err := readLogEntry(message.GetEntry().GetIndex(), []byte(message.GetEntry().GetEntryJson()))
				if l.filter.FirstIndex = e.index + 1; err != nil {
					return err
				}
				return l.print(e)
			})
		}
		if status.Code(err) != codes.Unavailable {
			return err
		}
		warn("the guard has gone away; the list goes on when it is back")
		time.Sleep(followPause)
	}
}

func (l *logLister) print(e logEntry) error {
	if l.printed++; l.asJSON {
		return printJSON(e.plain())
	}
	if l.printed == 1 {
		printLogHeading()
	}
	return e.printLine()
}
