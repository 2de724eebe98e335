package guard

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"strings"

	"github.com/genesisguard/genesisguard/exec"
	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/rule"
)

const nobody = 65534

// userFor returns nil where the guard has no uid to give but its own.
func (s *settings) userFor(r *rule.Rule, peer policy.Peer) *exec.User {
	switch {
	case os.Geteuid() != 0:
		return nil
	case r.RunAs != "":
		return s.users[r.RunAs]
	case peer.Identified():
		return &exec.User{UID: peer.UID, GID: peer.GID, Groups: peer.Groups}
	}
	return &exec.User{UID: nobody, GID: nobody}
}

// checkLeaseUser covers the agents that are not the caller: any process of a command's uid can read its secret.
func (s *settings) checkLeaseUser(r *rule.Rule) error {
	runAs := s.users[r.RunAs]
	if len(r.Leases) == 0 || runAs == nil || int(runAs.UID) == os.Geteuid() {
		return nil
	}
	for name, agent := range s.Agents {
		if !agent.Confined && agent.UID != nil && *agent.UID == runAs.UID {
			return fmt.Errorf("it leases a secret to uid %d, and agent %s has that uid and could read it; give the rule a run_as of its own", runAs.UID, policy.Show(name))
		}
	}
	return nil
}

func (p *plan) whyThatUID() string {
	if p.job.User == nil || p.Rule.RunAs != "" || p.request.Peer.Identified() {
		return ""
	}
	return "; a root guard runs its port's commands as nobody, so put the program where anyone can run it, or start the guard as an ordinary user"
}

// lookUpUser reads a run_as: an account's name, or UID[:GID] for a uid that needs no account.
func lookUpUser(name string) (*exec.User, error) {
	uid, gid, _ := strings.Cut(name, ":")
	ids := []string{uid, cmp.Or(gid, uid)}
	if _, err := strconv.ParseUint(uid, 10, 32); err != nil {
		account, err := user.Lookup(name)
		if err != nil {
			return nil, fmt.Errorf("run_as: %w; name an account in /etc/passwd, or give UID:GID", err)
		}
		groups, err := account.GroupIds()
		if err != nil {
			return nil, fmt.Errorf("run_as: %w", err)
		}
		ids = append([]string{account.Uid, account.Gid}, groups...)
	}
	numbers := make([]uint32, len(ids))
	for i, id := range ids {
		n, err := strconv.ParseUint(id, 10, 32)
		if err != nil || n == 1<<32-1 { // to the kernel, -1 means "keep the present one"
			return nil, fmt.Errorf("run_as: %s is no uid or gid; name an account, or give UID:GID", policy.Show(id))
		}
		numbers[i] = uint32(n)
	}
	if own := os.Geteuid(); own != 0 && int(numbers[0]) != own {
		return nil, fmt.Errorf("run_as %s needs a guard that runs as root, and this one has uid %d; drop it, or start the guard as root", name, own)
	}
	return &exec.User{UID: numbers[0], GID: numbers[1], Groups: numbers[2:], KeepCapabilities: name == "root"}, nil
}

// DirectPeer is the peer of a call from this process.
func DirectPeer() policy.Peer {
	peer := policy.Peer{Transport: policy.TransportDirect, PID: os.Getpid(), UID: uint32(os.Geteuid()), GID: uint32(os.Getegid())}
	groups, _ := os.Getgroups() // without them, a command only has less
	for _, group := range groups {
		peer.Groups = append(peer.Groups, uint32(group))
	}
	return peer
}
