package server_test

import (
	"testing"

	"github.com/genesisguard/genesisguard/server"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// BenchmarkCommand has the guard and its client in one process, for -cpuprofile and -trace. The figures come from `make bench`.
func BenchmarkCommand(b *testing.B) {
	site := guardtest.New(b, "include: [git, files]\nrules: [{name: nothing, capability: run, command: /bin/true, consequence: reversible}]")
	site.Serve(server.Options{})
	agent := site.Client("coder")
	b.ReportAllocs()
	for b.Loop() {
		guardtest.Expect(b, agent, site.In("/bin/true"), "")
	}
}
