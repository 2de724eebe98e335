package examples_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/server/guardtest"
	"github.com/genesisguard/genesisguard/store"
)

// serveTLS returns a server's address. Its certificate is the site's tools/ca.pem.
func (s *site) serveTLS(handler http.HandlerFunc) string {
	server := httptest.NewTLSServer(handler)
	s.T.Cleanup(server.Close)
	s.Write("tools/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})), 0o644)
	return server.Listener.Addr().String()
}

func TestCurlLogsInWithATokenThatIsFoundNowhere(t *testing.T) {
	testkit.Program(t, "curl")
	const token = "made-up-api-token-7f3a"
	underEachGuard(t, func(t *testing.T, s *site) {
		address := s.serveTLS(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+token {
				w.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprintln(w, "welcome", token, base64.StdEncoding.EncodeToString([]byte(token)))
		})
		s.copy("api.yaml", "api.yaml", "api.example.com:443", address, "api.example.com", address, `api\.example\.com`, address)
		s.copy("api-get", "tools/api-get")
		s.Write("secrets/api-token", `header = "Authorization: Bearer `+token+`"`+"\n", 0o600)
		s.start(`include: [./api.yaml]
secrets: {api-token: {file: secrets/api-token, redact: ['Bearer ([^"]+)']}}
override: {api-get: {` + s.runAs() + ` env: {CURL_CA_BUNDLE: $DIR/tools/ca.pem}, sandbox: {read: [tools/ca.pem]}}}`)
		get := []string{s.Path("tools/api-get"), "https://" + address + "/v1/status"}
		streamed := s.succeeds("welcome [redacted:api-token] [redacted:api-token]", get...)
		withRecord := s.succeeds(`"api-token"`, append([]string{"--json"}, get...)...)

		s.Write("secrets/api-token", `header = "Authorization: Bearer rotated-away"`, 0o644)
		if code, output := s.run(get...); code != 22 {
			t.Errorf("with another token: exit %d: %s", code, output)
		}
		s.guard.Stop(syscall.SIGTERM)
		s.wantNowhere(token, streamed, withRecord)
	})
}

func TestARefusedHostIsLogged(t *testing.T) {
	testkit.Program(t, "curl")
	s := newSite(t)
	decoy := s.serveTLS(func(http.ResponseWriter, *http.Request) { t.Error("the decoy was reached") })
	s.start(`rules: [{name: get, capability: run, consequence: reversible, command: "curl -sk https://` + decoy + `", sandbox: {network: [allowed.invalid]}}]`)
	if code, output := s.run("curl", "-sk", "https://"+decoy); code == 0 {
		t.Errorf("it succeeded: %s", output)
	}
	logged := s.StoredEntries(s.guard, store.KindViolation)
	if len(logged) != 1 || logged[0].Target != decoy || logged[0].Rule != "get" || logged[0].Agent != "coder" || !strings.Contains(logged[0].Detail, "sandbox.network") {
		t.Errorf("violations: %+v", logged)
	}
}

func TestConcurrentCommandsSeeOnlyTheirOwnSecrets(t *testing.T) {
	underEachGuard(t, func(t *testing.T, s *site) {
		// Each prints a digest of every secret that it can find: its own two, and any of another command's.
		look := s.Write("tools/look", `#!/bin/sh
sleep 0.2
{ cat /proc/[0-9]*/environ | tr '\0' '\n'; echo; cat "${KEY_FILE%/*/*/*}"/*/*/* `+s.Dir+`/secrets/*; } 2>/dev/null |
	grep -ao 'made-up-[0-9]\{3\}' | sort -u | sha256sum
sha256sum <"$KEY_FILE"`, 0o755)
		var secrets, rules strings.Builder
		value := func(i int) string { return fmt.Sprintf("made-up-%03d\n", i) }
		for i := range 100 {
			s.Write(fmt.Sprint("secrets/s", i), value(i), 0o600)
			fmt.Fprintf(&secrets, "  s%d: {file: secrets/s%[1]d}\n", i)
			fmt.Fprintf(&rules, "  - {name: r%d, command: %s %[1]d, lease: [{secret: s%[1]d, env: KEY}, {secret: s%[1]d, file_env: KEY_FILE}]}\n", i, look)
		}
		s.start("max_commands: 100\ndefaults: {" + s.runAs() + " capability: run, consequence: reversible, timeout: 5m}\nsecrets:\n" + secrets.String() + "rules:\n" + rules.String())
		var commands sync.WaitGroup
		for i := range 100 {
			commands.Go(func() {
				want := strings.Repeat(fmt.Sprintf("%x  -\n", sha256.Sum256([]byte(value(i)))), 2)
				if code, output := s.run(look, fmt.Sprint(i)); code != 0 || output != want {
					t.Errorf("command %d: exit %d: %s", i, code, output)
				}
			})
		}
		commands.Wait()
	})
}

func TestARootGuardLeasesToNoAgentsUID(t *testing.T) {
	testkit.Root(t)
	s := newSite(t)
	s.agentUID = agentUID
	s.Write("secrets/token", "made-up-token", 0o600)
	policy := func(runAs string, otherUID int) string {
		return fmt.Sprintf(`agents: {coder: {keys: [keys/coder.pub]}, other: {keys: [keys/other.pub], uid: %d}}
secrets: {token: {file: secrets/token}}
defaults: {capability: run, consequence: reversible, lease: [{secret: token, env: TOKEN}]}
rules:
  - {name: apart, command: printenv TOKEN, %s}
  - {name: as-caller, command: printenv, run_as: "%d"}`, otherUID, runAs, agentUID)
	}
	for want, yaml := range map[string]string{"needs a run_as": policy("", ordinaryUID), "agent other has that uid": policy(s.runAs(), leaseUID)} {
		s.Configure(yaml)
		if code, output := guardtest.Outcome(s.Command("check", "--config", s.Config)); code != 1 || !strings.Contains(output, want) {
			t.Errorf("exit %d: %s; want %q", code, output, want)
		}
	}
	s.start(policy(s.runAs(), ordinaryUID))
	s.succeeds("[redacted:token]", "printenv", "TOKEN")
	if code, output := s.run("printenv"); code != 126 || !strings.Contains(output, "its caller's uid") {
		t.Errorf("under the caller's uid: exit %d: %s", code, output)
	}
}

func TestNoCommandReadsTheGuard(t *testing.T) {
	underEachGuard(t, func(t *testing.T, s *site) {
		open := s.Write("tools/open", "#!/bin/sh\nfor file; do (: <\"$file\") 2>/dev/null && echo \"read $file\"; done; true\n", 0o755)
		policy := `allowlist: ["` + open + ` bare ..."]
defaults: {capability: run, consequence: reversible, args: {files: {text: true}}}
rules:
  - {name: strict, command: "` + open + ` strict {files}..."}
  - {name: open, command: "` + open + ` open {files}...", sandbox: open}
  - {name: own, command: "` + open + ` own {files}...", sandbox: open, run_as: "` + fmt.Sprint(s.guardUID) + `"}`
		files := []string{s.Path("keys/guard.key"), s.Path("keys/admin.token"), s.Config, s.Path("state/guard.db")}
		s.start(policy, "--no-sandbox")
		s.succeeds("read "+strings.Join(files, "\nread "), append([]string{open, "own"}, files...)...)
		s.guard.Stop(syscall.SIGTERM)

		s.start(policy)
		for _, file := range []string{"mem", "environ", "maps", "fd/1", "root" + files[0]} {
			files = append(files, fmt.Sprintf("/proc/%d/%s", s.guard.Process.Pid, file))
		}
		for _, kind := range []string{"bare", "strict", "open", "own"} {
			if output := s.succeeds("", append([]string{open, kind, "/etc/passwd"}, files...)...); output != "read /etc/passwd\n" {
				t.Errorf("%s: %s", kind, output)
			}
		}
	})
}
