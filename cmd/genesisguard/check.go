package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/genesisguard/genesisguard/server/config"
	"github.com/genesisguard/genesisguard/server/guard"
)

func checkCommand() *cobra.Command {
	var flags guardFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "check",
		Short:   "Check a configuration, its keys and its rules' examples, as start would",
		Example: "  genesisguard check --config demo/guard.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			source, err := flags.source(cmd)
			if err != nil {
				return err
			}
			rules, warnings, err := check(source)
			if asJSON {
				return printCheck(rules, warnings, err)
			}
			if err == nil {
				warn(warnings...)
				fmt.Printf("[OK] The configuration is valid, with %s.\n", count(rules, "rule"))
			}
			return err
		},
	}
	flags.add(cmd)
	jsonFlag(cmd, &asJSON)
	return cmd
}

func check(source config.Source) (rules int, warnings []string, err error) {
	c, err := source.Load()
	if err != nil {
		return 0, nil, err
	}
	warnings, err = guard.Check(c.Config)
	return len(c.Rules.Rules()), warnings, err
}

func printCheck(rules int, warnings []string, mistake error) error {
	object := map[string]any{"valid": mistake == nil, "error": "", "rules": rules, "warnings": append([]string{}, warnings...)}
	if mistake != nil {
		object["error"] = mistake.Error()
	}
	if err := printJSON(object); err != nil || mistake == nil {
		return err
	}
	return exitWith(exitFailure)
}
