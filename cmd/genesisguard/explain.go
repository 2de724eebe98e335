package main

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/genesisguard/genesisguard/client"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/policy/rule"
	"github.com/genesisguard/genesisguard/server"
	"github.com/genesisguard/genesisguard/server/config"
	"github.com/genesisguard/genesisguard/server/guard"
)

func explainCommand() *cobra.Command {
	var t target
	var command client.Command
	var configFile string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "explain [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Say whether a command would run, be held or be refused, and why",
		Long: `Say what run would do now. Nothing runs, is spent or is held, and the exit code is 0 for any verdict.
With --config no guard is needed: the answer is then for an agent that has every capability and no approval.`,
		Example: `  genesisguard explain -- git push --force
  genesisguard explain --config demo/guard.yaml -C demo/workspace -- rm -r src`,
		Args: needsArgv, DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			command.Argv = args
			var answer *pb.ExplainResponse
			if configFile != "" {
				answer, err = explainOffline(configFile, command)
			} else {
				answer, err = t.explain(cmd.Context(), command)
			}
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(plain(answer))
			}
			return printFields([][]string{
				{"Verdict:", enumWord(answer.GetVerdict().String())}, {"Rule:", quote.Text(answer.GetRule())}, {"Consequence:", answer.GetConsequence()},
				{"Reason:", answer.GetReason()}, {"Detail:", quote.Text(answer.GetDetail())},
			})
		},
	}
	t.flags(cmd)
	commandFlags(cmd, &command)
	cmd.Flags().StringVar(&configFile, "config", "", "judge by this configuration `file`, with no running guard")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (t *target) explain(ctx context.Context, command client.Command) (*pb.ExplainResponse, error) {
	agent, err := t.dialAgent()
	if err != nil {
		return nil, err
	}
	defer agent.Close()
	return agent.Explain(ctx, command)
}

func explainOffline(file string, command client.Command) (*pb.ExplainResponse, error) {
	c, err := sourceFor(file, config.Flags{}).Load()
	if err != nil {
		return nil, err
	}
	judged := &policy.Command{Argv: command.Argv, EnvNames: command.EnvNames}
	if judged.Directory, err = filepath.Abs(command.Dir); err != nil {
		return nil, err
	}
	if command.Consequence != "" {
		if judged.Consequence, err = rule.ParseConsequence(command.Consequence); err != nil {
			return nil, usagef("--consequence: %w", err)
		}
	}
	explanation, err := guard.ExplainOffline(c.Config, judged)
	return server.ExplanationMessage(explanation), err
}
