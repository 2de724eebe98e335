//go:build dist

package systemd_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/genesisguard/genesisguard/deploy/deploytest"
	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

const (
	configFile = "/etc/genesisguard/guard.yaml"
	dropIns    = "/etc/systemd/system/genesisguard.service.d"
	token      = "made-up-api-token"
)

// rules are what the hardening could break. Their %s are the run_as of a lease, and the API's address.
const rules = `
secrets: {api-token: {credential: api-token}}
rules:
  - {name: script, capability: test, consequence: reversible, command: "sh {file}", args: {file: {path: true}}}
  - {name: api, capability: test, consequence: reversible, command: /opt/api, %s
     sandbox: {network: ["%s"]}, lease: [{secret: api-token, env: TOKEN}]}
`

func shell(t *testing.T) deploytest.Shell {
	return deploytest.Shell{T: t, Dir: "/", Env: []string{"PATH=/usr/sbin:/usr/bin", "SYSTEMD_OFFLINE=1"}}
}

func asAgent(script string) string {
	return "runuser -u coder -- sh -e <<'END'\n. /etc/genesisguard/agent.env; cd /srv/work\n" + script + "\nEND"
}

func TestFromThePackageToAMediatedCommand(t *testing.T) {
	testkit.Root(t)
	if os.Getenv("GENESISGUARD_TEST_OWN_ROOT") == "" || os.Getpid() != 1 {
		t.Fatal("this test installs a package and adds accounts, so it needs a root of its own; run `make check-dist`")
	}
	sh := shell(t)
	sh.Run("dpkg --install " + deploytest.Checkout(t, ".build/dist") + "/*.deb")
	if complaints := sh.Run("systemd-analyze verify /usr/lib/systemd/system/genesisguard.*"); complaints != "" {
		t.Errorf("systemd-analyze verify:\n%s", complaints)
	}
	sh.Fail("genesisguard init /etc/genesisguard --service --agent-user coder --workspace /srv/work", "create the account first")
	sh.Fail("genesisguard init /etc/genesisguard --service --agent-user nobody", "--workspace")
	sh.Fail("genesisguard init /etc/guard --service --agent-user nobody --workspace /srv/work", "DIR is /etc/genesisguard")
	// systemd is not running here, so the tests below start the service.
	sh.Run("umask 077\n"+strings.Replace(deploytest.Block(t, "useradd"), " --now", "", 1), "sockets.target.wants/genesisguard.socket")
	initial := deploytest.Read(t, configFile)

	t.Run("as the manual sets it up", func(t *testing.T) { testSetUp(shell(t)) })
	t.Run("without the filter's additions", func(t *testing.T) {
		sh := shell(t)
		u := readUnit(sh)
		u["SystemCallFilter"] = u["SystemCallFilter"][:1]
		s := u.listen(sh)
		sh.Fail(asAgent("genesisguard health"))
		_ = s.Wait()
		sh.Run("cat "+s.log, "no Landlock")
	})
	sh.Run("mkdir -p /etc/credstore " + dropIns + " && (umask 077; echo " + token + " > /etc/credstore/api-token)")
	guardtest.Must(t, os.WriteFile(dropIns+"/override.conf", []byte(deploytest.Block(t, "LoadCredential")), 0o644))
	t.Run("commands under its own account", func(t *testing.T) { testCommands(shell(t), initial, "genesisguard", "") })

	sh.Run(deploytest.Block(t, "as-root.conf") + "rm -r /srv/work && install -d -o coder -g coder /srv/work")
	sh.Run("systemd-analyze verify genesisguard.service")
	t.Run("commands under root", func(t *testing.T) { testCommands(shell(t), initial, "coder", "run_as: nobody,") })

	sh.Run("dpkg --purge genesisguard && test -s /var/lib/genesisguard/guard.db && test -s /etc/genesisguard/keys/guard.key")
	sh.Fail("find /etc/systemd/system -type l | grep genesisguard")
}

func testSetUp(sh deploytest.Shell) {
	u := readUnit(sh)
	s := u.listen(sh)
	sh.Run(deploytest.Block(sh.T, "runuser"), "serving")
	s.awaitNotice("READY=1")
	sh.Run(fmt.Sprintf("cat /proc/%d/status", s.Process.Pid), "NoNewPrivs:\t1", "Seccomp:\t2", "CapBnd:\t0000000000000000")
	sh.Run(deploytest.Block(sh.T, "genesisguard issue --config"))
	sh.Run(asAgent("echo mine > src/a; genesisguard run -- cp src/a src/b; echo more >> src/b; genesisguard run -- cat src/b"), "mine\nmore\n")

	for _, file := range []string{"/etc/genesisguard/keys/guard.key", "/etc/genesisguard/admin.token", "/var/lib/genesisguard/guard.db"} {
		sh.Fail(asAgent("cat "+file), "Permission denied")
	}
	sh.Fail("runuser -u genesisguard -- cat /etc/genesisguard/keys/operator.key", "Permission denied")
	sh.Fail("runuser -u nobody -- genesisguard health --socket "+u.last("ListenStream"), "may not use this guard")

	reload := strings.TrimPrefix(u.last("ExecReload"), "+")
	sh.Fail("echo 'allowlst: [expr 6 + 1]' >> "+configFile+"; "+reload, "allowlst")
	sh.Fail(asAgent("genesisguard run -- expr 6 + 1"), "command_not_in_allowlist")
	sh.Run("sed -i s/allowlst/allowlist/ " + configFile + "; " + reload)
	sh.Run(asAgent("genesisguard run -- expr 6 + 1"), "7\n")
}

func testCommands(sh deploytest.Shell, config, user, runAs string) {
	t := sh.T
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "known: ", r.Header.Get("Token") == token, ", ", r.Header.Get("Token"))
	}))
	defer api.Close()
	guardtest.Must(t, os.WriteFile("/opt/api", []byte("#!/bin/sh\ncurl -sS -H \"Token: $TOKEN\" "+api.URL), 0o755))
	guardtest.Must(t, os.WriteFile(configFile, fmt.Appendf([]byte(config), rules, runAs, api.Listener.Addr()), 0o644))
	sh.Run("genesisguard issue --key /etc/genesisguard/keys/operator.key --identity /etc/genesisguard/agents/coder --capability test,git.read,git.write,files.read")
	s := readUnit(sh).listen(sh)
	mediated := func(script string) string {
		return asAgent("cat > job <<'JOB'\nset -e\n" + script + "\nJOB\ngenesisguard run -- sh job")
	}

	sh.Run(mediated("id -un"), user+"\n")
	sh.Run(asAgent("git init -q; echo text > note; genesisguard run -- git add note; genesisguard run -- git commit -m first; git log --oneline"), "first")
	sh.Run(mediated("touch made; chmod 700 made; stat -c %a made; echo temporary > $TMPDIR/file"), "700")
	sh.Run(mediated(`node -e 'new WebAssembly.Module(Uint8Array.of(0,97,115,109,1,0,0,0)); let n = 0; for (let i = 0; i < 3e7; i++) n ^= i; console.log("compiled")'`), "compiled")
	sh.Run(asAgent("genesisguard run -- /opt/api"), "known: true, [redacted:api-token]")
	for _, file := range []string{credentials + "/guard.key", credentials + "/api-token", "/var/lib/genesisguard/guard.db"} {
		sh.Fail(mediated("cat "+file), "Permission denied")
	}
	sh.Run(`. /etc/genesisguard/admin.env; cd /srv/work
		genesisguard confine --identity /etc/genesisguard/agents/coder -- sh -c 'cat note'
		genesisguard log list --kind result --limit 1 --json`, "text\n", "mandatory")

	drained := make(chan string)
	go func() {
		output, _ := sh.Try(mediated("touch begun; until [ -e end ]; do sleep 0.05; done; echo finished"))
		drained <- output
	}()
	testkit.Eventually(t, "the command runs", func() bool { return os.Remove("/srv/work/begun") == nil })
	guardtest.Must(t, s.Process.Signal(syscall.SIGTERM))
	s.awaitNotice("STOPPING=1")
	sh.Run("touch /srv/work/end")
	if output, err := <-drained, s.Wait(); output != "finished\n" || err != nil {
		t.Errorf("after SIGTERM the command printed %q, and the guard ended with %v", output, err)
	}
	sh.Run("test -S /run/genesisguard/guard.sock")
}
