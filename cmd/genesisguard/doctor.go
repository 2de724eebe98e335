package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/genesisguard/genesisguard/exec/confine"
	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/policy/quote"
)

func doctorCommand() *cobra.Command {
	var l launcher
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor [flags] [-- PROGRAM [ARGUMENT...]]",
		Short: "Check that a confined agent has no way around the guard (Linux only)",
		Long: `Check the five conditions of mandatory mode, and the weak points of the policy. It builds the confinement that
confine would with the same flags and probes it from inside, but does not start the program. It exits with 1 if a
check fails.`,
		Example: `  genesisguard doctor
  genesisguard doctor --runtime sh --json -- python agent.py`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			e, err := l.examine(cmd.Context(), args)
			if err != nil {
				return l.inWords(err)
			}
			findings := e.findings()
			enforced := !slices.ContainsFunc(findings, func(f finding) bool { return f.Status == failed })
			if asJSON {
				err = printJSON(map[string]any{"agent": e.agent, "enforced": enforced, "checks": findings})
			} else {
				printFindings(findings)
			}
			if err == nil && !enforced {
				return exitWith(exitFailure)
			}
			return err
		},
	}
	l.flags(cmd)
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (l *launcher) examine(ctx context.Context, argv []string) (*examination, error) {
	guard, err := l.register(ctx, argv)
	if err != nil {
		return nil, err
	}
	defer guard.conn.Close()
	e := &examination{agent: l.agent, uid: uint32(os.Geteuid()), plan: l.plan, runtime: l.options.Runtime, kernel: sandbox.Probe()}
	if user := l.options.User; user != nil {
		e.uid = user.Uid
	}
	l.options.Report = func(violations []sandbox.Violation) error { return guard.report(ctx, violations) }
	e.reportErr = l.inWords(l.options.Report(nil))
	confinement, err := confine.Start(l.options)
	if e.launchErr = err; err == nil {
		e.probes = confinement.Probes
		confinement.Close()
	}
	agent, err := l.dialAgent()
	if err != nil {
		return nil, err
	}
	defer agent.Close()
	_, e.authorityErr = agent.Rules(ctx)
	return e, nil
}

func printFindings(findings []finding) {
	for _, f := range findings {
		name := f.Name
		if f.Condition > 0 {
			name = fmt.Sprintf("%d. %s", f.Condition, name)
		}
		fmt.Printf("[%s] %s\n       Observed: %s\n", strings.ToUpper(string(f.Status)), name, quote.Text(f.Observed))
		if f.Change != "" {
			fmt.Printf("       Change:   %s\n", quote.Text(f.Change))
		}
	}
}
