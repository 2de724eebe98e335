package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/genesisguard/genesisguard/client"
	"github.com/genesisguard/genesisguard/exec/confine"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

// launcher turns flags and the guard's policy into a confinement, for `confine` and `doctor`.
type launcher struct {
	target
	agent   string
	options confine.Options
	plan    *pb.PlanConfinementResponse
}

func (l *launcher) flags(cmd *cobra.Command) {
	l.target.flags(cmd)
	flags, o := cmd.Flags(), &l.options
	flags.SetInterspersed(false)
	flags.StringVar(&l.agent, "agent", "", "the agent's `id` (default the bearer of the identity's token)")
	flags.StringSliceVar(&o.Runtime, "runtime", nil, "a `program` that the agent may start itself, such as its shell (repeatable)")
	flags.StringSliceVar(&o.Hosts, "allow-host", nil, "a `host`[:port] that it may reach, such as the model's API (repeatable)")
	flags.StringArrayVar(&o.Read, "read", nil, "a `path` that it may read (repeatable)")
	flags.StringArrayVar(&o.Write, "write", nil, "a `path` that it may write (repeatable)")
	flags.StringArrayVar(&o.Env, "env", nil, "a variable to give it: `NAME` for this shell's value, or NAME=VALUE (repeatable)")
	flags.DurationVar(&o.Shims.Wait, "wait", 0, "how long a held command waits for an admin")
}

// register completes the options. From then on, the guard takes this process's new connections for the agent's.
func (l *launcher) register(ctx context.Context, argv []string) (*reporter, error) {
	if runtime.GOOS != "linux" {
		return nil, confine.ErrNotLinux
	}
	l.options.Argv = argv
	if err := l.settleFlags(); err != nil {
		return nil, err
	}
	conn, err := l.dialAdmin()
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	admin := pb.NewAdminServiceClient(conn)
	if l.plan, err = admin.PlanConfinement(ctx, &pb.PlanConfinementRequest{AgentId: l.agent}); err != nil {
		return nil, err
	}
	if err := cmp.Or(l.hideBearer(), l.addWorkspace()); err != nil {
		return nil, err
	}
	l.options.Shims.Programs = l.plan.GetPrograms()
	ids := l.chooseIDs()
	request := &pb.RegisterConfinementRequest{AgentId: l.agent, Uid: ids.Uid, Gid: ids.Gid, Groups: ids.Groups}
	for _, arg := range argv {
		request.Argv = append(request.Argv, strings.ToValidUTF8(arg, "\uFFFD"))
	}
	registered, err := admin.RegisterConfinement(ctx, request)
	if err != nil {
		return nil, err
	}
	return newReporter(l.options.Shims.Socket, registered.GetReporterToken())
}

func (l *launcher) settleFlags() (err error) {
	o := &l.options
	if o.Shims.Identity, err = l.identityDir(); err != nil {
		return err
	}
	credentials, err := client.IdentityDir(o.Shims.Identity)()
	if err != nil {
		return err
	}
	if l.agent = cmp.Or(l.agent, credentials.Agent); l.agent != credentials.Agent {
		return fmt.Errorf("%s is the identity of agent %q, not of %q; name the right one with --identity", o.Shims.Identity, credentials.Agent, l.agent)
	}
	o.Shims.Identity, o.Shims.Socket = absolute(o.Shims.Identity), absolute(l.socketPath())
	for flag, paths := range map[string][]string{"--read": o.Read, "--write": o.Write} {
		for i, path := range paths {
			if _, err := os.Stat(path); err != nil {
				return fmt.Errorf("%s: %w; create it first", flag, err)
			}
			paths[i] = absolute(path)
		}
	}
	return nil
}

// absolute leaves a path empty if the working directory is gone, which the sandbox then refuses.
func absolute(path string) string {
	path, _ = filepath.Abs(path)
	return path
}

func (l *launcher) hideBearer() error {
	file := absolute(l.bearerFile())
	if workspace := confine.Holder(l.plan.GetWorkspaces(), file); workspace != "" {
		return fmt.Errorf("the admin's bearer %s lies in the workspace %s, where the agent's commands could read it; move it out", file, workspace)
	}
	l.options.Hide = l.plan.GetProtectedPaths()
	if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() { // and not a pipe from a password manager
		if info.Sys().(*syscall.Stat_t).Nlink > 1 {
			return fmt.Errorf("the admin's bearer %s has another hard link, through which the agent could read it; replace it with a copy", file)
		}
		l.options.Hide = append(l.options.Hide, file)
	}
	return nil
}

// addWorkspace gives the agent the workspace that it starts in, or else the only one.
func (l *launcher) addWorkspace() error {
	all := l.plan.GetWorkspaces() // sorted, so an outer one comes first
	workspace := confine.Holder(all, absolute("."))
	if workspace == "" && len(all) > 0 {
		if slices.ContainsFunc(all, func(other string) bool { return confine.Holder(all[:1], other) == "" }) {
			return fmt.Errorf("the rules have several workspaces; start the agent in one of: %s", listSome(all))
		}
		workspace = all[0]
	}
	if workspace != "" {
		l.options.Write = append(l.options.Write, workspace)
	}
	return nil
}

// chooseIDs returns the agent's. If they are not the launcher's and it is not root, the guard refuses them.
func (l *launcher) chooseIDs() *syscall.Credential {
	if l.plan.AgentUid == nil || l.plan.GetAgentUid() == uint32(os.Geteuid()) {
		return &syscall.Credential{Uid: uint32(os.Geteuid()), Gid: uint32(os.Getegid())}
	}
	ids := &syscall.Credential{Uid: l.plan.GetAgentUid(), Gid: l.plan.GetAgentUid()}
	if account, err := user.LookupId(fmt.Sprint(ids.Uid)); err == nil {
		groups, _ := account.GroupIds() // without them, the agent only has less
		for i, group := range append([]string{account.Gid}, groups...) {
			if gid, err := strconv.ParseUint(group, 10, 32); err == nil && i == 0 {
				ids.Gid = uint32(gid)
			} else if err == nil {
				ids.Groups = append(ids.Groups, uint32(gid))
			}
		}
	}
	l.options.User = ids
	return ids
}
