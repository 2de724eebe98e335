package sandbox

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func serve(t *testing.T, start func(http.Handler) *httptest.Server) (*httptest.Server, string) {
	server := start(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "served") }))
	t.Cleanup(server.Close)
	return server, server.Listener.Addr().String()
}

func TestCurlWithTheNetwork(t *testing.T) {
	_, address := serve(t, httptest.NewServer)
	j := newJob(t, "curl", "-fsS", strings.Replace(address, "127.0.0.1", "localhost", 1))
	j.refused(t)
	j.Spec.Network = true
	j.succeeds(t, "served")
	shell(t, "for f in /etc/resolv.conf /etc/hosts /etc/ssl/certs/*.crt; do [ ! -e $f ] || : <$f; done").succeeds(t, "")
}

func TestHostsAreReachedAndOthersReported(t *testing.T) {
	secure, secureAddress := serve(t, httptest.NewTLSServer)
	_, plain := serve(t, httptest.NewServer)
	_, decoy := serve(t, httptest.NewServer)
	atEachABI(t, func(t *testing.T, abi int) {
		for _, noGetfd := range []bool{false, true} {
			curl := func(args ...string) job {
				j := newJob(t, append([]string{"curl", "-fsS", "--cacert", "ca.pem"}, args...)...)
				writeFile(t, j.Dir, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
				j.Spec.ABI, j.Spec.Hosts, j.NoGetfd = abi, []string{plain, secureAddress}, noGetfd
				return j
			}
			for _, args := range [][]string{{plain}, {secure.URL}, {"--noproxy", "*", plain}} {
				if o := curl(args...).succeeds(t, "served"); o.Violations != nil {
					t.Errorf("%v: violations %v", args, o.Violations)
				}
			}
			want := []Violation{{"connect", decoy, 1, "add " + decoy + " to the rule's sandbox.network"}}
			for _, args := range [][]string{{decoy}, {"--proxytunnel", decoy}, {"--noproxy", "*", decoy}} {
				if diff := cmp.Diff(want, curl(args...).refused(t).Violations); diff != "" {
					t.Errorf("%v: %s", args, diff)
				}
			}
		}
	})
}

func TestConnectsSurviveAStormOfSignals(t *testing.T) {
	_, address := serve(t, httptest.NewServer)
	j := python(t, fmt.Sprintf(`import signal, socket
signal.signal(signal.SIGALRM, lambda *_: None); signal.siginterrupt(signal.SIGALRM, False)
signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002)
for _ in range(500):
    with socket.socket() as s: s.connect(("127.0.0.1", %s)); s.getpeername()
signal.setitimer(signal.ITIMER_REAL, 0)`, strings.TrimPrefix(address, "127.0.0.1:")))
	j.Spec.Hosts = []string{address}
	j.succeeds(t, "")
}

func TestTallyIsBoundedAndKeepsTextAsText(t *testing.T) {
	var tally tally
	for i := range 1000 {
		tally.add("exec", fmt.Sprint("\x1b[2J", i%100, strings.Repeat("x", 5000)), "")
	}
	total, taken := 0, tally.take()
	for _, v := range taken {
		total += v.Count
		if len(v.Target) > 2*maxTarget || strings.Contains(v.Target, "\x1b") {
			t.Errorf("target %q", v.Target)
		}
	}
	if total != 1000 || len(taken) != maxViolations+1 || tally.take() != nil {
		t.Errorf("%d violations in %d entries", total, len(taken))
	}
}
