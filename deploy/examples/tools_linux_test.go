package examples_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/exec/testkit"
)

func TestGit(t *testing.T) {
	testkit.Program(t, "git")
	underEachGuard(t, func(_ *testing.T, s *site) {
		s.copy("git.yaml", "git.yaml")
		s.Write("workspace/notes.txt", "hello\n", 0o644)
		s.start("include: [./git.yaml]")
		s.succeeds("", "git", "init", "-q")
		s.succeeds("?? notes.txt", "git", "status", "--short")
		s.succeeds("", "git", "add", "notes.txt")
		s.succeeds("1 file changed", "git", "commit", "-m", "Add notes")
		s.succeeds("Build Agent: Add notes", "git", "log", "--format=%an: %s")
		s.succeeds("hello", "cat", "notes.txt")
	})
}

func TestGoIsWarmTheSecondTime(t *testing.T) {
	where, err := exec.Command(testkit.Program(t, "go"), "env", "GOROOT", "GOCACHE").Output()
	paths := strings.Split(strings.TrimSpace(string(where)), "\n")
	if err != nil || len(paths) != 2 || os.MkdirAll(paths[1], 0o755) != nil {
		t.Skipf("this user has no Go build cache: %v", err)
	}
	s := newSite(t)
	// The test's own cache spares it building the standard library.
	s.copy("go.yaml", "go.yaml", "/usr/local/go", paths[0], "/var/cache/agent/go-build", paths[1], "/var/cache/agent/go-mod", testkit.Dir(t))
	must(t, os.Mkdir(s.Path("bin"), 0o755))
	must(t, os.Symlink(paths[0]+"/bin/go", s.Path("bin/go")))
	s.Write("workspace/go.mod", "module m\n", 0o644)
	s.Write("workspace/m_test.go", "package m\nimport \"testing\"\nfunc TestM(*testing.T) {}\n// "+s.Dir, 0o644)
	s.start("include: [./go.yaml]")
	if first := s.succeeds("ok", "go", "test", "./..."); strings.Contains(first, "(cached)") {
		t.Errorf("the first run was cached: %s", first)
	}
	s.succeeds("(cached)", "go", "test", "./...")
	s.succeeds("", "go", "vet", "./...")
}

func TestPython(t *testing.T) {
	testkit.Program(t, "/usr/bin/python3")
	underEachGuard(t, func(_ *testing.T, s *site) {
		s.copy("python.yaml", "python.yaml")
		s.Write("tools/report", "#!/usr/bin/env python3\nimport sys\nprint(len(open(sys.argv[1]).readlines()), 'lines')\n", 0o755)
		s.Write("workspace/test_files.py", `import tempfile, unittest
class Files(unittest.TestCase):
    def test_write(self): tempfile.TemporaryFile().close(); open("made", "w").close()
`, 0o644)
		s.start("include: [./python.yaml]")
		s.succeeds("Ran 1 test", "python3", "-m", "unittest", "-v")
		s.succeeds("3 lines", s.Path("tools/report"), "test_files.py")
	})
}
