package mcp_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

const rules = `
include: [git, files]
rules:
  - {name: script, capability: run, command: "dash -c {script}", args: {script: {text: true}}, consequence: reversible, stdin: true}
  - {name: nap, capability: run, command: sleep 60, consequence: reversible, timeout: 100ms}`

type args = map[string]any

type host struct {
	*guardtest.Site
	session *sdk.ClientSession
}

func newSite(t *testing.T) *guardtest.Site {
	site := guardtest.New(t, rules)
	site.Write("workspace/top.txt", "top\n", 0o644)
	site.Write("workspace/sub/inner.txt", "inner\n", 0o644)
	testkit.Program(t, "dash")
	site.Start()
	return site
}

// connect starts the server in a directory of the site.
func connect(site *guardtest.Site, dir string, flags ...string) *host {
	cmd := site.Command(append([]string{"mcp"}, flags...)...)
	cmd.Dir = site.Path(dir)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(site.T.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	guardtest.Must(site.T, err)
	site.T.Cleanup(func() { _ = session.Close() })
	return &host{site, session}
}

// expect calls a tool, and looks for each phrase in its error flag, text and structured content.
func (h *host) expect(tool string, arguments args, phrases ...string) (text string, fields args) {
	h.T.Helper()
	result, err := h.session.CallTool(h.T.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	guardtest.Must(h.T, err)
	text = result.Content[0].(*sdk.TextContent).Text
	structured, _ := json.Marshal(result.StructuredContent)
	all := fmt.Sprintf("error=%v\n%s\n%s", result.IsError, text, structured)
	for _, phrase := range phrases {
		if !strings.Contains(all, phrase) {
			h.T.Errorf("%s %v lacks %q:\n%s", tool, arguments, phrase, all)
		}
	}
	fields, _ = result.StructuredContent.(args)
	return text, fields
}

func argv(words ...string) args { return args{"argv": words} }
