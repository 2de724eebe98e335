package client_test

import (
	"log"
	"os"
	"slices"
	"testing"

	"github.com/genesisguard/genesisguard/server"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// exampleT lets an example, which has no testing.T, set up a guard.
type exampleT struct {
	testing.TB
	cleanups []func()
}

func (*exampleT) Helper()            {}
func (*exampleT) Fatal(args ...any)  { log.Panic(args...) }
func (t *exampleT) Cleanup(f func()) { t.cleanups = append(t.cleanups, f) }

func startGuard() (stop func()) {
	t := &exampleT{}
	site := guardtest.New(t, "include: [files]")
	site.Serve(server.Options{})
	before, err := os.Getwd()
	guardtest.Must(t, err)
	guardtest.Must(t, os.Chdir(site.Workspace))
	guardtest.Must(t, os.Setenv("GENESISGUARD_SOCKET", site.Socket))
	guardtest.Must(t, os.Setenv("GENESISGUARD_IDENTITY", site.Identity("coder")))
	return func() {
		guardtest.Must(t, os.Chdir(before))
		for _, cleanup := range slices.Backward(t.cleanups) {
			cleanup()
		}
	}
}
