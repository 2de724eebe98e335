package rule

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"syscall"
)

// Files is all that rules know of the file system. Paths are absolute. It is called concurrently.
type Files interface {
	Lstat(path string) (fs.FileInfo, error)
	Readlink(path string) (string, error)
	// LookPath finds a program on the guard's PATH, without resolving symlinks. It gives "" if there is none.
	LookPath(name string) string
	ReadFile(path string) ([]byte, error)
}

// The kernel's limits.
const (
	maxPath  = 4095
	maxLinks = 40
)

// place is where a name leads.
type place struct {
	target string // with every symlink followed
	entry  string // with a final symlink not followed: what rm and mv act on
	exists bool
	info   fs.FileInfo // of target; nil if it is missing, or a directory that was reached by . or ..
}

func (p place) isDir() bool {
	return p.exists && (p.info == nil || p.info.IsDir())
}

// resolve walks name from dir, itself resolved, one component at a time as the kernel does: so link/.. is the parent
// of the link's target, and a dangling link leads to where a write would land. Missing components count as
// directories yet to be made.
func resolve(files Files, dir, name string) (place, error) {
	if len(name) > maxPath {
		return place{}, syscall.ENAMETOOLONG
	}
	at := place{target: dir}
	if path.IsAbs(name) {
		at.target = "/"
	}
	missing, links := 0, 0
	for rest := name; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		rest = strings.TrimLeft(rest, "/")
		if part == "" || part == "." {
			continue
		}
		if part == ".." {
			at.target, at.info, missing = path.Dir(at.target), nil, max(missing-1, 0)
			continue
		}
		next := strings.TrimSuffix(at.target, "/") + "/" + part
		if missing > 0 {
			at.target, missing = next, missing+1
			continue
		}
		info, err := files.Lstat(next)
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
			at.target, at.info, missing = next, nil, 1
		case err != nil:
			return place{}, cause(err)
		case info.Mode()&fs.ModeSymlink == 0:
			at.target, at.info = next, info
		default:
			if links++; links > maxLinks {
				return place{}, syscall.ELOOP
			}
			link, err := follow(files, next)
			if err != nil {
				return place{}, err
			}
			if rest == "" && at.entry == "" {
				at.entry = next
			}
			if path.IsAbs(link) {
				at.target, at.info = "/", nil
			}
			rest = link + "/" + rest
		}
	}
	if at.entry == "" {
		at.entry = at.target
	}
	at.exists = missing == 0
	return at, nil
}

func follow(files Files, link string) (string, error) {
	if beneath("/proc", link) {
		return "", errors.New("links in /proc lead elsewhere for each process")
	}
	target, err := files.Readlink(link)
	return target, cause(err)
}

// cause drops the path from an error: it may be an agent's text, or lie where the agent cannot see.
func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// beneath reports whether a clean, absolute path is root or lies below it.
func beneath(root, name string) bool {
	rest, found := strings.CutPrefix(name, root)
	return found && root != "" && (rest == "" || rest[0] == '/' || root == "/")
}
