package confine

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/exec/sandbox/sandboxtest"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

func TestEveryRouteIsClosed(t *testing.T) {
	for _, route := range sandboxtest.Routes() {
		t.Run(route.Name, func(t *testing.T) {
			argv := route.Attempt(t, testkit.Dir(t))
			atEachABI(t, func(t *testing.T, abi int) {
				l := newLaunch(t, argv...)
				l.ABI, l.Hosts = abi, []string{"allowed.invalid"}
				l.fails(t, sandboxtest.Refused, "")
				reported := slices.Contains([]string{"tcp", "unix-path", "unix-abstract"}, route.Name)
				if got := l.violations(t); reported && (len(got) != 1 || !strings.HasSuffix(got[0].Target, argv[3])) {
					t.Errorf("violations: %v", got)
				}
			})
		})
	}
}

func TestEveryProbeGetsThroughWithoutASandbox(t *testing.T) {
	o := Options{Hide: []string{filepath.Dir(writeFile(t, testkit.Dir(t), "state/key", "made up"))}}
	s := stage(testkit.Dir(t))
	must(t, s.furnish(o, &programs{}))
	d, closeDecoys, err := s.openDecoys(o)
	must(t, err)
	defer closeDecoys()
	probes := d.probe()
	for _, p := range probes {
		if p.Blocked && p.Attempt != "use io_uring" { // which a system may have turned off
			t.Errorf("%q is blocked by something else", p.Attempt)
		}
	}
	if !slices.Contains(probes, Probe{Files, "read " + o.Hide[0] + "/key", false}) {
		t.Errorf("the protected file was not tried: %v", probes)
	}
}

func TestAProbeThatGetsThroughStopsTheLaunch(t *testing.T) {
	dir := testkit.Dir(t)
	key := writeFile(t, dir, "state/key", "made up")
	must(t, os.Link(key, dir+"/twin"))
	l := shell(t, "echo started")
	l.Hide = []string{dir + "/state"}
	l.prints(t, "started\n")
	l.Read = []string{dir + "/twin"} // a grant is tied to the file, not to its name
	l.fails(t, notStarted, "not started, because it could read "+key)
	l.Read = []string{key}
	l.fails(t, notStarted, "is protected")
}

func TestFiles(t *testing.T) {
	atEachABI(t, func(t *testing.T, abi int) {
		dir := testkit.Dir(t)
		for _, name := range []string{"other", "read/file", "read/bearer", "write/file"} {
			writeFile(t, dir, name, "")
		}
		l := shell(t, `: >new >"$HOME/new" >"$TMPDIR/new" <"$GENESISGUARD_IDENTITY/key"; cd `+dir+`; exec 2>/dev/null
			for f in other read/* write/* "${PATH%%:*}/new"; do (: <$f) && echo read $f; (: >$f) && echo wrote $f; done; true`)
		writeFile(t, l.Shims.Identity, "key", "")
		l.ABI, l.Read, l.Write, l.Hide = abi, []string{dir + "/read"}, append(l.Write, dir+"/write"), []string{dir + "/read/bearer"}
		l.prints(t, "read read/file\nread write/file\nwrote write/file\n")
	})
}

func TestOnlyItsOwnIdentityIsReadable(t *testing.T) {
	agents := testkit.Dir(t)
	own, other := writeFile(t, agents, "own/agent.key", "own\n"), writeFile(t, agents, "other/agent.key", "other\n")
	l := shell(t, "cat "+own+" "+other+" 2>/dev/null; true", "cat")
	l.Shims.Identity, l.Read = agents+"/own", []string{agents}
	l.prints(t, "own\nother\n")
	l.Read, l.Hide = nil, []string{agents, own}
	l.prints(t, "own\n")
	l.Hide = []string{writeFile(t, agents, "own/guard.key", "made up")}
	l.fails(t, notStarted, "a directory of its own")
}

func TestTheLaunchersTemporaryDirectoryCanBeGiven(t *testing.T) {
	l := shell(t, "mkdir new && echo made", "mkdir")
	t.Setenv("TMPDIR", l.Dir)
	l.prints(t, "made\n")
}

func TestVariables(t *testing.T) {
	l := shell(t, `echo "$UNLISTED/$PASSED/$GIVEN/$LC_PAPER"`)
	for _, name := range []string{"UNLISTED", "PASSED", "LC_PAPER"} {
		t.Setenv(name, "caf\xe9")
	}
	l.Env = []string{"PASSED", "GIVEN=a=b"}
	l.prints(t, "/caf\xe9/a=b/caf\xe9\n")
	l.Env = []string{"NOT_SET_ANYWHERE"}
	l.fails(t, notStarted, `"NOT_SET_ANYWHERE" is not set`)
}

func TestNoDescriptorIsInherited(t *testing.T) {
	cmd := shell(t, "ls /proc/self/fd", "ls").command(t)
	cmd.ExtraFiles = slices.Repeat([]*os.File{os.Stdin}, 8)
	if out, err := cmd.Output(); err != nil || string(out) != "0\n1\n2\n3\n" { // 3 is ls's own
		t.Errorf("%q, %v", out, err)
	}
}

func TestTheAgentHasItsUIDAndNoCapabilities(t *testing.T) {
	l := shell(t, `: >"$HOME/x"; chmod 600 "$HOME/x"; git; id -u; id -G; grep -c '^Cap\(Prm\|Eff\|Amb\):.0*$' /proc/self/status`, "id", "grep", "chmod")
	l.Shims.Programs = []string{"git"}
	if code, out := l.run(t); code != 0 || !strings.HasSuffix(out, "\n3\n") {
		t.Errorf("exit %d: %s", code, out)
	}
	testkit.Root(t)
	l.User = &syscall.Credential{Uid: 61001, Gid: 61002, Groups: []uint32{61003}}
	l.prints(t, "shim git [] guard.sock\n61001\n61002 61003\n3\n")
	must(t, os.Chmod(l.Shims.Identity, 0o700))
	l.fails(t, notStarted, "uid 61001 cannot read its identity")
}

func serve(listener net.Listener, text string) {
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }))
	}()
}

func TestOnlyTheGuardsSocketAnswersAndOnlyIfItKnowsTheLauncher(t *testing.T) {
	atEachABI(t, func(t *testing.T, abi int) {
		l := shell(t, `curl -s --unix-socket "$GENESISGUARD_SOCKET" guard`, "curl")
		l.ABI = abi
		serve(sandboxtest.Listen(t, "unix", l.Shims.Socket), "guard")
		l.prints(t, "guard")
		writeFile(t, "/", l.Down, "")
		l.fails(t, 7, "")
	})
}

func TestTheAgentCannotRepointTheGuardsSocket(t *testing.T) {
	decoy := testkit.Dir(t) + "/decoy.sock"
	serve(sandboxtest.Listen(t, "unix", decoy), "decoy")
	l := shell(t, `ln -sf `+decoy+` "$GENESISGUARD_SOCKET" 2>/dev/null; curl -s --unix-socket "$GENESISGUARD_SOCKET" guard`, "curl", "ln")
	l.Shims.Socket = l.Dir + "/guard.sock"
	serve(sandboxtest.Listen(t, "unix", l.Shims.Socket), "guard")
	l.prints(t, "guard")
}

func TestAnAgentThatHardensItselfStillConnects(t *testing.T) {
	l := newLaunch(t, "python3", "-c", `import ctypes, os, socket
assert ctypes.CDLL(None).prctl(4, 0, 0, 0, 0) == 0 # PR_SET_DUMPABLE
socket.socket(socket.AF_UNIX).connect(os.environ["GENESISGUARD_SOCKET"]); print("connected")`)
	sandboxtest.Listen(t, "unix", l.Shims.Socket)
	l.prints(t, "connected\n")
}

func TestAllowedHosts(t *testing.T) {
	allowed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "model") }))
	defer allowed.Close()
	decoy := sandboxtest.Listen(t, "tcp", "127.0.0.1:0").Addr().String()
	atEachABI(t, func(t *testing.T, abi int) {
		l := shell(t, fmt.Sprintf(`curl -s %s; curl -s --noproxy '*' %[1]s; curl -fs %s`, allowed.URL, decoy), "curl")
		l.ABI, l.Hosts = abi, []string{allowed.Listener.Addr().String()}
		l.fails(t, 22, "modelmodel")
		want := []sandbox.Violation{{Kind: "connect", Target: decoy, Count: 1, Hint: "allow it with --allow-host " + decoy}}
		if got := l.violations(t); !slices.Equal(got, want) {
			t.Errorf("violations: %v", got)
		}
	})
}
