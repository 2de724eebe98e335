// Package mcp offers a guard to a model as tools of the Model Context Protocol. It has an agent's client and
// nothing else, so no tool can approve a hold or change a rule.
package mcp

import (
	"cmp"
	"context"
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/genesisguard/genesisguard/client"
)

// DefaultMaxOutput is about 4,000 tokens a stream.
const DefaultMaxOutput = 16 << 10

const progressEvery = 10 * time.Second

const instructions = `Commands run through a guard, which admits only what its operator's rules describe. There is no shell: give a ` +
	`program and its arguments, one command a call. A refusal says what would be accepted, and list_rules shows what may be run. ` +
	`A grave command is held for a person: tell the user, call wait_for_hold, and then repeat the same call.`

// Options are optional.
type Options struct {
	Version   string
	MaxOutput int // bytes of stdout, and of stderr, in one result
}

type tools struct {
	agent     *client.Client
	maxOutput int
}

// Serve speaks on standard input and output until the host closes them. That ends the commands that still run.
func Serve(ctx context.Context, agent *client.Client, options Options) error {
	t := &tools{agent: agent, maxOutput: cmp.Or(options.MaxOutput, DefaultMaxOutput)}
	server := sdk.NewServer(&sdk.Implementation{Name: "genesisguard", Title: "GenesisGuard", Version: options.Version},
		&sdk.ServerOptions{Instructions: instructions})
	add(server, t.run, "run_command", false,
		"Run one program with its arguments, if the guard's rules admit it. No shell reads them, so pipes, redirections, globs, "+
			"quotes and variables have no effect. The status is ran (with any exit code), refused, held for a person, or cut_off.")
	add(server, t.explain, "explain_command", true,
		"Say whether run_command would run, hold or refuse a command now, and why. Nothing runs, and nobody is asked.")
	add(server, t.listRules, "list_rules", true,
		"List what may be run. With no argument: the programs and their subcommands. With program: its forms. "+
			"With rule: one rule's options, arguments and examples.")
	add(server, t.waitForHold, "wait_for_hold", true,
		"Wait until a person has answered a held command. This runs nothing: once it is approved, repeat the same run_command call.")
	return server.Run(ctx, &sdk.StdioTransport{})
}

func add[In, Out any](server *sdk.Server, handle func(context.Context, In) (*sdk.CallToolResult, Out, error), name string, readOnly bool, description string) {
	// By default a slice is "null or array", which some models' APIs reject.
	list := &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "string"}}
	schema, err := jsonschema.For[In](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[[]string](): list}})
	if err != nil {
		panic(err) // the types are fixed
	}
	tool := &sdk.Tool{Name: name, Description: description, InputSchema: schema, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: readOnly}}
	sdk.AddTool(server, tool, func(ctx context.Context, request *sdk.CallToolRequest, in In) (*sdk.CallToolResult, Out, error) {
		ctx, done := context.WithCancel(ctx)
		defer done()
		if request.Params.GetProgressToken() != nil {
			go showProgress(ctx, request)
		}
		return handle(ctx, in)
	})
}

// showProgress keeps a host from taking a long command, or a long wait, for a dead server.
func showProgress(ctx context.Context, request *sdk.CallToolRequest) {
	for waited := progressEvery; ; waited += progressEvery {
		select {
		case <-ctx.Done():
			return
		case <-time.After(progressEvery):
			_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken(), Progress: waited.Seconds()})
		}
	}
}

func say(text string, isError bool) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: isError}
}
