package mcp_test

import (
	"context"
	"strconv"
	"strings"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/genesisguard/genesisguard/exec/testkit"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func TestResultsTeach(t *testing.T) {
	h := connect(newSite(t), "workspace", "--max-output", "100")
	h.expect("run_command", args{"argv": []string{"dash", "-c", `cat; printf 'a\377' >&2; exit 3`}, "input": "héllo"},
		"error=false", "exit code 3", "--- stdout\nhéllo\n--- stderr\na\ufffd", `"exit_code":3`)
	h.expect("run_command", argv("ls", "--no-such-option"), "error=true", "refused (command_not_in_allowlist)", "nearest rule", "list_rules")
	h.expect("run_command", argv("ls -la | wc"), "error=true", "There is no shell")
	h.expect("run_command", argv("echo", "x", ">", "file"), "exit code 0", "as a plain argument")
	h.expect("run_command", args{"argv": []string{}}, "error=true", "argv is empty")
	h.expect("run_command", args{"argv": "ls"}, "error=true", "array")
	h.expect("run_command", argv("sleep", "60"), "error=true", `"status":"cut_off"`, "Check its effects")
	h.expect("explain_command", argv("rm", "-r", "sub"), `"verdict":"hold"`)

	text, _ := h.expect("run_command", argv("dash", "-c", "seq 200000"), "stdout\n1\n2\n", "1288795 of 1288895 bytes left out", "\n200000\n", `"stdout_truncated":true`)
	if len(text) > 500 {
		t.Errorf("a capped result has %d bytes", len(text))
	}
	if _, fields := h.expect("run_command", argv("dash", "-c", "printf %0100d 1"), strings.Repeat("0", 99)+"1"); fields["stdout_truncated"] != nil {
		t.Error("output that fits exactly is flagged")
	}
}

func TestDefaultDirectory(t *testing.T) {
	site := newSite(t)
	inside, outside := connect(site, "workspace/sub"), connect(site, ".")
	inside.expect("run_command", argv("ls"), "inner.txt")
	inside.expect("run_command", args{"argv": []string{"ls"}, "directory": ".."}, "top.txt")
	outside.expect("run_command", argv("ls"), "top.txt", "ran in "+site.Workspace+":")
	outside.expect("explain_command", argv("ls"), `"verdict":"run"`)
	outside.expect("run_command", args{"argv": []string{"cat", "inner.txt", "../top.txt"}, "directory": "sub"}, "inner\ntop\n")
	outside.expect("run_command", args{"argv": []string{"ls"}, "directory": site.Dir}, "cwd_not_allowed")
	outside.expect("run_command", args{"argv": []string{"ls"}, "directory": "missing"}, "cwd_not_allowed")
}

func TestRulesAreListedInSteps(t *testing.T) {
	h := connect(newSite(t), ".")
	overview, _ := h.expect("list_rules", args{}, "\ngit: ", " commit,", " log, show,", "\ngrep\n", "\nls\n", "Workspace: "+h.Workspace)
	if len(overview) > 2000 {
		t.Errorf("the overview has %d bytes:\n%s", len(overview), overview)
	}
	if forms, _ := h.expect("list_rules", args{"program": "git"}, "git-commit: git commit", "git {log|show|"); strings.Contains(forms, ": ls") {
		t.Errorf("git's forms include ls:\n%s", forms)
	}
	h.expect("list_rules", args{"program": "git show"}, "git-log")
	h.expect("list_rules", args{"rule": "git-commit"}, "Options: ", "--message")
	h.expect("list_rules", args{"program": "dash"}, "Rule: script", "Takes input: true")
	h.expect("list_rules", args{"program": "nothing"}, "error=true", "\ngit: ")
}

func TestHolds(t *testing.T) {
	h := connect(newSite(t), ".")
	hold := func(command args) string {
		_, fields := h.expect("run_command", command, "error=false", `"status":"held"`, "wait_for_hold")
		id, _ := fields["hold_id"].(string)
		return id
	}
	id := hold(argv("rm", "-r", "sub"))
	h.expect("wait_for_hold", args{"hold_id": id, "wait_seconds": 1}, `"state":"pending"`)
	if h.Read("workspace/sub/inner.txt") == "" {
		t.Fatal("a held command ran")
	}
	_, err := h.Admin("admin").ApproveHold(t.Context(), &pb.ApproveHoldRequest{Id: id})
	guardtest.Must(t, err)
	h.expect("wait_for_hold", args{"hold_id": id}, `"state":"approved"`)
	h.expect("run_command", argv("rm", "-r", "sub"), "exit code 0")

	id = hold(args{"argv": []string{"rm", "-r", "top.txt"}, "wait_seconds": 1})
	_, err = h.Admin("admin").DenyHold(t.Context(), &pb.DenyHoldRequest{Id: id, Reason: "keep it"})
	guardtest.Must(t, err)
	h.expect("wait_for_hold", args{"hold_id": id}, `"state":"denied"`, "keep it")
	h.expect("wait_for_hold", args{"hold_id": "unknown"}, "error=true")
}

func TestCommandEndsWithItsCall(t *testing.T) {
	site := newSite(t)
	for _, how := range []string{"cancelled", "host gone"} {
		cmd := site.Command("mcp")
		toServer, err := cmd.StdinPipe()
		guardtest.Must(t, err)
		fromServer, err := cmd.StdoutPipe()
		guardtest.Must(t, err)
		guardtest.Must(t, cmd.Start())
		session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: fromServer, Writer: toServer}, nil)
		guardtest.Must(t, err)

		ctx, cancel := context.WithCancel(t.Context())
		go session.CallTool(ctx, &sdk.CallToolParams{Name: "run_command", Arguments: argv("dash", "-c", "echo $$ >'"+how+"'; exec sleep 600")}) //nolint:errcheck // it never answers
		var pid int
		testkit.Eventually(t, "the command runs", func() bool {
			pid, _ = strconv.Atoi(strings.TrimSpace(site.Read("workspace/" + how)))
			return pid > 0 && syscall.Kill(pid, 0) == nil
		})
		if how == "cancelled" {
			cancel()
		} else {
			_ = toServer.Close()
		}
		testkit.Eventually(t, how+": the command ends", func() bool { return syscall.Kill(pid, 0) != nil })
		cancel()
		_ = toServer.Close()
		guardtest.Must(t, cmd.Wait())
	}
}
