//go:build sdk

package scenarios

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// example is a program, and then all that it prints. A hold's id is printed as in the docs.
var (
	example = regexp.MustCompile("(?s)```(python|ts)\n(.*?)```\n(?:\n```text\n(.*?)```)?")
	holdID  = regexp.MustCompile(`\b[0-9a-f]{12}\b`)
)

// TestDocs runs each example by itself, against a guard that is set up as the docs say.
func TestDocs(t *testing.T) {
	for _, page := range []string{"python", "typescript", "signing"} {
		t.Run(page, func(t *testing.T) {
			examples := example.FindAllSubmatch(read(t, "docs/"+page+".md"), -1)
			if len(examples) == 0 {
				t.Fatal("the page has no examples")
			}
			site := demo(t)
			var commands []*exec.Cmd
			var typescript []string
			for i, parts := range examples {
				name := fmt.Sprint(page, "_", i)
				if string(parts[1]) == "python" {
					commands = append(commands, program(t, "oldest", name+".py", parts[2]))
				} else {
					program(t, "node", name+".mts", parts[2])
					commands, typescript = append(commands, exec.Command("node", installed(t, name+".mjs"))), append(typescript, name+".mts")
				}
			}
			compile(t, typescript)
			for i, cmd := range commands {
				cmd.Dir, cmd.Env = site.Workspace, append(site.Env(), "GENESISGUARD_ADMIN_TOKEN_FILE=")
				output, err := cmd.CombinedOutput()
				if err != nil || !bytes.Equal(holdID.ReplaceAll(output, []byte("3f9c2a7b51de")), examples[i][3]) {
					t.Errorf("%s\nended with %v and printed:\n%s", examples[i][2], err, output)
				}
			}
		})
	}
}

// compile checks the examples, strictly, against the types in the installed package.
func compile(t *testing.T, files []string) {
	if len(files) == 0 {
		return
	}
	tsc, err := filepath.Abs("../typescript/node_modules/.bin/tsc")
	guardtest.Must(t, err)
	cmd := exec.Command(tsc, append(strings.Fields("--strict --module nodenext --target es2022 --types node"), files...)...)
	cmd.Dir = installed(t, "")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

// demo is `genesisguard init demo`, started, with an admin who approves every hold.
func demo(t *testing.T) *guardtest.Site {
	site := guardtest.New(t, "")
	guardtest.Must(t, site.Command("init", site.Path("demo")).Run())
	site.Dir = site.Path("demo")
	site.Config, site.Socket, site.Workspace = site.Path("guard.yaml"), site.Path("guard.sock"), site.Path("workspace")
	site.Start()
	admin := pb.NewAdminServiceClient(site.Conn(strings.TrimSpace(site.Read("admin.token"))))
	holds, err := admin.WatchHolds(t.Context(), &pb.WatchHoldsRequest{})
	guardtest.Must(t, err)
	go func() {
		for event, err := holds.Recv(); err == nil; event, err = holds.Recv() {
			if event.GetHold().GetState() == pb.HoldState_HOLD_STATE_PENDING {
				_, _ = admin.ApproveHold(t.Context(), &pb.ApproveHoldRequest{Id: event.GetHold().GetId()})
			}
		}
	}()
	return site
}
