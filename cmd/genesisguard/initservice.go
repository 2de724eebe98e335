package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/genesisguard/genesisguard/policy/quote"
)

// Where genesisguard.service and its socket unit have things.
const (
	serviceDir      = "/etc/genesisguard"
	serviceSocket   = "/run/genesisguard/guard.sock"
	serviceStateDir = "/var/lib/genesisguard"
)

func (s *site) prepareForService() error {
	switch {
	case s.dir != serviceDir || s.socket != "":
		return usagef("the service has its own places: with --service, DIR is %s and there is no --socket", serviceDir)
	case s.workspace == "" || s.agentUser == "":
		return usagef("--service needs --agent-user, and a --workspace under /srv or /home")
	}
	s.socket, s.stateDir = serviceSocket, serviceStateDir
	return nil
}

func (s *site) lookUpAgentUser() error {
	if os.Geteuid() != 0 {
		return errors.New("only root can give an identity to another account; run this as root")
	}
	account, err := user.Lookup(s.agentUser)
	if err != nil {
		return fmt.Errorf("--agent-user: %w; create the account first, with useradd", err)
	}
	syscall.Umask(0o022) // other accounts must read what is public
	s.agentAccount = account
	return nil
}

// giveToAgent hands over a directory that init has just made.
func (s *site) giveToAgent(dir string) error {
	if s.agentAccount == nil {
		return nil
	}
	uid, uidErr := strconv.Atoi(s.agentAccount.Uid)
	gid, gidErr := strconv.Atoi(s.agentAccount.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return err
	}
	entries, err := fs.Glob(os.DirFS(dir), "*")
	for _, name := range append(entries, ".") { // the directory last, so that its new owner cannot swap an entry
		err = errors.Join(err, os.Lchown(filepath.Join(dir, name), uid, gid))
	}
	return err
}

func (s *site) printServiceSteps() {
	fmt.Printf(`[OK] Wrote %[1]s/guard.yaml, its keys, an admin, and the agent %[2]s with authority for 7 days.

Share the workspace between the two accounts, and start the guard:
  setfacl -R -m u:genesisguard:rwX,u:%[3]s:rwX,d:u:genesisguard:rwX,d:u:%[3]s:rwX %[4]s
  systemctl enable --now genesisguard

Run a command as %[3]s:
  . %[1]s/agent.env && cd %[4]s
  genesisguard run -- ls -la

Answer held commands as root:
  . %[1]s/admin.env
  genesisguard holds watch
`, s.dir, s.agent, quote.Word(s.agentUser), quote.Word(s.workspace))
}
