package sandbox

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/exec/sandbox/sandboxtest"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

func TestEveryRouteIsClosed(t *testing.T) {
	for _, route := range sandboxtest.Routes() {
		t.Run(route.Name, func(t *testing.T) {
			secrets := testkit.Dir(t)
			argv := route.Attempt(t, secrets)
			atEachABI(t, func(t *testing.T, abi int) {
				for _, kind := range []string{"strict", "hosts", "open"} {
					j := newJob(t, argv...)
					j.Spec.ABI = abi
					want := sandboxtest.Refused
					switch kind {
					case "hosts":
						j.Spec.Hosts = []string{"allowed.test"}
					case "open":
						if j.Spec.Kind, j.Spec.Hide = Open, []string{secrets}; !route.Always {
							want = 0
						}
					}
					if o := j.run(t); o.Code != want {
						t.Errorf("%s: exit %d, want %d: %s", kind, o.Code, want, o.Output)
					}
				}
			})
		})
	}
}

func TestOldLevelsLackOnlyWhatTheySay(t *testing.T) {
	for _, route := range sandboxtest.Routes() {
		t.Run(route.Name, func(t *testing.T) {
			argv := route.Attempt(t, testkit.Dir(t))
			for abi := 1; abi <= abiTruncate; abi++ {
				j := newJob(t, argv...)
				j.Spec.ABI = abi
				want := sandboxtest.Refused
				if route.Name == "truncate" && strings.Contains(strings.Join(Level{ABI: abi}.Lacks(), ""), "truncate") {
					want = 0
				}
				if o := j.run(t); o.Code != want {
					t.Errorf("ABI %d: exit %d, want %d: %s", abi, o.Code, want, o.Output)
				}
			}
		})
	}
}

func TestNetworkAndUnixSocketsOpenOnlyTheirOwnRoutes(t *testing.T) {
	network := []string{"tcp", "udp", "listen-unbound", "netlink"}
	unixSockets := []string{"unix-path", "unix-abstract", "datagram-pair", "listen-abstract"}
	for _, route := range sandboxtest.Routes() {
		isNetwork := slices.Contains(network, route.Name)
		if !isNetwork && !slices.Contains(unixSockets, route.Name) {
			continue
		}
		j := newJob(t, route.Attempt(t, testkit.Dir(t))...)
		j.Spec.Network, j.Spec.UnixSockets = isNetwork, !isNetwork
		j.succeeds(t, "")
		j.Spec.Network, j.Spec.UnixSockets = !isNetwork, isNetwork
		j.refused(t)
	}
}

func TestSignalsWorkInside(t *testing.T) {
	atEachABI(t, func(t *testing.T, abi int) {
		j := shell(t, `sleep 600 & kill $!; wait $! || echo child $?
			trap 'echo group' USR1; kill -USR1 0; kill -USR1 -$$
			kill -0 $PPID 2>/dev/null || echo not the runner`)
		j.Spec.ABI = abi
		j.succeeds(t, "child 143\ngroup\ngroup\nnot the runner\n")
	})
}

func TestWithoutAListenerTheRestHolds(t *testing.T) {
	key := writeFile(t, testkit.Dir(t), "key", "made up")
	j := shell(t, "chmod 700 "+key+"; echo changed; ! cat "+key)
	j.NoListener = true
	j.succeeds(t, "changed")
	j.Spec.Hosts = []string{"allowed.test"}
	if o := j.run(t); !strings.Contains(o.Output, "cannot limit the network to hosts") {
		t.Errorf("hosts were not refused: %+v", o)
	}
	if lacks := (Level{ABI: abiTCP, noListener: os.ErrPermission}).Lacks(); len(lacks) != 3 {
		t.Errorf("want modes, hosts and signals, got %q", lacks)
	}
}
