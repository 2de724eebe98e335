package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/exec/testkit"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/server/guardtest"
	"github.com/genesisguard/genesisguard/store"
)

const confinedCoder = "agents: {coder: {keys: [keys/coder.pub], confined: true}, other: {keys: [keys/other.pub]}}\n"

// confinable is a site whose rule `tool` runs its argument in a shell.
func confinable(t *testing.T, yaml string) *guardtest.Site {
	if level := sandbox.Probe(); level.Lacks() != nil {
		testkit.Missing(t, "this kernel lacks %v", level.Lacks())
	}
	s := guardtest.New(t, yaml+`
defaults: {capability: run, consequence: reversible, args: {words: {pattern: '(?s).*'}}}
rules:
  - {name: tool, command: "$DIR/bin/tool {words}..."}
  - {name: filter, command: "$DIR/bin/filter {words}...", stdin: true}
  - {name: grave, command: "$DIR/bin/grave {words}...", consequence: recoverable}
  - {name: loose, command: "$DIR/bin/loose {words}...", sandbox: open}`)
	for _, name := range []string{"tool", "filter", "grave", "loose"} {
		s.Write("bin/"+name, "#!/bin/sh\nscript=$1; shift; eval \"$script\"\n", 0o755)
	}
	return s
}

func confinedShell(s *guardtest.Site, script string, flags ...string) *exec.Cmd {
	return s.Command(slices.Concat([]string{"confine"}, flags, []string{"--", testkit.Program(s.T, "bash"), "-lc", script})...)
}

func wantOutcome(t *testing.T, cmd *exec.Cmd, wantCode int, want ...string) {
	t.Helper()
	code, output := guardtest.Outcome(cmd)
	if code != wantCode || slices.ContainsFunc(want, func(text string) bool { return !strings.Contains(output, text) }) {
		t.Errorf("%q: exit %d, output %q; want %d and %q", cmd.Args[1:], code, output, wantCode, want)
	}
}

// converse starts an agent, and returns a function that types a line and reads one.
func converse(t *testing.T, cmd *exec.Cmd) func(line string) string {
	stdin, err := cmd.StdinPipe()
	guardtest.Must(t, err)
	stdout, err := cmd.StdoutPipe()
	guardtest.Must(t, err)
	guardtest.Must(t, cmd.Start())
	t.Cleanup(func() { _ = stdin.Close(); _ = cmd.Wait() })
	lines := bufio.NewScanner(stdout)
	return func(line string) string {
		_, _ = io.WriteString(stdin, line+"\n")
		lines.Scan()
		return lines.Text()
	}
}

func TestOnlyAConfinedAgentIsServedAndItsRecordsSaySo(t *testing.T) {
	s := confinable(t, confinedCoder)
	s.Start()
	tool := s.Path("bin/tool")
	wantOutcome(t, s.Command("run", tool, "true"), exitRefused, "confinement_required")
	wantOutcome(t, s.Command("run", "--identity", s.Identity("other"), "--json", tool, "true"), 0, `"advisory"`)
	wantOutcome(t, confinedShell(s, "genesisguard run --json "+tool+" true", "--agent", "coder"), 0, `"mandatory"`)
	wantOutcome(t, confinedShell(s, "loose true"), exitRefused, "a way out of confinement")
}

func TestAConfinementServesOneAgentAndNoAdmin(t *testing.T) {
	s := confinable(t, "")
	s.Start()
	// Even with credentials that have leaked to it.
	leaked := s.Write("workspace/leaked", guardtest.Bearer("admin"), 0o600)
	wantOutcome(t, s.Command("status", "--admin-token-file", leaked), 0)
	wantOutcome(t, confinedShell(s, "genesisguard status --admin-token-file leaked"), exitFailure, "never an admin")
	other := "genesisguard run --identity " + s.Identity("other") + " " + s.Path("bin/tool") + " true"
	wantOutcome(t, confinedShell(s, other, "--read", s.Identity("other")), exitRefused, "for agent coder alone")
}

func TestTheGuardsFilesAndTheBearerAreHidden(t *testing.T) {
	s := confinable(t, "")
	s.Start()
	bearer := s.Write("elsewhere/bearer", guardtest.Bearer("admin"), 0o600)
	s.Write("elsewhere/notes", "", 0o600)
	script := `cd ..; for f in elsewhere/* keys/guard.key state/guard.db guard.yaml; do (: <$f) 2>/dev/null && echo -n "$f "; done; echo "[$GENESISGUARD_ADMIN_TOKEN_FILE]"`
	if _, output := guardtest.Outcome(confinedShell(s, script, "--read", s.Dir, "--admin-token-file", bearer)); output != "elsewhere/notes []\n" {
		t.Errorf("it read %s", output)
	}
}

func TestBypassesAreBlockedShownAndLogged(t *testing.T) {
	s := confinable(t, "")
	guard := s.Start()
	decoy, err := net.Listen("tcp", "127.0.0.1:0")
	guardtest.Must(t, err)
	defer decoy.Close()
	id, address := s.Write("workspace/id", "#!/bin/sh\n", 0o755), decoy.Addr().String()
	connect := ": </dev/tcp/" + strings.Replace(address, ":", "/", 1)
	wantOutcome(t, confinedShell(s, "./id && "+connect, "--runtime", id, "--allow-host", address), 0)
	wantOutcome(t, confinedShell(s, "./id || ./id || "+s.Path("bin/tool")+" || "+connect), 1,
		"blocked exec "+id, "--runtime "+id, "call it as plain tool", "--allow-host "+address)
	counts := map[string]int64{}
	for _, entry := range s.StoredEntries(guard, store.KindViolation) {
		counts[entry.Agent+" "+entry.Action+" "+entry.Target] += entry.Count
	}
	if len(counts) != 3 || counts["coder exec "+id] != 2 || counts["coder connect "+address] != 1 {
		t.Errorf("logged: %v", counts)
	}
}

func TestTheAgentCarriesOnAfterARestart(t *testing.T) {
	s := confinable(t, "")
	guard := s.Start()
	ask := converse(t, confinedShell(s, `while read -r; do out=$(genesisguard run --json `+s.Path("bin/tool")+` true </dev/null); code=$?
		[[ $out = *mandatory* ]] && echo mandatory || echo $code; done`))
	answers := []string{ask("")}
	guard.Stop(syscall.SIGKILL)
	answers = append(answers, ask(""))
	guard = s.Start()
	answers = append(answers, ask(""))
	// A guard that has forgotten the launcher would take the agent for an unconfined process of the launcher's uid.
	guard.Stop(syscall.SIGKILL)
	s.Start("--state-dir", s.Path("other-state"))
	if answers = append(answers, ask("")); !slices.Equal(answers, []string{"mandatory", "125", "mandatory", "125"}) {
		t.Errorf("up, down, back, and with other state: %q", answers)
	}
}

func TestAHeldCommandWaitsOnlyWithWait(t *testing.T) {
	s := confinable(t, "")
	s.Start()
	wantOutcome(t, confinedShell(s, "grave 'echo ran'"), exitHeld, "held")
	holds, err := s.Admin("admin").ListHolds(t.Context(), &pb.ListHoldsRequest{})
	guardtest.Must(t, err)
	ask := converse(t, confinedShell(s, "grave 'echo ran' 2>&1", "--wait", "5m"))
	if line := ask(""); !strings.Contains(line, "waiting up to 5m") {
		t.Fatalf("got %q", line)
	}
	_, err = s.Admin("admin").ApproveHold(t.Context(), &pb.ApproveHoldRequest{Id: holds.GetHolds()[0].GetId()})
	if guardtest.Must(t, err); ask("") != "ran" {
		t.Error("it did not run after the approval")
	}
}

func TestRootStartsTheAgentUnderItsUID(t *testing.T) {
	testkit.Root(t)
	const uid = 61001
	s := confinable(t, fmt.Sprintf("agents: {coder: {keys: [keys/coder.pub], uid: %d, confined: true}}\nallow_uids: [61002]", uid))
	s.Start()
	s.Give(uid, "agents", "workspace")
	wantOutcome(t, confinedShell(s, `echo $UID; tool 'id -u'`), 0, "61001\n61001\n")
	s.Give(61002, "agents", "keys")
	wantOutcome(t, guardtest.As(61002, confinedShell(s, "true")), exitUnreachable, "only root can start an agent under another uid")
}

func TestConfineNamesWhatIsWrong(t *testing.T) {
	s := confinable(t, "")
	wantOutcome(t, confinedShell(s, "true"), exitUnreachable, "the guard does not answer")
	s.Start()
	guardtest.Must(t, os.Link(s.Write("linked", guardtest.Bearer("admin"), 0o600), s.Path("twin")))
	for want, flags := range map[string][]string{
		"lacks the right `confine`":  {"--admin-token-file", s.Path("keys/bot.token")},
		"lies in the workspace":      {"--admin-token-file", s.Write("workspace/bearer", guardtest.Bearer("admin"), 0o600)},
		"another hard link":          {"--admin-token-file", s.Path("linked")},
		`identity of agent "coder"`:  {"--agent", "other"},
		"is protected":               {"--read", s.Path("keys")},
		"create it first":            {"--write", "absent"},
		`"absent" is not on PATH`:    {"--runtime", "absent"},
		`"https://x.test" is not a `: {"--allow-host", "https://x.test"},
	} {
		wantOutcome(t, confinedShell(s, "true", flags...), exitUnreachable, want)
	}
	wantOutcome(t, s.Command("confine"), exitUsage, "there is no command")
}

func TestTheAgentGetsOneWorkspace(t *testing.T) {
	s := confinable(t, "include: [./more.yaml]")
	s.Write("more.yaml", "workspace: second\nrules: [{name: other, command: 'true', capability: run, consequence: reversible}]", 0o644)
	s.Write("second/file", "", 0o644)
	s.Start()
	wantOutcome(t, confinedShell(s, ": >file && ! : <../second/file"), 0)
	outside := confinedShell(s, "true")
	outside.Dir = s.Dir
	wantOutcome(t, outside, exitUnreachable, "several workspaces")
}
