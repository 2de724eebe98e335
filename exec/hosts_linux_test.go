package exec

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/genesisguard/genesisguard/exec/lease"
	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

func TestOnlyNamedHostsAreReached(t *testing.T) {
	testkit.Program(t, "curl")
	var addresses []string
	for range 2 {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "served ") }))
		defer server.Close()
		addresses = append(addresses, server.Listener.Addr().String())
	}
	pool, allowed, decoy := newPool(t, 1), addresses[0], addresses[1]
	job := shell(`curl -fs "$1"; curl -fs "$2"; curl -fs --noproxy '*' "$2"; true`, allowed, decoy)
	if got := output(t, pool, job); got != "served served served " {
		t.Fatalf("without a sandbox: %q", got)
	}
	job.Sandbox.Hosts = []string{allowed}
	want := []sandbox.Violation{{Kind: "connect", Target: decoy, Count: 2, Hint: "add " + decoy + " to the rule's sandbox.network"}}
	for range 2 { // the runner keeps nothing of the first
		result, got := run(pool, boxed(t, sandbox.Strict, job))
		if diff := cmp.Diff(want, result.Violations); got != "served " || diff != "" {
			t.Errorf("output %q, violations: %s", got, diff)
		}
	}
}

func TestAViolationHoldsNoSecret(t *testing.T) {
	testkit.Program(t, "curl")
	// A name that is not listed is never looked up.
	job := shell(`curl -fs "$KEY.invalid"; curl -fs "$1$KEY.invalid"`, strings.Repeat("a.", 120))
	job.Sandbox.Hosts = []string{"allowed.invalid"}
	job.Leases = []lease.Lease{{Secret: secret(t, "key", "made-up-key-of-some-length"), Env: "KEY"}}
	result, _ := run(newPool(t, 1), boxed(t, sandbox.Strict, job))
	if len(result.Violations) != 2 {
		t.Fatalf("%+v", result)
	}
	for _, v := range result.Violations {
		if !strings.Contains(v.Target, "[redacted:key]") || strings.Contains(v.Target+v.Hint, "made-up") {
			t.Errorf("%+v", v)
		}
	}
}
