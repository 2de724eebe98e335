//go:build sdk

package scenarios

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/server/guardtest"
)

// installed returns a path in the directory where `make check-sdk` has installed the packages, outside the checkout.
func installed(t *testing.T, name string) string {
	dir := os.Getenv("GENESISGUARD_TEST_INSTALLED")
	if dir == "" {
		t.Fatal("run these tests with `make check-sdk`")
	}
	return filepath.Join(dir, name)
}

// program copies source to where it can import only the installed packages, and returns the command that runs it.
func program(t *testing.T, interpreter, name string, source []byte, args ...string) *exec.Cmd {
	if interpreter != "node" {
		interpreter = installed(t, interpreter+"/bin/python")
	}
	guardtest.Must(t, os.WriteFile(installed(t, name), source, 0o644))
	cmd := exec.CommandContext(t.Context(), interpreter, append([]string{installed(t, name)}, args...)...)
	cmd.Dir = installed(t, "")
	return cmd
}

func read(t *testing.T, path string) []byte {
	content, err := os.ReadFile(filepath.Join("../..", path))
	guardtest.Must(t, err)
	return content
}

func TestPython(t *testing.T) {
	for _, environment := range []string{"newest", "oldest"} {
		for _, flavour := range []string{"sync", "asyncio"} {
			t.Run(environment+"/"+flavour, func(t *testing.T) {
				t.Parallel()
				playAll(t, lineDriver(t, program(t, environment, environment+flavour+".py", read(t, "client/python/tests/driver.py"), flavour)))
			})
		}
	}
}

func TestTypeScript(t *testing.T) {
	t.Parallel()
	playAll(t, lineDriver(t, program(t, "node", "driver.mjs", read(t, "client/typescript/test/driver.js"))))
}

// TestEachLanguagesOwn runs what no scenario can say, such as how a package fits its language's files and streams.
func TestEachLanguagesOwn(t *testing.T) {
	for name, cmd := range map[string]*exec.Cmd{
		"python":     program(t, "newest", "test_client.py", read(t, "client/python/tests/test_client.py")),
		"typescript": program(t, "node", "client.test.mjs", read(t, "client/typescript/test/client.test.js")),
		"mcp":        program(t, "newest", "mcp_client.py", read(t, "client/python/tests/mcp_client.py")),
	} {
		t.Run(name, func(t *testing.T) {
			site := guardtest.New(t, guardYAML+"include: [files]")
			site.Start()
			cmd.Dir, cmd.Env = site.Workspace, site.Env()
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
		})
	}
}

// lineDriver drives a program that answers each line of JSON with any events, and then an outcome.
func lineDriver(t *testing.T, cmd *exec.Cmd) driver {
	calls, err := cmd.StdinPipe()
	guardtest.Must(t, err)
	output, err := cmd.StdoutPipe()
	guardtest.Must(t, err)
	cmd.Stderr = os.Stderr
	guardtest.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	reports := json.NewDecoder(output)
	reports.UseNumber()
	return func(t *testing.T, c call, event func(report)) report {
		defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
		guardtest.Must(t, json.NewEncoder(calls).Encode(c))
		for {
			var found report
			guardtest.Must(t, reports.Decode(&found))
			if found["event"] == nil {
				return found
			}
			event(found)
		}
	}
}
