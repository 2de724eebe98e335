package main

import (
	"context"
	"fmt"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/genesisguard/genesisguard/exec/confine"
	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/policy/quote"
)

// maxShownViolations keeps an agent from filling the terminal with them.
const maxShownViolations = 20

func confineCommand() *cobra.Command {
	var l launcher
	cmd := &cobra.Command{
		Use:   "confine [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Start an agent that can act only through the guard (Linux only)",
		Long: `Start an unmodified agent that can run commands only through the guard. Each program that a rule names has a shim
on its PATH. It can write its workspace, and reach the guard and the hosts of --allow-host. This needs an admin's
bearer, which the agent does not get. It exits as the agent did, or with 125 if the agent cannot be started.`,
		Example: `  genesisguard confine -- bash
  genesisguard confine --runtime sh --allow-host api.example.com --env MODEL_API_KEY --wait 10m -- python agent.py`,
		Args: needsArgv, DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			status, err := l.confine(cmd.Context(), args)
			switch {
			case err != nil:
				complain(l.inWords(err))
				return exitWith(exitUnreachable)
			case status.Signaled():
				return exitWith(endBy(status.Signal()))
			}
			return exitWith(status.ExitStatus())
		},
	}
	l.flags(cmd)
	return cmd
}

func (l *launcher) confine(ctx context.Context, argv []string) (syscall.WaitStatus, error) {
	guard, err := l.register(ctx, argv)
	if err != nil {
		return 0, err
	}
	defer guard.conn.Close()
	shown := map[string]bool{}
	l.options.Report = func(violations []sandbox.Violation) error {
		for _, v := range violations {
			if line := fmt.Sprintf("blocked %s %s; %s", v.Kind, v.Target, v.Hint); !shown[line] && len(shown) < maxShownViolations {
				shown[line] = true
				fmt.Fprintln(os.Stderr, "genesisguard:", quote.Text(line))
			}
		}
		return guard.report(ctx, violations)
	}
	confinement, err := confine.Start(l.options)
	if err != nil {
		return 0, err
	}
	defer confinement.Close()
	return confinement.Run()
}
