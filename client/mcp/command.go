package mcp

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/genesisguard/genesisguard/client"
)

type commandInput struct {
	Argv      []string `json:"argv" jsonschema:"The program, then each argument as an item of its own, such as [\"git\", \"commit\", \"-m\", \"Fix the parser\"]."`
	Directory string   `json:"directory,omitempty" jsonschema:"Where to run it: absolute, or relative to the default, which is the project's directory."`
	Input     string   `json:"input,omitempty" jsonschema:"Standard input, for a rule that takes any."`
}

// command places a command. Hosts start their servers anywhere, so the default directory is the process's only
// if that is in the rule's workspace. Asking first keeps a needless refusal out of the guard's log.
func (t *tools) command(ctx context.Context, in commandInput) (client.Command, error) {
	command := client.Command{Argv: in.Argv, Dir: in.Directory, Input: []byte(in.Input)}
	if len(in.Argv) == 0 {
		return command, errors.New("argv is empty; give the program, then each argument as an item of its own")
	}
	if filepath.IsAbs(in.Directory) {
		return command, nil
	}
	here, err := t.agent.Explain(ctx, client.Command{Argv: in.Argv})
	if err != nil {
		return command, err
	}
	if in.Directory == "" {
		command.InWorkspace = here.GetReason() == "cwd_not_allowed"
		return command, nil
	}
	rules, _ := t.agent.Rules(ctx) // whatever fails this, fails the command too
	for _, rule := range rules {
		if rule.GetName() == here.GetRule() && rule.GetWorkspace() != "" && !worksBeneath(rule.GetWorkspace()) {
			command.Dir = filepath.Join(rule.GetWorkspace(), in.Directory)
		}
	}
	return command, nil
}

func worksBeneath(workspace string) bool {
	dir, _ := os.Getwd()
	dir, _ = filepath.EvalSymlinks(dir)
	relative, err := filepath.Rel(workspace, dir)
	return err == nil && filepath.IsLocal(relative)
}
