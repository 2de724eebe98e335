package faults

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/client"
	"github.com/genesisguard/genesisguard/exec/testkit"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/server/guardtest"
	"github.com/genesisguard/genesisguard/store/audit"
)

var (
	seed     = flag.Uint64("seed", 1, "of every random choice")
	kills    = flag.Int("kills", 8, "of the guard, at random moments")
	rounds   = flag.Int("rounds", 1, "how many times as long the other faults go on")
	commands = flag.Int("commands", 800, "to run while looking for growth")
	entries  = flag.Int("entries", 20_000, "in the large log")
)

var must = guardtest.Must

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == dieAtArg {
		serveUntilStep(os.Args[2:])
	}
	guardtest.Main(m)
}

func random(stream int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(stream))) }

// markScript is the witness: each run adds a byte to the file that its second argument names.
const markScript = `#!/bin/sh
echo >> "marks/$2"
echo "ran $2"
case $1 in
leased) test -s "$TOKEN_FILE" ;;
forks) setsid sleep 600 & sleep 0.02 ;;
waits) setsid sleep 600 & until [ -e "go-$2" ]; do sleep 0.02; done ;;
floods) exec yes ;;
esac
`

func configuration() string {
	yaml := "secrets: {token: {file: keys/token}}\nallowlist: [/bin/echo]\nrules:\n" +
		"  - {name: least, capability: run, command: /bin/true, consequence: reversible}\n"
	leased := "reversible, lease: [{secret: token, file_env: TOKEN_FILE}], sandbox: {write: [$DIR/workspace]}"
	if os.Geteuid() == 0 {
		leased += ", run_as: nobody"
	}
	for _, rule := range [][2]string{
		{"plain", "reversible"}, {"forks", "reversible"}, {"waits", "reversible"}, {"floods", "reversible"}, {"leased", leased},
		{"granted", "recoverable"}, {"held", "irreversible"},
	} {
		yaml += fmt.Sprintf("  - {name: %s, capability: run, command: '$DIR/mark %[1]s {id}', args: {id: {pattern: '[a-z0-9-]+'}}, timeout: 10m, consequence: %s}\n", rule[0], rule[1])
	}
	return yaml
}

// site is a guard's directory with a rule for each mode of markScript.
type site struct{ *guardtest.Site }

func newSite(t testing.TB, yaml string) site {
	s := site{guardtest.New(t, yaml+"\n"+configuration())}
	s.Write("mark", markScript, 0o755)
	s.Write("keys/token", "made-up-secret-for-a-lease", 0o600)
	must(t, os.Mkdir(s.Path("workspace/marks"), 0o755))
	must(t, os.Chmod(s.Path("workspace/marks"), 0o777))
	return s
}

// mark is a command whose request id is its mark.
func (s site) mark(rule, id string) client.Command {
	command := s.In(s.Path("mark"), rule, id)
	command.RequestID = id
	return command
}

func (s site) runs(id string) int { return len(s.Read("workspace/marks/" + id)) }

func (s site) awaitRun(id string) {
	s.T.Helper()
	testkit.Eventually(s.T, id+" runs", func() bool { return s.runs(id) > 0 })
}

// release ends a command that waits.
func (s site) release(id string) { s.Write("workspace/go-"+id, "", 0o644) }

// begin runs a command aside, and returns where its Reason will come.
func begin(ctx context.Context, c *client.Client, command client.Command) <-chan string {
	reason := make(chan string, 1)
	go func() {
		_, err := c.Run(ctx, command)
		reason <- guardtest.Reason(err)
	}()
	return reason
}

var guardKeys = []ed25519.PublicKey{guardtest.PublicKey("guard")}

// export returns the log, once it has verified against an earlier checkpoint, or "".
func (s site) export(since string) []byte {
	s.T.Helper()
	stream, err := s.Admin("admin").ExportLog(s.T.Context(), &pb.ExportLogRequest{})
	must(s.T, err)
	var file []byte
	for {
		part, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			break
		}
		must(s.T, err)
		file = append(file, part.GetData()...)
	}
	_, err = audit.Verify(bytes.NewReader(file), guardKeys, since)
	must(s.T, err)
	return file
}

// processes returns the site's commands, with all that they have started, and its runners.
func (s site) processes() (commands, runners []int) {
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		pid, _ := strconv.Atoi(filepath.Base(dir))
		if cwd, _ := os.Readlink(dir + "/cwd"); cwd == s.Workspace {
			commands = append(commands, pid)
		} else if argv, _ := os.ReadFile(dir + "/cmdline"); bytes.Contains(argv, []byte(s.Path("state/scratch"))) {
			runners = append(runners, pid)
		}
	}
	return commands, runners
}

// awaitNothingLeft is for a guard that has ended, and that no other has cleaned up after.
func (s site) awaitNothingLeft() {
	s.T.Helper()
	testkit.Eventually(s.T, "no process is left", func() bool {
		commands, runners := s.processes()
		return len(commands)+len(runners) == 0
	})
	if left, _ := filepath.Glob(s.Path("state/scratch/*/*")); len(left) > 0 {
		s.T.Fatalf("files are left: %v", left)
	}
}

// start is Start from outside the workspace, so that the guard is not taken for a command.
func (s site) start() *guardtest.Process {
	s.T.Helper()
	cmd := s.Command("start", "--config", s.Config)
	cmd.Dir = s.Dir
	return s.Launch(cmd)
}

// statusOf returns a number from a process's status, or 0. Memory is in kB.
func statusOf(pid int, field string) (value int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "\n"+field+":")
	_, _ = fmt.Sscan(rest, &value)
	return value
}

// limit lowers a soft limit of a guard that the test has started.
func limit(t testing.TB, guard *guardtest.Process, resource int, to uint64) (lift func()) {
	var old unix.Rlimit
	must(t, unix.Prlimit(guard.Process.Pid, resource, nil, &old))
	must(t, unix.Prlimit(guard.Process.Pid, resource, &unix.Rlimit{Cur: to, Max: old.Max}, nil))
	return func() { must(t, unix.Prlimit(guard.Process.Pid, resource, &old, nil)) }
}
