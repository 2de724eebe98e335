package guardtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/genesisguard/genesisguard/exec/testkit"
	"github.com/genesisguard/genesisguard/server"
	"github.com/genesisguard/genesisguard/server/config"
)

var builtIn string

var build = sync.OnceValues(func() (path string, err error) {
	if builtIn, err = os.MkdirTemp("", "gg-bin"); err != nil {
		return "", err
	}
	path = filepath.Join(builtIn, "genesisguard")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", path, "github.com/genesisguard/genesisguard/cmd/genesisguard")
	if built := os.Getenv("GENESISGUARD_TEST_BINARY"); built != "" {
		cmd = exec.Command("cp", built, path) // it may lie where other uids cannot go
	}
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, errors.Join(os.Chmod(builtIn, 0o755), os.Chmod(path, 0o755))
})

// Main is the TestMain of a package that uses Binary.
func Main(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(builtIn)
}

// Binary returns a copy of the genesisguard that GENESISGUARD_TEST_BINARY names, or else builds one, once.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	Must(t, err)
	return path
}

// Env is an environment in which the binary is on PATH and calls the site's guard, as coder and as admin.
func (s *Site) Env() []string {
	return append(os.Environ(), "PATH="+filepath.Dir(Binary(s.T))+":"+os.Getenv("PATH"), "GENESISGUARD_SOCKET="+s.Socket,
		"GENESISGUARD_IDENTITY="+s.Identity("coder"), "GENESISGUARD_ADMIN_TOKEN_FILE="+s.Path("keys/admin.token"))
}

// Command is the binary with these arguments, in the workspace and Env.
func (s *Site) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(Binary(s.T), args...)
	cmd.Dir, cmd.Env = s.Workspace, s.Env()
	return cmd
}

// Process is a guard that runs as the built binary.
type Process struct {
	*exec.Cmd
	output string
	ended  chan struct{}
}

// Start runs `start --config` with these further flags, and returns once the guard listens.
func (s *Site) Start(flags ...string) *Process {
	s.T.Helper()
	return s.Launch(s.Command(append([]string{"start", "--config", s.Config}, flags...)...))
}

// Launch is Start for a command that the test has made itself.
func (s *Site) Launch(cmd *exec.Cmd) *Process {
	s.T.Helper()
	output, err := os.CreateTemp(s.Dir, "guard-*.log")
	Must(s.T, err)
	defer output.Close()
	p := &Process{Cmd: cmd, output: output.Name(), ended: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = output, output
	Must(s.T, cmd.Start())
	go func() {
		_ = cmd.Wait()
		close(p.ended)
	}()
	s.T.Cleanup(func() {
		if p.Stop(syscall.SIGKILL); s.T.Failed() {
			s.T.Logf("the guard said:\n%s", p.Output())
		}
	})
	testkit.Eventually(s.T, "the guard listens", func() bool {
		select {
		case <-p.ended:
			s.T.Fatal("the guard did not start")
		default:
		}
		return strings.Contains(p.Output(), "Press Ctrl-C")
	})
	return p
}

// Stop sends a signal, waits for the guard's end, and returns its exit code.
func (p *Process) Stop(signal syscall.Signal) int {
	_ = p.Process.Signal(signal) // it may have ended already
	<-p.ended
	return p.ProcessState.ExitCode()
}

// Output returns all that the guard has printed.
func (p *Process) Output() string {
	text, _ := os.ReadFile(p.output)
	return string(text)
}

// Serve runs the guard inside the test's process, where the race detector sees it. Stop may be called early.
func (s *Site) Serve(options server.Options) (daemon *server.Server, stop func()) {
	s.T.Helper()
	daemon, err := server.Start(config.Source{File: s.Config}, options)
	Must(s.T, err)
	stop = sync.OnceFunc(func() {
		now, cancel := context.WithCancel(context.Background())
		cancel()
		Must(s.T, daemon.Stop(now))
	})
	s.T.Cleanup(stop)
	return daemon, stop
}
