package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/store"
)

func logShowCommand(t *target) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show ENTRY|ID",
		Short: "Tell one command's story: who asked, who approved, what ran and what came out",
		Long:  "Name the command by the number of any of its entries, or by the id of its request, hold or grant.",
		Example: `  genesisguard log show 42
  genesisguard log show 3f9c2a7b51de --json`,
		Args: cobra.ExactArgs(1),
		RunE: t.asAdmin(func(ctx context.Context, admin pb.AdminServiceClient, args []string) error {
			story, err := storyOf(ctx, admin, args[0])
			if err != nil {
				return err
			}
			if !asJSON {
				return printStory(story)
			}
			objects := make([]any, len(story))
			for i, e := range story {
				objects[i] = e.plain()
			}
			return printJSON(objects)
		}),
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

// findEntries returns the entry with that number, or else all that have that id. It never returns none.
func findEntries(ctx context.Context, admin pb.AdminServiceClient, name string) (found []logEntry, err error) {
	if index, bad := strconv.ParseInt(name, 10, 64); bad == nil && strconv.FormatInt(index, 10) == name {
		_, err = searchLog(ctx, admin, &pb.ListLogRequest{Filter: &pb.LogFilter{FirstIndex: index}, PageSize: 1}, func(e logEntry) (bool, error) {
			if e.index == index {
				found = append(found, e)
			}
			return false, nil
		})
	}
	if err == nil && len(found) == 0 && name != "" {
		found, err = entriesMatching(ctx, admin, &pb.LogFilter{Id: name})
	}
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("the log has no entry with the number or id %s; `genesisguard log list` shows what it has, and what was pruned is in an export", quote.Word(name))
	}
	return found, err
}

func entriesMatching(ctx context.Context, admin pb.AdminServiceClient, filter *pb.LogFilter) (found []logEntry, err error) {
	_, err = searchLog(ctx, admin, &pb.ListLogRequest{Filter: filter}, func(e logEntry) (bool, error) {
		found = append(found, e)
		return true, nil
	})
	return found, err
}

// storyOf follows the ids from the named entries: to their request and hold, and to the making of their grant.
func storyOf(ctx context.Context, admin pb.AdminServiceClient, name string) ([]logEntry, error) {
	type lead struct{ id, agent, kind string }
	unread, err := findEntries(ctx, admin, name)
	story, followed := map[int64]logEntry{}, map[lead]bool{}
	for ; len(unread) > 0 && err == nil; unread = unread[1:] {
		e := unread[0]
		story[e.index] = e
		leads := []lead{{e.HoldID, e.Agent, ""}, {e.GrantID, e.Agent, string(store.KindAdmin)}}
		if name == strconv.FormatInt(e.index, 10) {
			leads = append(leads, lead{e.RequestID, e.Agent, ""})
		}
		for _, l := range leads {
			if l.id != "" && l.id != name && !followed[l] && err == nil {
				var more []logEntry
				more, err = entriesMatching(ctx, admin, &pb.LogFilter{Id: l.id, AgentId: l.agent, Kind: l.kind})
				followed[l], unread = true, append(unread, more...)
			}
		}
	}
	return slices.SortedFunc(maps.Values(story), func(a, b logEntry) int { return cmp.Compare(a.index, b.index) }), err
}

func printStory(story []logEntry) error {
	printLogHeading()
	ended := map[string]bool{}
	for _, e := range story {
		if err := e.printLine(); err != nil {
			return err
		}
		if e.Kind == store.KindResult {
			ended[e.record.ID] = true
		}
	}
	for _, e := range story {
		if e.Kind == store.KindRefusal || e.Kind == store.KindResult || e.Kind == store.KindAdmission && !ended[e.record.ID] {
			fmt.Println()
			if err := printFields(e.fields()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e logEntry) fields() [][]string {
	r := e.record
	if r == nil {
		return [][]string{
			{"Request", quote.Text(e.RequestID)}, {"Asked by", quote.Word(e.Agent)}, {"Command", quote.Argv(e.Argv)}, {"Directory", quote.Text(e.Directory)},
			{"Refused", quote.Text(joinPresent(": ", e.Reason, e.Detail))},
		}
	}
	fields := [][]string{
		{"Request", quote.Text(r.RequestID)},
		{"Asked by", fmt.Sprintf("%s (%s, uid %d, pid %d, %s)", quote.Word(r.Agent), quote.Text(r.Peer.Transport), r.Peer.UID, r.Peer.PID, quote.Text(r.Mode))},
		{"Authority", joinPresent(" ", labelled("token", r.TokenID), labelled("issuer", r.TokenIssuer), labelled("decision", r.DecisionID), labelled("capability", r.Capability))},
		{"Rule", quote.Word(r.Rule) + " (" + quote.Text(r.Consequence) + ")"},
		{"Approved by", quote.Argv(r.Approvers)}, {"Grant", quote.Text(r.GrantID)},
		{"Command", quote.Argv(r.Argv)}, {"Directory", quote.Text(r.Directory)},
		{"Executable", joinPresent(" ", quote.Word(r.Executable), labelled("sha256", r.ExecutableDigest))},
		{"Sandbox", fmt.Sprintf("%s, uid %d, network %s", quote.Text(r.Sandbox.Kind), r.Sandbox.UID, joinPresent(" ", quote.Text(r.Sandbox.Network), quote.Argv(r.Sandbox.Hosts)))},
		{"Secrets", quote.Argv(r.Secrets)},
	}
	if e.Kind == store.KindAdmission {
		return append(fields, []string{"Outcome", "still running"})
	}
	outcome := quote.Text(joinPresent(": ", r.Outcome, e.Detail))
	if r.ExitCode != nil {
		outcome = fmt.Sprintf("exit %d after %v", *r.ExitCode, r.CompletedAt.Sub(r.AdmittedAt.Time).Round(time.Millisecond))
	}
	return append(fields, []string{"Outcome", outcome}, []string{"Stdout", describeOutput(r.Stdout)}, []string{"Stderr", describeOutput(r.Stderr)})
}

func describeOutput(o signed.Output) string {
	if o.Bytes == 0 {
		return ""
	}
	text := count(int(o.Bytes), "byte") + " " + labelled("sha256", o.SHA256)
	if o.Truncated {
		text += " (cut off)"
	}
	return text
}
