package notify

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// identity makes a privileged thread act on files as the caller would, so that it lends the caller nothing.
type identity struct {
	own     capabilities
	assumed string
}

type capabilities [2]unix.CapUserData

func newIdentity() *identity {
	var id identity
	_ = unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &id.own[0])
	return &id
}

func (id *identity) assume(c *Call) error {
	if id.own == (capabilities{}) {
		return nil // so the caller, our descendant under no_new_privs, is the same user
	}
	status, err := c.fields("status")
	if err != nil {
		return err
	}
	wanted := strings.Join([]string{status("Uid"), status("Gid"), status("Groups"), status("CapEff")}, ";")
	if wanted == id.assumed && strings.Trim(status("CapEff"), "0") == "" {
		return nil
	}
	id.assumed = ""
	uids, gids := numbers(status("Uid")), numbers(status("Gid"))
	effective, err := strconv.ParseUint(status("CapEff"), 16, 64)
	if err != nil || len(uids) != 4 || len(gids) != 4 {
		return errors.New("unexpected process status")
	}
	if err := id.raise(^uint64(0)); err != nil {
		return err
	}
	if effective != 0 && !c.sharesUserNamespace() {
		effective = 0
	}
	if err := setFileIDs(uids[3], gids[3], numbers(status("Groups"))); err != nil {
		return err
	}
	if err := id.raise(effective | 1<<unix.CAP_SYS_PTRACE); err != nil {
		return err
	}
	id.assumed = wanted
	return nil
}

// raise makes those of the thread's permitted capabilities effective that are in the set, and no others.
func (id *identity) raise(set uint64) error {
	next := id.own
	next[0].Effective = next[0].Permitted & uint32(set)
	next[1].Effective = next[1].Permitted & uint32(set>>32)
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &next[0])
}

// setFileIDs changes this thread alone, unlike the functions of package syscall.
func setFileIDs(uid, gid int, groups []int) error {
	if current, _ := unix.Getgroups(); !slices.Equal(current, groups) {
		if err := unix.Setgroups(groups); err != nil {
			return err
		}
	}
	// These two report no failure, only the id that was in force before.
	_, _ = unix.SetfsgidRetGid(gid)
	_, _ = unix.SetfsuidRetUid(uid)
	gotGID, _ := unix.SetfsgidRetGid(-1)
	gotUID, _ := unix.SetfsuidRetUid(-1)
	if gotUID != uid || gotGID != gid {
		return unix.EPERM
	}
	return nil
}

// sharesUserNamespace tells real capabilities from those that anyone has in a namespace of their own.
func (c *Call) sharesUserNamespace() bool {
	var theirs, ours unix.Stat_t
	err := unix.Stat("/proc/self/ns/user", &ours)
	return errors.Is(err, os.ErrNotExist) || err == nil && unix.Fstatat(c.proc, "ns/user", &theirs, 0) == nil && theirs.Ino == ours.Ino
}

func numbers(text string) []int {
	var all []int
	for word := range strings.FieldsSeq(text) {
		number, _ := strconv.Atoi(word)
		all = append(all, number)
	}
	return all
}
