package proctree

import (
	"os"
	"strconv"
	"strings"
)

// Process is where a process stands in the tree.
type Process struct{ PID, Parent, Group int }

// Find looks up a process or a thread.
func Find(pid int) (p Process, ok bool) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The name, in parentheses, may hold anything. State, parent and group follow it.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 3 {
		return Process{}, false
	}
	p.PID = pid
	p.Parent, _ = strconv.Atoi(fields[1])
	p.Group, _ = strconv.Atoi(fields[2])
	return p, true
}

// Beneath reports whether a process or thread descends from root.
func Beneath(pid, root int) bool {
	// When an ancestor ends during the walk, its children get a new parent, and the walk starts again.
	for range 3 {
		p, ok := Find(pid)
		for ok && p.Parent != root && p.Parent != 0 {
			p, ok = Find(p.Parent)
		}
		if ok {
			return p.Parent == root
		}
	}
	return false
}

// All lists every process that /proc shows.
func All() []Process {
	var all []Process
	for _, pid := range Numbered("/proc") {
		if p, ok := Find(pid); ok {
			all = append(all, p)
		}
	}
	return all
}
