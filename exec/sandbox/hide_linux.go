package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// hidden is a set of paths with no symlink above their last element.
type hidden []string

// resolveHidden gives, for each path, where it ends up and every symlink on the way there.
// The links count because whoever can repoint one chooses the file that the guard reads next.
func resolveHidden(paths []string) (all hidden, ends []string) {
	for _, path := range paths {
		end, links := follow(path)
		all, ends = append(append(all, links...), end), append(ends, end)
	}
	return all, ends
}

// follow resolves a path that need not exist.
func follow(path string) (end string, links []string) {
	if fd, err := openExact(path); err == nil {
		closeFD(fd)
		return filepath.Clean(path), nil
	}
	const maxLinks = 40 // as in the kernel
	end = "/"
	for rest := path; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(end, name)
		target, err := os.Readlink(next)
		if err != nil || len(links) == maxLinks {
			end = next
			continue
		}
		links = append(links, next)
		if filepath.IsAbs(target) {
			end = "/"
		}
		rest = target + "/" + rest
	}
	return end, links
}

// covers reports whether path is hidden or lies beneath something hidden.
func (h hidden) covers(path string) bool {
	return slices.ContainsFunc(h, func(dir string) bool { return within(path, dir) })
}

// below returns the hidden paths that lie beneath dir.
func (h hidden) below(dir string) hidden {
	var found hidden
	for _, path := range h {
		if path != dir && within(path, dir) {
			found = append(found, path)
		}
	}
	return found
}

// within reports whether path is dir or beneath it. A dir that ends in a slash stands only for what is beneath it.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || strings.HasSuffix(dir, "/"))
}
