package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/genesisguard/genesisguard/client/mcp"
)

func mcpCommand() *cobra.Command {
	var t target
	var options mcp.Options
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the guard's commands to an MCP host, over stdio",
		Long: `Serve four tools over the Model Context Protocol, on standard input and output: run_command, explain_command,
list_rules and wait_for_hold. They act as the agent, and nothing in them can approve a hold.`,
		Example: `  claude mcp add genesisguard -- genesisguard mcp --socket "$PWD/demo/guard.sock" --identity "$PWD/demo/agents/coder"`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.MaxOutput < 1 {
				return usageError{errors.New("--max-output is a number of bytes, at least 1")}
			}
			agent, err := t.dialAgent()
			if err != nil {
				return err
			}
			defer agent.Close()
			options.Version = version()
			return mcp.Serve(cmd.Context(), agent, options)
		},
	}
	t.flags(cmd)
	_ = cmd.PersistentFlags().MarkHidden("admin-token-file") // accepted as everywhere, and never read
	cmd.Flags().IntVar(&options.MaxOutput, "max-output", mcp.DefaultMaxOutput, "the most `bytes` of stdout, and of stderr, in one result")
	cmd.Flags().StringArrayVar(&t.guardKeys, "guard-key", nil, "accept only evidence signed with this `key` (repeatable; default the guard's own)")
	return cmd
}
