package mcp

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

const notation = "{x} is one argument, {x}? is optional, {x}... is any number. A command that is not reversible is held for a person."

type rulesInput struct {
	Program string `json:"program,omitempty" jsonschema:"A program, perhaps with a subcommand: git, or git commit."`
	Rule    string `json:"rule,omitempty" jsonschema:"A rule's name."`
}

func (t *tools) listRules(ctx context.Context, in rulesInput) (*sdk.CallToolResult, any, error) {
	rules, err := t.agent.Rules(ctx)
	if err != nil {
		return nil, nil, err
	}
	rules = slices.DeleteFunc(rules, func(r *pb.Rule) bool { return r.GetConsequence() == "forbidden" })
	chosen := slices.DeleteFunc(slices.Clone(rules), func(r *pb.Rule) bool { return !in.selects(r) })
	switch {
	case len(rules) == 0:
		return say("The token has a capability for no rule. Ask the operator for another.", false), nil, nil
	case len(chosen) == 0:
		return say("No rule fits that.\n"+overview(rules), true), nil, nil
	case in == rulesInput{}:
		return say(overview(rules), false), nil, nil
	case len(chosen) == 1:
		return say(inFull(chosen[0]), false), nil, nil
	}
	return say(forms(chosen), false), nil, nil
}

func (in rulesInput) selects(rule *pb.Rule) bool {
	wanted, words := strings.Fields(in.Program), wordsOf(rule)
	for i, word := range wanted {
		if i >= len(words) || !slices.Contains(words[i], word) && (i > 0 || path.Base(words[0][0]) != word) {
			return false
		}
	}
	return in.Rule == "" || in.Rule == rule.GetName()
}

// wordsOf gives the spellings of each word of a rule's command: several for a placeholder that is a choice.
func wordsOf(rule *pb.Rule) (words [][]string) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(rule.GetUsage(), "[options]", "")) {
		spellings := []string{word}
		if name, is := strings.CutPrefix(word, "{"); is {
			if choices, is := strings.CutPrefix(rule.GetArgs()[strings.TrimSuffix(name, "}")], "one of "); is {
				spellings = strings.Split(choices, ", ")
			}
		}
		words = append(words, spellings)
	}
	return words
}

func isSubcommand(word string) bool {
	return word != "" && unicode.IsLetter(rune(word[0])) && !strings.Contains(word, " ")
}

func overview(rules []*pb.Rule) string {
	subcommands, workspaces := map[string][]string{}, map[string]bool{}
	for _, rule := range rules {
		words := append(wordsOf(rule), nil)
		known := subcommands[words[0][0]]
		for _, word := range words[1] {
			if isSubcommand(word) && !slices.Contains(known, word) {
				known = append(known, word)
			}
		}
		subcommands[words[0][0]], workspaces[rule.GetWorkspace()] = known, true
	}
	delete(workspaces, "")
	lines := []string{"Programs, with their subcommands. Call list_rules with program for the forms of one."}
	for _, program := range slices.Sorted(maps.Keys(subcommands)) {
		lines = append(lines, strings.TrimSuffix(program+": "+strings.Join(subcommands[program], ", "), ": "))
	}
	for _, workspace := range slices.Sorted(maps.Keys(workspaces)) {
		lines = append(lines, "Workspace: "+workspace)
	}
	return strings.Join(lines, "\n")
}

func forms(rules []*pb.Rule) string {
	lines := []string{notation + " Call list_rules with rule for the options of one."}
	for _, rule := range rules {
		usage := rule.GetUsage()
		for name, accepted := range rule.GetArgs() {
			if choices, is := strings.CutPrefix(accepted, "one of "); is {
				usage = strings.ReplaceAll(usage, "{"+name+"}", "{"+strings.ReplaceAll(choices, ", ", "|")+"}")
			}
		}
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s: %s (%s)", rule.GetName(), usage, rule.GetConsequence()), " (reversible)"))
	}
	return strings.Join(lines, "\n")
}

func inFull(rule *pb.Rule) string {
	lines := []string{notation}
	field := func(name, value string) {
		if value != "" {
			lines = append(lines, name+": "+value)
		}
	}
	field("Rule", rule.GetName())
	field("Command", rule.GetUsage())
	field("About", rule.GetDescription())
	field("Consequence", rule.GetConsequence())
	field("Workspace", rule.GetWorkspace())
	field("Takes input", fmt.Sprint(rule.GetTakesStdin()))
	field("Options", strings.Join(rule.GetOptions(), ", "))
	for _, name := range slices.Sorted(maps.Keys(rule.GetArgs())) {
		field("{"+name+"}", rule.GetArgs()[name])
	}
	for _, example := range rule.GetExamples() {
		field("Example", example)
	}
	return strings.Join(lines, "\n")
}
