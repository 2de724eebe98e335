package sandbox

import (
	"slices"

	"golang.org/x/sys/unix"
)

// granted is what the supervisor needs to know of the ruleset.
type granted struct {
	writable    []tree
	programs    []fileID
	programDirs []string
}

// tree is a path and all beneath it, less some paths and the directories above those.
type tree struct {
	root string
	less hidden
}

type fileID struct{ dev, ino uint64 }

func idOf(stat unix.Stat_t) fileID { return fileID{stat.Dev, stat.Ino} }

func identify(fd int) fileID {
	var stat unix.Stat_t
	_ = unix.Fstat(fd, &stat)
	return idOf(stat)
}

func (g *granted) note(fd int, path string, less hidden, rights access) {
	switch rights {
	case write:
		g.writable = append(g.writable, tree{path, less})
	case shared:
		g.writable = append(g.writable, tree{path + "/", less})
	case execute:
		g.programs = append(g.programs, identify(fd))
	case execute | list:
		g.programDirs = append(g.programDirs, path)
	}
}

// writes reports whether a file's mode may be changed. A device's may not: others use it too.
func (g *granted) writes(path string, stat unix.Stat_t) bool {
	if kind := stat.Mode & unix.S_IFMT; kind == unix.S_IFCHR || kind == unix.S_IFBLK {
		return false
	}
	return slices.ContainsFunc(g.writable, func(t tree) bool {
		return within(path, t.root) && !t.less.covers(path) && t.less.below(path) == nil
	})
}

func (g *granted) executes(path string, stat unix.Stat_t) bool {
	return slices.Contains(g.programs, idOf(stat)) || hidden(g.programDirs).covers(path)
}
