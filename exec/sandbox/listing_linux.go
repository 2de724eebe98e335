package sandbox

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Granting the entries of a directory one by one is most of what a ruleset costs, so commands in close succession
// share the open entries. They are not kept for long, as an open file keeps its file system from being unmounted.
const (
	keepListings = 5 * time.Second
	maxKeptOpen  = 512
)

// entry is a file or directory, never a symlink, whose target is granted or not in its own right.
type entry struct {
	path   string
	fd     int // -1 if it is not kept open
	id     fileID
	dir    bool
	public bool // anyone may read it
}

type listing struct {
	id      fileID
	changed unix.Timespec
	entries []entry
}

// listings is locked while a ruleset is built.
var listings struct {
	sync.Mutex
	byDir map[string]listing
	open  int
}

func entriesOf(dir string) ([]entry, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(dir, &stat); err != nil {
		return nil, err
	}
	if kept, ok := listings.byDir[dir]; ok && kept.id == idOf(stat) && kept.changed == stat.Ctim {
		return kept.entries, nil
	}
	file, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.Readdirnames(0)
	if err != nil {
		return nil, err
	}
	keep := settled(stat.Ctim) && listings.open+len(names) <= maxKeptOpen
	fresh := listing{id: idOf(stat), changed: stat.Ctim}
	for _, name := range names {
		e := entry{path: filepath.Join(dir, name), fd: -1}
		if unix.Fstatat(int(file.Fd()), name, &stat, unix.AT_SYMLINK_NOFOLLOW|unix.AT_NO_AUTOMOUNT) != nil || stat.Mode&unix.S_IFMT == unix.S_IFLNK {
			continue
		}
		e.id, e.dir, e.public = idOf(stat), stat.Mode&unix.S_IFMT == unix.S_IFDIR, stat.Mode&unix.S_IROTH != 0
		if keep {
			e.fd, _ = openExact(e.path)
		}
		fresh.entries = append(fresh.entries, e)
	}
	if keep {
		keepListing(dir, fresh)
	}
	return fresh.entries, nil
}

func keepListing(dir string, fresh listing) {
	if listings.byDir == nil {
		listings.byDir = map[string]listing{}
		time.AfterFunc(keepListings, func() {
			listings.Lock()
			defer listings.Unlock()
			for _, kept := range listings.byDir {
				kept.close()
			}
			listings.byDir = nil
		})
	}
	listings.byDir[dir].close()
	listings.byDir[dir] = fresh
	listings.open += len(fresh.entries)
}

func (l listing) close() {
	for _, e := range l.entries {
		if e.fd >= 0 {
			closeFD(e.fd)
		}
	}
	listings.open -= len(l.entries)
}
