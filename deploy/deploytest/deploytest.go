// Package deploytest runs the commands of the manual's page on deployment, for the tests of what it describes.
package deploytest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/server/guardtest"
)

// Version is what `make check-dist` builds.
const Version = "v0.0.1-check"

// Checkout returns a path in the checkout.
func Checkout(t testing.TB, name string) string {
	t.Helper()
	dir, err := os.Getwd()
	guardtest.Must(t, err)
	return filepath.Join(dir[:strings.LastIndex(dir, "/deploy")], name)
}

// Read returns a file's text.
func Read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	guardtest.Must(t, err)
	return string(text)
}

// Block returns the page's first code block that has these words.
func Block(t testing.TB, words string) string {
	t.Helper()
	for _, block := range regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(Read(t, Checkout(t, "docs/deploy.md")), -1) {
		if strings.Contains(block[1], words) {
			return block[1]
		}
	}
	t.Fatalf("the manual has no block with %q", words)
	return ""
}

// Shell runs scripts.
type Shell struct {
	T   testing.TB
	Dir string
	Env []string // added to the test's own
}

// Try returns all that a script printed. It stops at the first command that fails.
func (s Shell) Try(script string) (string, error) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = s.Dir, append(os.Environ(), s.Env...)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// Run ends the test unless the script succeeds and prints each of want.
func (s Shell) Run(script string, want ...string) string {
	s.T.Helper()
	return s.expect(true, script, want)
}

// Fail ends the test unless the script fails and prints each of want.
func (s Shell) Fail(script string, want ...string) {
	s.T.Helper()
	s.expect(false, script, want)
}

func (s Shell) expect(success bool, script string, want []string) string {
	s.T.Helper()
	output, err := s.Try(script)
	met := success == (err == nil)
	for _, text := range want {
		met = met && strings.Contains(output, text)
	}
	if !met {
		s.T.Fatalf("%s\nwant success %v and %q, got %v:\n%s", script, success, want, err, output)
	}
	return output
}
