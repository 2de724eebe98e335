package exec

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Only a process's own children are killed here. Until it reaps them their ids cannot pass to others, and as it is
// a subreaper, the children of those that it kills become its own.

const highestPID = 1 << 22

// change is what waitid says of a child; its pid is 0 if there is nothing to say.
type change struct {
	_, _, _, _, pid, _, status int32
	_                          [100]byte
}

// peek looks for a child in one of the given states, and reaps nothing. With pid 0 it looks at every child.
func peek(pid, states int) (c change, ours bool) {
	which := unix.P_PID
	if pid == 0 {
		which = unix.P_ALL
	}
	err := unix.Waitid(which, pid, (*unix.Siginfo)(unsafe.Pointer(&c)), states|unix.WNOHANG|unix.WNOWAIT|unix.WALL, nil)
	return c, err == nil
}

// numbered returns the numbers among a directory's names, highest first.
func numbered(dir string) (numbers []int) {
	file, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer file.Close()
	names, _ := file.Readdirnames(0)
	for _, name := range slices.Backward(names) {
		if number, err := strconv.Atoi(name); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// killChild kills an unreaped child, and the process group that it made, if it made one.
func killChild(pid int) {
	_ = unix.Kill(-pid, unix.SIGKILL)
	_ = unix.Kill(pid, unix.SIGKILL)
}

// killDescendants kills and reaps everything below a runner.
func killDescendants(reaped func(pid int, status unix.WaitStatus)) {
	for options := unix.WNOHANG; ; {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, options|unix.WALL, nil)
		switch options = unix.WNOHANG; {
		case errors.Is(err, unix.ECHILD):
			return
		case pid > 0 && !status.Stopped():
			reaped(pid, status)
		case killChildren():
			options = 0
		}
	}
}

// killChildren kills every child of a runner, and reports whether it found one.
func killChildren() (found bool) {
	try := func(pid int) {
		if _, ours := peek(pid, unix.WEXITED); ours {
			killChild(pid)
			found = true
		}
	}
	for _, pid := range numbered("/proc") {
		try(pid)
	}
	// With hidepid, /proc does not list a child that has made itself undumpable.
	for pid := 1; pid <= highestPID && !found; pid++ {
		try(pid)
	}
	return found
}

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
		pids := numbered("/proc")
		clean := len(pids) > 0 // or there was no descriptor to spare
		for _, pid := range pids {
			if _, ours := peek(pid, unix.WEXITED); !ours || pid == runner {
				continue
			}
			if session, _ := unix.Getsid(pid); session == runner || marked(pid) {
				killChild(pid)
				_, _ = unix.Wait4(pid, nil, unix.WNOHANG|unix.WALL, nil)
				clean = false
			}
		}
		return clean
	})
}
