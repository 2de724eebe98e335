package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

func TestWatchInATerminalApprovesWithOneKeyAcrossARestart(t *testing.T) {
	t.Parallel()
	site := guardtest.New(t, "include: [files]")
	guard := site.Start()
	tmux := func(args ...string) string {
		cmd := exec.Command(testkit.Program(t, "tmux"), append([]string{"-f", "/dev/null", "-S", site.Path("tmux.sock")}, args...)...)
		cmd.Env = site.Env()
		output, _ := cmd.Output()
		return string(output)
	}
	shows := func(text string) {
		testkit.Eventually(t, "the screen shows "+text, func() bool { return strings.Contains(tmux("capture-pane", "-p"), text) })
	}
	tmux("new-session", "-d", "-x", "100", "-y", "30", guardtest.Binary(t), "holds", "watch")
	defer tmux("kill-server")
	first := guardtest.Hold(t, site.Client("coder"), site.In("rm", "-rf", "build"))
	shows(first)
	guard.Stop(syscall.SIGKILL)
	shows("reconnecting")
	site.Start()
	guardtest.Hold(t, site.Client("coder"), site.In("rm", "-rf", "other"))
	shows("2 waiting")
	testkit.Eventually(t, "the key is taken", func() bool {
		tmux("send-keys", "a")
		_, err := site.Client("coder").Run(t.Context(), site.In("rm", "-rf", "build"))
		return err == nil
	})
}

func TestWatchAsJSONResumesFromItsCursor(t *testing.T) {
	t.Parallel()
	site := guardtest.New(t, "include: [files]")
	site.Start()
	next := func(after int) (change struct {
		ID, State, Command string
		Cursor             int
	}) {
		watch := site.Command("holds", "watch", "--json", "--after", fmt.Sprint(after), "--admin-token-file", site.Path("keys/bot.token"))
		stdout, err := watch.StdoutPipe()
		guardtest.Must(t, err)
		guardtest.Must(t, watch.Start())
		defer func() { _, _ = watch.Process.Kill(), watch.Wait() }()
		guardtest.Must(t, json.NewDecoder(stdout).Decode(&change))
		return change
	}
	id := guardtest.Hold(t, site.Client("coder"), site.In("rm", "-rf", "a b"))
	opened := next(0)
	guardtest.Must(t, site.Command("holds", "deny", id).Run())
	if denied := next(opened.Cursor); opened.ID != id || opened.Command != "rm -rf 'a b'" || opened.State != "pending" || denied.State != "denied" {
		t.Error(opened, denied)
	}
}
