package main

import (
	"bufio"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/genesisguard/genesisguard/client"
	"github.com/genesisguard/genesisguard/policy/signed"
)

const program = "/bin/true"

// rules go on top of what `init` writes, the git and files packs included.
const rules = `
port: 0
decisions: [decision.json]
rules:
  - {name: nothing, capability: bench, command: ` + program + `, consequence: reversible}
  - {name: zeros, capability: bench, command: head -c 1073741824 /dev/zero, consequence: reversible}
`

// stage is our guard and Genesis Mesh's, with one agent whose authority both honour.
type stage struct {
	dir, workspace       string
	guard                *exec.Cmd
	started              []*exec.Cmd
	ourPort, pythonsPort string

	key      ed25519.PrivateKey
	token    *signed.Token
	decision *signed.Decision
}

func newStage() *stage {
	// /tmp is often in memory, where a commit would cost nothing.
	s := &stage{dir: must(os.MkdirTemp("/var/tmp", "genesisguard-bench"))}
	s.workspace = s.path("workspace")
	check(os.Chmod(s.dir, 0o755))
	check(exec.Command(*binary, "init", s.dir).Run())
	check(os.WriteFile(s.path("guard.yaml"), append(must(os.ReadFile(s.path("guard.yaml"))), rules...), 0o644))
	// Genesis Mesh knows no guard: constraint, so this token is issued afresh without one.
	check(os.Remove(s.path("agents/coder/token.json")))
	check(exec.Command(*binary, "issue", "--key", s.path("keys/operator.key"), "--issuer", "operator", "--agent", "coder",
		"--capability", "bench", "--identity", s.path("agents/coder")).Run())
	s.key = must(signed.ReadPrivateKey(s.path("agents/coder/agent.key")))
	s.token = must(signed.ParseToken(must(os.ReadFile(s.path("agents/coder/token.json")))))
	s.decision = must(signed.ParseDecision(must(os.ReadFile(s.path("agents/coder/decision.json")))))
	check(os.WriteFile(s.path("decision.json"), s.decision.JSON(), 0o644))
	for name, value := range map[string]string{"SOCKET": "guard.sock", "IDENTITY": "agents/coder", "ADMIN_TOKEN_FILE": "admin.token"} {
		check(os.Setenv("GENESISGUARD_"+name, s.path(value)))
	}
	check(os.Chdir(s.workspace))

	s.guard, s.ourPort = s.start(*binary, "start", "--config", s.path("guard.yaml"))
	if *mesh != "" {
		operator := "operator=" + s.path("keys/operator.pub")
		_, s.pythonsPort = s.start(*mesh, "trust", "guard", "start", "--guard-sovereign", "guard-1", "--signing-key", s.path("keys/guard.key"),
			"--agent-key", "coder="+s.path("keys/coder.pub"), "--operator-key", operator, "--token-issuer-key", operator,
			"--decision", s.path("decision.json"), "--command-allowlist", program)
	}
	return s
}

func (s *stage) path(name string) string { return filepath.Join(s.dir, name) }

func (s *stage) start(argv ...string) (cmd *exec.Cmd, address string) {
	cmd = exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "PYTHONUNBUFFERED=1"), must(os.Create(s.path(filepath.Base(argv[0])+".log")))
	stdout := must(cmd.StdoutPipe())
	check(cmd.Start())
	s.started = append(s.started, cmd)
	words := strings.Fields(must(bufio.NewReader(stdout).ReadString('\n')))
	return cmd, words[len(words)-1]
}

func (s *stage) close() {
	for _, cmd := range s.started {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	}
	check(os.RemoveAll(s.dir))
}

// action is one command, from the caller's first step to its last.
type action func() error

func process(argv ...string) action {
	path := must(exec.LookPath(argv[0]))
	return func() error { return (&exec.Cmd{Path: path, Args: argv}).Run() }
}

func (s *stage) sdk() action {
	agent := must(client.Dial(client.Config{}))
	return func() error {
		_, err := agent.Run(context.Background(), client.Command{Argv: []string{program}})
		return err
	}
}

func (s *stage) refusal() action {
	agent := must(client.Dial(client.Config{}))
	return func() error {
		_, err := agent.Run(context.Background(), client.Command{Argv: []string{"cat", "/etc/shadow"}})
		if _, refused := errors.AsType[*client.RefusedError](err); !refused {
			return fmt.Errorf("the command was not refused: %w", err)
		}
		return nil
	}
}

// json is the same client for both guards.
func (s *stage) json(address string) action {
	return func() error {
		request := &signed.Request{
			ID: signed.NewID(), Agent: "coder", Capability: "bench", DecisionID: s.decision.ID, Token: s.token,
			Command: []string{program}, RequestedAt: signed.At(time.Now()),
		}
		request.Sign(s.key, "coder")
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		defer conn.Close()
		if _, err := conn.Write(request.JSON()); err != nil {
			return err
		}
		reply, err := io.ReadAll(conn)
		if err == nil && !strings.Contains(string(reply), `"subprocess_exit_code":0`) {
			return fmt.Errorf("no receipt: %s", reply)
		}
		return err
	}
}
