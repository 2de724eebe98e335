package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/genesisguard/genesisguard/client"
	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/config"
)

//go:embed init.yaml
var configTemplate string

// site is a directory that init fills.
type site struct {
	dir, workspace, agent, guard, socket string
	include                              []string
	stateDir, agentUser                  string
	agentAccount                         *user.User
	service                              bool
}

func initCommand() *cobra.Command {
	var s site
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Write a working configuration, its keys, an admin and an agent",
		Example: `  genesisguard init demo
  genesisguard init ~/.config/genesisguard --workspace ~/src/project
  genesisguard init /etc/genesisguard --service --agent-user coder --workspace /srv/work`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			if s.dir, err = filepath.Abs(args[0]); err != nil {
				return err
			}
			if !regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`).MatchString(s.agent) || s.agent == "guard" || s.agent == "operator" {
				return usagef("--agent names files, so it takes letters, digits, '.', '_' and '-', and neither guard nor operator")
			}
			if s.service {
				err = s.prepareForService()
			}
			if err == nil && s.agentUser != "" {
				err = s.lookUpAgentUser()
			}
			if err != nil {
				return err
			}
			if err := s.create(); err != nil {
				return err
			}
			s.printNextSteps(args[0])
			return nil
		},
	}
	cmd.Flags().StringVar(&s.workspace, "workspace", "", "the `directory` that commands work in (default DIR/workspace)")
	cmd.Flags().StringVar(&s.agent, "agent", "coder", "the agent's `id`")
	cmd.Flags().StringVar(&s.guard, "guard", "guard-1", "the guard's `id`")
	cmd.Flags().StringVar(&s.socket, "socket", "", "`path` of the guard's socket (default DIR/guard.sock)")
	cmd.Flags().StringSliceVar(&s.include, "include", []string{"git", "files"}, "the rule `packs`: git, files, kubectl, systemd")
	cmd.Flags().StringVar(&s.agentUser, "agent-user", "", "the agent's `account`, which gets its identity and a new workspace (needs root)")
	cmd.Flags().BoolVar(&s.service, "service", false, "set up for the systemd service, with root as the admin")
	return cmd
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

// create leaves nothing of its own behind if it fails, and touches nothing that was there.
func (s *site) create() (err error) {
	own := []string{"guard.yaml", "keys", "agents", "state", "admin.token", "admin.env", "agent.env"}
	for _, name := range own {
		if _, err := os.Lstat(s.path(name)); err == nil {
			return fmt.Errorf("%s exists already, and nothing was changed; name a new directory", s.path(name))
		}
	}
	defer func() {
		for _, name := range own {
			if err != nil {
				_ = os.RemoveAll(s.path(name))
			}
		}
	}()
	identity := s.path("agents/" + s.agent)
	if err := errors.Join(s.settlePaths(), os.MkdirAll(s.path("agents"), 0o755), os.Mkdir(identity, 0o700)); err != nil {
		return err
	}
	_, guardErr := createKeyPair(s.path("keys/guard.key"), s.path("keys/guard.pub"), s.guard)
	_, agentErr := createKeyPair(filepath.Join(identity, "agent.key"), s.path("keys/"+s.agent+".pub"), s.agent)
	operator, operatorErr := createKeyPair(s.path("keys/operator.key"), s.path("keys/operator.pub"), "operator")
	digest, bearerErr := createBearer(s.path("admin.token"))
	if err := cmp.Or(guardErr, agentErr, operatorErr, bearerErr); err != nil {
		return err
	}
	exports := func(name, value string) []byte {
		return fmt.Appendf(nil, "export GENESISGUARD_SOCKET=%s\nexport %s=%s\n", shellWord(s.socket), name, shellWord(value))
	}
	err = cmp.Or(createFile(s.path("guard.yaml"), s.configuration(digest), 0o644),
		createFile(s.path("agent.env"), exports("GENESISGUARD_IDENTITY", identity), 0o644),
		createFile(s.path("admin.env"), exports("GENESISGUARD_ADMIN_TOKEN_FILE", s.path("admin.token")), 0o644))
	if err != nil {
		return err
	}
	// Whether this kernel can sandbox is for start to say: the files may be meant for another machine.
	a := authority{key: operator, identity: identity, lifetime: defaultLifetime}
	if err := a.takeFromConfig(s.path("guard.yaml")); err != nil {
		return err
	}
	if _, _, err := check(sourceFor(s.path("guard.yaml"), config.Flags{NoSandbox: true})); err != nil {
		return fmt.Errorf("%w. Put DIR outside the workspace, such as ~/.config/genesisguard", err)
	}
	if _, _, err := a.issue(); err != nil {
		return err
	}
	return s.giveToAgent(identity)
}

func (s *site) settlePaths() (err error) {
	if s.workspace == "" {
		s.workspace = s.path("workspace")
	}
	const longestSocketPath = 103
	if s.socket == "" && len(s.path("guard.sock")) > longestSocketPath {
		s.socket = filepath.Join(filepath.Dir(client.DefaultSocket()), signed.Digest([]byte(s.dir))[:8]+".sock")
	}
	if s.socket, err = filepath.Abs(cmp.Or(s.socket, s.path("guard.sock"))); err != nil {
		return err
	}
	if s.workspace, err = filepath.Abs(s.workspace); err != nil {
		return err
	}
	if isDir(s.workspace) {
		return nil
	}
	return cmp.Or(os.MkdirAll(s.workspace, 0o755), s.giveToAgent(s.workspace))
}

func (s *site) configuration(bearerDigest string) []byte {
	relative := func(path string) string { return yamlWord(strings.TrimPrefix(path, s.dir+"/")) }
	name, email := cmp.Or(gitSetting("user.name"), s.agent), cmp.Or(gitSetting("user.email"), s.agent+"@localhost")
	packs := make([]string, len(s.include))
	for i, pack := range s.include {
		packs[i] = yamlWord(pack)
	}
	values := map[string]string{
		"guard": yamlWord(s.guard), "agent": s.agent, "socket": relative(s.socket), "workspace": relative(s.workspace),
		"bearer": bearerDigest, "include": strings.Join(packs, ", "), "name": yamlWord(name), "email": yamlWord(email),
		"state": cmp.Or(s.stateDir, "state"),
	}
	if s.agentAccount != nil {
		values["agent_uid"], values["admin_uid"] = ", uid: "+s.agentAccount.Uid, ", uid: 0"
	}
	return []byte(os.Expand(configTemplate, func(key string) string { return values[key] }))
}

// gitSetting is empty where git or the setting is missing.
func gitSetting(key string) string {
	value, _ := exec.Command("git", "config", "--get", key).Output()
	return strings.TrimSpace(string(value))
}

func yamlWord(text string) string {
	if text != "null" && regexp.MustCompile(`^[a-z/][\w./@-]*$`).MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// shellWord quotes for any POSIX shell.
func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func (s *site) printNextSteps(dir string) {
	if s.service {
		s.printServiceSteps()
		return
	}
	in := func(name string) string {
		if path := filepath.Join(dir, name); strings.Contains(path, "/") {
			return quote.Word(path)
		}
		return "./" + name
	}
	fmt.Printf(`[OK] Wrote %s, its keys, an admin, and the agent %s with authority for 7 days.

Start the guard:
  genesisguard start --config %[1]s

Run a command as the agent:
  . %[3]s && cd %[4]s
  genesisguard run -- ls -la

Answer held commands as the admin:
  . %[5]s
  genesisguard holds watch
`, in("guard.yaml"), s.agent, in("agent.env"), quote.Word(s.workspace), in("admin.env"))
}
