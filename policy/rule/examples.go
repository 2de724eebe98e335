package rule

import (
	"fmt"
	"io/fs"
	"path"
)

// emptyWorkspace hides what a workspace holds, so that nothing an agent leaves there can fail a load.
type emptyWorkspace struct {
	Files
	root string
}

func (e emptyWorkspace) Lstat(name string) (fs.FileInfo, error) {
	if name != e.root && beneath(e.root, name) {
		return nil, fs.ErrNotExist
	}
	return e.Files.Lstat(name)
}

// The verdicts that examples expect.
const (
	allowed = "allowed"
	held    = "held"
	refused = "refused"
)

func (s *Set) checkExamples() error {
	for _, r := range s.rules {
		for _, group := range []struct {
			want  string
			lines []located[string]
		}{{allowed, r.examples.Allow}, {held, r.examples.Hold}, {refused, r.examples.Refuse}} {
			for _, line := range group.lines {
				// The operator may change what a pack's examples get, by floors, overrides and other rules.
				if inPack(line.At) {
					continue
				}
				if err := s.checkExample(r, line.Value, group.want); err != nil {
					return line.At.Errorf("%w", err)
				}
			}
		}
	}
	return nil
}

// checkExample judges by the whole set, since that is what an agent meets.
func (s *Set) checkExample(r *Rule, line, want string) error {
	argv, err := split(line)
	if err != nil {
		return err
	}
	q := s.newRequest(emptyWorkspace{s.files, r.Workspace}, argv, "")
	if want != refused {
		if path.Base(argv[0]) != path.Base(r.Program) {
			return fmt.Errorf("this example should be %s, but the program of rule %s is %s", want, r.Name, shown(r.Program))
		}
		if _, f := q.try(r); f != nil {
			return fmt.Errorf("this example should be %s, but rule %s does not admit it: %s", want, r.Name, fmt.Sprintf(f.format, f.args...))
		}
	}
	m, _ := q.judge(nil)
	if got := verdict(m); got != want && m.Floor != "" {
		return fmt.Errorf("this example should be %s, but it is %s: %s makes it %s", want, got, shown(m.Floor), m.Consequence)
	} else if got != want {
		return fmt.Errorf("this example should be %s, but it is %s: %s admits it as %s", want, got, shown(m.Rule.Name), m.Consequence)
	}
	return nil
}

func verdict(m *Match) string {
	switch {
	case m == nil || m.Consequence == Forbidden:
		return refused
	case m.Consequence.held():
		return held
	}
	return allowed
}
