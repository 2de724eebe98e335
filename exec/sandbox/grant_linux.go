package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

func (r *ruleset) grantPrograms(s Spec) {
	if s.Kind == Open && s.Exec == nil {
		return
	}
	for _, program := range append(slices.Clip(s.Exec), s.Program) {
		// A missing link is left for the kernel to refuse: the command may never start this program.
		r.basis.note(program, true)
		chain, err := Chain(program, s.Path)
		for _, link := range chain {
			r.basis.note(link, true)
			r.basis.uncertain = r.basis.uncertain || err != nil || !filepath.IsAbs(program) || filepath.Base(link) == "env" // these search PATH
			r.grant(link, execute, r.hide)
		}
		if chain == nil && program != s.Program && filepath.IsAbs(program) {
			if info, err := os.Stat(program); err == nil && info.IsDir() {
				r.grant(program, execute|list, r.hide)
			}
		}
	}
}

// grantNamed grants a Read or Write path, without trusting a symlink that a command could have planted.
func (r *ruleset) grantNamed(path string, rights access, s Spec) {
	path, inHidden := filepath.Clean(path), false
	for i, dir := range s.Hide {
		if dir = filepath.Clean(dir); path != dir && within(path, dir) {
			path, inHidden = filepath.Join(r.hideEnds[i], path[len(dir):]), true
			break
		}
	}
	r.basis.note(path, false)
	fd, err := openExact(path)
	if errors.Is(err, unix.ELOOP) && !inHidden {
		var links []string
		if path, links = follow(path); leaves(links, path, slices.Concat(s.Read, s.Write)) {
			return
		}
		fd, err = openExact(path)
	}
	switch {
	case err != nil:
		r.skip(path, err)
	case slices.Contains(r.hide, path) || r.hide.covers(path) && !inHidden:
		closeFD(fd)
	default:
		r.grantOpened(fd, path, rights, r.hide)
	}
}

// leaves reports whether one of the links lies in a named directory, and the end that they lead to does not.
func leaves(links []string, end string, named []string) bool {
	return slices.ContainsFunc(named, func(dir string) bool {
		dir, _ = follow(dir)
		return hidden(links).below(dir) != nil && !within(end, dir)
	})
}

// grant gives rights beneath path, less what is hidden there.
func (r *ruleset) grant(path string, rights access, hide hidden) {
	r.basis.note(path, false)
	fd, err := openExact(path)
	if errors.Is(err, unix.ELOOP) {
		path, _ = follow(path)
		fd, err = openExact(path)
	}
	switch path = filepath.Clean(path); {
	case err != nil:
		r.skip(path, err)
	case hide.covers(path):
		closeFD(fd)
	default:
		r.grantOpened(fd, path, rights, hide)
	}
}

func (r *ruleset) grantOpened(fd int, path string, rights access, hide hidden) {
	defer closeFD(fd)
	below := hide.below(path)
	r.granted.note(fd, path, below, rights)
	if below == nil {
		r.add(fd, rights)
		return
	}
	r.add(fd, rights&list)
	r.grantAround(path, below, rights)
}

// grantAround grants the entries of dir one by one, as Landlock cannot take back part of a grant.
func (r *ruleset) grantAround(dir string, hide hidden, rights access) {
	r.basis.noteExact(dir, true)
	entries, err := entriesOf(dir)
	if err != nil {
		r.skip(dir, err)
	}
	// A rule is tied to an inode, so granting a hard link would grant the hidden name as well.
	var secret []fileID
	for _, e := range entries {
		if slices.Contains(hide, e.path) {
			secret = append(secret, e.id)
		}
	}
	for _, e := range entries {
		switch {
		case slices.Contains(secret, e.id):
		case !e.dir:
			r.addEntry(e, rights&fileRights)
		case hide.below(e.path) != nil:
			r.grantAround(e.path, hide.below(e.path), rights)
		default:
			r.addEntry(e, rights)
		}
	}
}

func (r *ruleset) addEntry(e entry, rights access) {
	if e.fd >= 0 {
		r.add(e.fd, rights)
	} else if fd, err := openExact(e.path); err != nil {
		r.skip(e.path, err)
	} else {
		r.add(fd, rights)
		closeFD(fd)
	}
}
