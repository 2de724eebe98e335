package proctree

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Only a process's own children are killed here. Until it reaps them their ids cannot pass to others, and as it is
// a subreaper, the children of those that it kills become its own.

const highestPID = 1 << 22

// Change is what waitid says of a child; its PID is 0 if there is nothing to say.
type Change struct {
	_, _, _, _, PID, _, Status int32
	_                          [100]byte
}

// Peek looks for a child in one of the given states, and reaps nothing. With pid 0 it looks at every child.
func Peek(pid, states int) (c Change, ours bool) {
	which := unix.P_PID
	if pid == 0 {
		which = unix.P_ALL
	}
	err := unix.Waitid(which, pid, (*unix.Siginfo)(unsafe.Pointer(&c)), states|unix.WNOHANG|unix.WNOWAIT|unix.WALL, nil)
	return c, err == nil
}

// Numbered returns the numbers among a directory's names, highest first.
func Numbered(dir string) (numbers []int) {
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

// KillChild kills an unreaped child, and the process group that it made, if it made one.
func KillChild(pid int) {
	_ = unix.Kill(-pid, unix.SIGKILL)
	_ = unix.Kill(pid, unix.SIGKILL)
}

// KillDescendants kills and reaps everything below this process, which is a subreaper.
func KillDescendants(reaped func(pid int, status unix.WaitStatus)) {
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

// killChildren kills every child of this process, and reports whether it found one.
func killChildren() (found bool) {
	try := func(pid int) {
		if _, ours := Peek(pid, unix.WEXITED); ours {
			KillChild(pid)
			found = true
		}
	}
	for _, pid := range Numbered("/proc") {
		try(pid)
	}
	// With hidepid, /proc does not list a child that has made itself undumpable.
	for pid := 1; pid <= highestPID && !found; pid++ {
		try(pid)
	}
	return found
}
