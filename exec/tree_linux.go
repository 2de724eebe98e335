package exec

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/proctree"
)

// A dead runner's orphans must be told from the other children of the guard's process, even after setsid. So each
// command gets a hard RLIMIT_LOCKS below the guard's: Linux does not enforce that limit, descendants inherit it,
// and only CAP_SYS_RESOURCE can raise it again.

func commandMark() (unix.Rlimit, error) {
	var own unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_LOCKS, &own)
	mark := min(max(own.Max, 1), 1<<31) - 1
	return unix.Rlimit{Cur: mark, Max: mark}, err
}

func marked(pid int) bool {
	var own unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_LOCKS, &own) != nil {
		return false
	}
	limits, _ := os.ReadFile(fmt.Sprintf("/proc/%d/limits", pid))
	_, row, _ := strings.Cut(string(limits), "Max file locks")
	var soft, hard uint64
	_, err := fmt.Sscan(row, &soft, &hard)
	return err == nil && hard < own.Max
}

// sweeping keeps one sweep from reaping a child that another is about to kill.
var sweeping sync.Mutex

// killOrphans kills and reaps what has passed to the guard from a runner that is dead but not yet reaped.
func killOrphans(runner int) {
	waitFor(grace, func() bool {
		sweeping.Lock()
		defer sweeping.Unlock()
		pids := proctree.Numbered("/proc")
		clean := len(pids) > 0 // or there was no descriptor to spare
		for _, pid := range pids {
			if _, ours := proctree.Peek(pid, unix.WEXITED); !ours || pid == runner {
				continue
			}
			if session, _ := unix.Getsid(pid); session == runner || marked(pid) {
				proctree.KillChild(pid)
				_, _ = unix.Wait4(pid, nil, unix.WNOHANG|unix.WALL, nil)
				clean = false
			}
		}
		return clean
	})
}
