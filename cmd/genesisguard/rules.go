package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/quote"
)

func rulesCommand() *cobra.Command {
	var t target
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "rules [NAME]",
		Short:   "List what the agent may run, or show one rule in full",
		Example: "  genesisguard rules\n  genesisguard rules git-commit",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			agent, err := t.dialAgent()
			if err != nil {
				return err
			}
			defer agent.Close()
			rules, err := agent.Rules(cmd.Context())
			if err != nil {
				return err
			}
			if len(args) == 1 {
				if rules = slices.DeleteFunc(rules, func(r *pb.Rule) bool { return r.GetName() != args[0] }); len(rules) == 0 {
					return fmt.Errorf("this agent has no rule %s; `genesisguard rules` lists those that it has", quote.Word(args[0]))
				}
			}
			switch {
			case asJSON:
				return printJSON(plainAll(rules))
			case len(args) == 1:
				return printRule(rules[0])
			}
			rows := [][]string{{"RULE", "CONSEQUENCE", "COMMAND"}}
			for _, r := range rules {
				rows = append(rows, []string{quote.Text(r.GetName()), r.GetConsequence(), quote.Text(r.GetUsage())})
			}
			return printTable(rows)
		},
	}
	t.flags(cmd)
	jsonFlag(cmd, &asJSON)
	return cmd
}

func printRule(r *pb.Rule) error {
	rows := [][]string{
		{"Command:", r.GetUsage()}, {"About:", r.GetDescription()}, {"Capability:", r.GetCapability()}, {"Consequence:", r.GetConsequence()},
		{"Workspace:", r.GetWorkspace()}, {"Options:", strings.Join(r.GetOptions(), ", ")},
	}
	for _, name := range slices.Sorted(maps.Keys(r.GetArgs())) {
		rows = append(rows, []string{"{" + name + "}:", r.GetArgs()[name]})
	}
	for _, example := range r.GetExamples() {
		rows = append(rows, []string{"Example:", example})
	}
	for _, row := range rows {
		row[1] = quote.Text(row[1])
	}
	return printFields(rows)
}
