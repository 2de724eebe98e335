package rule

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
)

// site judges the values of one command by where it runs.
type site struct {
	*request
	workspace string
	dirs      []workDir // the first, then one for each option like -C
}

// workDir is the directory that holds for the arguments after argv[index].
type workDir struct {
	path  string
	index int
}

func (s *site) finalDir() string {
	return s.dirs[len(s.dirs)-1].path
}

// followOptions checks the values of options, first those that change directory.
func (s *site) followOptions(values []value) *failure {
	for _, v := range values {
		if v.arg == nil || !v.arg.Chdir {
			continue
		}
		// -C=x has two readings, and the paths after it can be judged from only one.
		if strings.HasPrefix(v.text, "=") {
			return fail(atValue, v.index, "%s is ambiguous; put the directory in an argument of its own", shown(s.argv[v.index]))
		}
		if f := s.fits(v); f != nil {
			return f
		}
		at, err := s.resolve(s.finalDir(), v.text)
		if err != nil {
			return fail(atValue, v.index, "%s cannot be followed: %v", shown(v.text), err)
		}
		s.dirs = append(s.dirs, workDir{at.target, v.index})
	}
	for _, v := range values {
		if v.arg != nil && !v.arg.Chdir {
			if f := s.fits(v); f != nil {
				return f
			}
		}
	}
	return nil
}

// bases are the directories that a relative path may be read from. One that stands before a change of directory has
// two: tar applies -C to what follows, and make to everything.
func (s *site) bases(v value) []string {
	i, _ := slices.BinarySearchFunc(s.dirs, v.index, func(d workDir, index int) int { return cmp.Compare(d.index, index) })
	if own := s.dirs[i-1].path; own == s.finalDir() || v.arg.Chdir {
		return []string{own}
	}
	return []string{s.dirs[i-1].path, s.finalDir()}
}

func (s *site) fits(v value) *failure {
	if !v.arg.accepts(v.text) {
		return fail(atValue, v.index, "%s is not accepted as {%s}, which is %s", shown(v.text), v.arg.name, v.arg)
	}
	if !v.arg.takesPath(v.text) {
		return nil
	}
	for _, base := range s.bases(v) {
		if err := s.inside(base, v.text); err != nil {
			return fail(atValue, v.index, "%s is not accepted as {%s}: %v", shown(v.text), v.arg.name, err).nearer()
		}
	}
	return nil
}

// inside checks a path by every reading that programs commonly give it.
func (s *site) inside(base, name string) error {
	first, rest, _ := strings.Cut(name, "/")
	switch {
	case s.workspace == "":
		return errors.New("it is a path, and the rule has no workspace")
	case first == "~":
		return errors.New("~ is not the workspace; give a path beneath " + shown(s.workspace).String())
	case strings.HasSuffix(first, ":") && strings.HasPrefix(rest, "/"):
		return errors.New("it is a URL; give a path beneath " + shown(s.workspace).String())
	}
	for _, name := range slices.Compact([]string{name, strings.TrimPrefix(name, "@")}) {
		at, err := s.resolve(base, name)
		if err != nil {
			return errors.New("it cannot be followed: " + err.Error())
		}
		// A link from outside may name the workspace itself, as the operator's own spelling of it often does.
		if !beneath(s.workspace, at.target) || !beneath(s.workspace, at.entry) && at.target != s.workspace {
			return errors.New("it leads outside the workspace; give a path beneath " + shown(s.workspace).String())
		}
	}
	return nil
}

// account notes the paths of an admitted command, and raises its consequence if one is graver for existing.
func (s *site) account(a *admission) {
	received := false
	for _, v := range a.values {
		if v.arg == nil || !v.arg.takesPath(v.text) {
			continue
		}
		for _, base := range s.bases(v) {
			at, _ := s.resolve(base, v.text) // fits has seen it succeed, and the result is remembered
			places := []place{at}
			// Only the first directory is looked into, or the time would be quadratic. Others count as existing.
			if v.arg.Receives != "" && at.isDir() && !received {
				places, received = s.arrivals(a, v, at), true
			}
			for _, affected := range places {
				a.paths = append(a.paths, affected.target)
				if affected.occupied() && v.arg.IfExists > a.consequence {
					a.consequence, a.raisedBy = v.arg.IfExists, Replacing+shown(affected.entry).String()
				}
			}
		}
	}
}

// arrivals are the new names of the files that a directory receives, as cp's last operand does.
func (s *site) arrivals(a *admission, v value, at place) []place {
	var places []place
	for _, source := range a.values {
		if source.arg != nil && source.arg.name == v.arg.Receives {
			name, err := s.resolve(at.target, path.Base(source.text))
			if err != nil {
				name = at // what cannot be seen counts as existing
			}
			places = append(places, name)
		}
	}
	return places
}

// occupied counts a dangling link as something that is there.
func (p place) occupied() bool {
	return p.exists || p.entry != p.target
}

// Replacing begins a Match's Floor where it is a path's if_exists that raised the consequence.
const Replacing = "replacing "
