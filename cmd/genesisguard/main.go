// Genesisguard stands between AI agents and the operating system. This one binary is the guard, the
// agent's client and the admin's.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by `make dist`.
var release string

func main() {
	if code, isShim := runAsShim(); isShim {
		os.Exit(code)
	}
	os.Exit(execute(os.Args[1:]))
}

func execute(args []string) int {
	var root *cobra.Command
	if len(args) > 0 && args[0] == "run" { // called for each of an agent's commands, so it sets up no other
		root = &cobra.Command{Use: "genesisguard", SilenceErrors: true, SilenceUsage: true}
		root.AddCommand(runCommand())
	} else {
		root = newRoot()
	}
	began := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		began = err == nil
		return err
	}
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if err != nil && !began {
		err = usageError{err}
	}
	return report(cmd, err)
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "genesisguard",
		Short: "Run AI agents' commands by the operator's rules, and sign what ran",
		Example: `  genesisguard init demo
  genesisguard start --config demo/guard.yaml &
  . demo/agent.env && cd demo/workspace
  genesisguard run -- ls -la`,
		Version: version(), SilenceErrors: true, SilenceUsage: true,
	}
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Setting up:", []*cobra.Command{initCommand(), keygenCommand(), issueCommand(), checkCommand(), startCommand(), healthCommand()}},
		{"For agents:", []*cobra.Command{runCommand(), explainCommand(), rulesCommand(), mcpCommand()}},
		{"For admins:", []*cobra.Command{
			holdsCommand(), grantsCommand(), revokeCommand(), freezeCommand(), unfreezeCommand(), reloadCommand(), statusCommand(),
			logCommand(), backupCommand(),
			confineCommand(), doctorCommand(),
		}},
		{"As in Genesis Mesh:", []*cobra.Command{requestCommand(), verifyCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	return root
}

// parent holds subcommands. By itself, cobra would answer a mistyped one with help and success.
func parent(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		fmt.Fprint(os.Stderr, cmd.UsageString())
		return exitWith(exitUsage)
	}}
	cmd.AddCommand(commands...)
	return cmd
}

func version() string {
	if info, known := debug.ReadBuildInfo(); release == "" && known {
		return info.Main.Version
	}
	return release
}
