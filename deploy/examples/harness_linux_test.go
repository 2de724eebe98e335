// Package examples_test runs the example rule files with the built binary and the real tools.
package examples_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// Made-up uids, which need no accounts.
const agentUID, leaseUID, ordinaryUID = 61001, 61002, 61003

var must = guardtest.Must

func TestMain(m *testing.M) { guardtest.Main(m) }

// site is a guard and its agent under chosen uids.
type site struct {
	*guardtest.Site
	guardUID, agentUID int
	guard              *guardtest.Process
}

// newSite has both under the test's own uid.
func newSite(t *testing.T) *site {
	if level := sandbox.Probe(); level.Lacks() != nil {
		testkit.Missing(t, "this kernel lacks %v", level.Lacks())
	}
	s := &site{Site: guardtest.New(t, ""), guardUID: os.Geteuid(), agentUID: os.Geteuid()}
	s.Issue("coder", func(token *signed.Token, _ *signed.Decision) {
		token.Capabilities = append([]string{"go", "python", "api.read", "git.push"}, token.Capabilities...)
	})
	return s
}

func underEachGuard(t *testing.T, test func(t *testing.T, s *site)) {
	t.Run("ordinary guard", func(t *testing.T) {
		s := newSite(t)
		if s.guardUID == 0 {
			s.guardUID, s.agentUID = ordinaryUID, ordinaryUID
		}
		test(t, s)
	})
	t.Run("root guard", func(t *testing.T) {
		testkit.Root(t)
		s := newSite(t)
		s.agentUID = agentUID
		test(t, s)
	})
}

// copy puts an example into the site, corrected as its user would: each old text is followed by its new one.
func (s *site) copy(example, to string, corrections ...string) {
	text, err := os.ReadFile(example)
	must(s.T, err)
	corrections = append(corrections, "/srv/work", s.Workspace, "/opt/tools", s.Path("tools"))
	s.Write(to, strings.NewReplacer(corrections...).Replace(string(text)), 0o755)
}

// runAs is what a leasing rule adds under a root guard.
func (s *site) runAs() string {
	if s.guardUID != 0 {
		return ""
	}
	return fmt.Sprintf(`run_as: "%d",`, leaseUID)
}

func (s *site) start(yaml string, flags ...string) {
	s.Configure(fmt.Sprintf("%s\nallow_uids: [%d, %d]\npath: /usr/local/bin:/usr/bin:/bin:%s", yaml, s.agentUID, os.Geteuid(), s.Path("bin")))
	if os.Geteuid() == 0 {
		s.Give(s.guardUID, ".")
		s.Give(s.agentUID, "agents", "workspace")
	}
	s.guard = s.Launch(guardtest.As(s.guardUID, s.Command(append([]string{"start", "--config", s.Config}, flags...)...)))
}

func (s *site) run(args ...string) (code int, output string) {
	return guardtest.Outcome(guardtest.As(s.agentUID, s.Command(append([]string{"run"}, args...)...)))
}

func (s *site) succeeds(want string, args ...string) string {
	s.T.Helper()
	code, output := s.run(args...)
	if code != 0 || !strings.Contains(output, want) {
		s.T.Fatalf("%q: exit %d, output %q; want success and %q", args, code, output, want)
	}
	return output
}

// wantNowhere searches what the agent saw and all of the site but its secrets: state, records, workspace and the guard's output.
func (s *site) wantNowhere(secret string, seen ...string) {
	s.T.Helper()
	if text := strings.Join(seen, "\n"); strings.Contains(text, secret) {
		s.T.Errorf("the agent saw the secret: %s", text)
	}
	must(s.T, filepath.WalkDir(s.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Dir(path) != s.Path("secrets") {
			if content, _ := os.ReadFile(path); strings.Contains(string(content), secret) {
				s.T.Errorf("the secret is in %s", path)
			}
		}
		return nil
	}))
}
