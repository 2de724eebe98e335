package sandbox

import (
	"time"

	"golang.org/x/sys/unix"
)

// maxAge bounds how long a change that no fact shows, such as a new mode of a file in /etc, goes unseen.
const maxAge = 30 * time.Second

// basis is what a ruleset was built from. Each fact is noted before its path is used, so a change in between
// shows as a change.
type basis struct {
	facts     map[string]fact
	builtAt   time.Time
	uncertain bool // something could have changed that the facts would not show
}

// fact is what a path was. The zero value is a path that is not there.
type fact struct {
	id      fileID
	changed unix.Timespec // only where the content counts
}

func factOf(path string, content bool) fact {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return fact{}
	}
	if content || stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		return fact{idOf(stat), stat.Ctim}
	}
	return fact{id: idOf(stat)}
}

// note records where a path leads and, with content, what is in that file or directory.
func (b *basis) note(path string, content bool) {
	end, links := follow(path)
	for _, link := range links {
		b.noteExact(link, false)
	}
	b.noteExact(end, content)
	if end != path {
		b.noteExact(path, false)
	}
}

func (b *basis) noteExact(path string, content bool) {
	if known, noted := b.facts[path]; noted && (!content || known.changed != unix.Timespec{}) {
		return
	}
	found := factOf(path, content)
	if known, noted := b.facts[path]; noted && known.id != found.id || !settled(found.changed) {
		b.uncertain = true
	}
	b.facts[path] = found
}

// settled reports whether another change would get another time. Some file systems keep only whole seconds.
func settled(changed unix.Timespec) bool {
	tick := 50 * time.Millisecond
	if changed.Nsec == 0 {
		tick = 2 * time.Second
	}
	return time.Since(time.Unix(changed.Unix())) > tick
}

func (b *basis) holds() bool {
	if b.uncertain || time.Since(b.builtAt) > maxAge {
		return false
	}
	for path, was := range b.facts {
		if factOf(path, was.changed != unix.Timespec{}) != was {
			return false
		}
	}
	return true
}
