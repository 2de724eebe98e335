package rule

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// request is one command being judged.
type request struct {
	set   *Set
	files Files // for operands; programs are looked up in the set's
	argv  []string
	cwd   string
	// places remembers each answer, so that every rule and every step sees the same files.
	places map[[2]string]resolution
}

type resolution struct {
	place
	err error
}

func (q *request) resolve(dir, name string) (place, error) {
	key := [2]string{dir, name}
	r, known := q.places[key]
	if !known {
		r.place, r.err = resolve(q.files, dir, name)
		q.places[key] = r
	}
	return r.place, r.err
}

// Match judges a command, and returns either a Match or a Miss. The gravest rule wins whatever the caller's
// capabilities; they only choose among equally grave ones. A caller with no directory passes "".
func (s *Set) Match(argv []string, cwd string, capabilities []string) (*Match, *Miss) {
	return s.newRequest(s.files, argv, cwd).judge(capabilities)
}

func (s *Set) newRequest(files Files, argv []string, cwd string) *request {
	return &request{set: s, files: files, argv: argv, cwd: cwd, places: map[[2]string]resolution{}}
}

func (q *request) judge(capabilities []string) (*Match, *Miss) {
	if len(q.argv) == 0 || q.argv[0] == "" {
		return nil, &Miss{Reason: NotInAllowlist, Detail: "the command is empty; name a program"}
	}
	if i := slices.IndexFunc(q.argv, func(arg string) bool { return strings.Contains(arg, "\x00") }); i >= 0 {
		return nil, &Miss{Reason: NotInAllowlist, Detail: shown(q.argv[i]).String() + " holds a NUL byte, which no argument can; remove it"}
	}
	candidates := q.set.programs[path.Base(q.argv[0])].candidates(q.argv)
	var admitted []*admission
	for _, rule := range candidates {
		if a, _ := q.try(rule); a != nil {
			admitted = append(admitted, a)
		}
	}
	if admitted == nil {
		return nil, q.explain(candidates)
	}
	best := slices.MinFunc(admitted, func(a, b *admission) int {
		return cmp.Or(
			cmp.Compare(b.consequence, a.consequence),
			cmp.Compare(a.rule.lacking(capabilities), b.rule.lacking(capabilities)),
			cmp.Compare(a.rule.order, b.rule.order),
		)
	})
	m := q.describe(best)
	for _, a := range admitted {
		m.raise(a.rule.Consequence, a.rule.Approvals, "rule "+a.rule.Name)
	}
	for _, rule := range candidates {
		if rule.loose != nil && q.checkProgram(rule) == nil {
			if a, _ := q.admit(rule, rule.loose.alsoTaking(best.rule.grammar)); a != nil {
				m.raise(rule.Consequence, rule.Approvals, "rule "+rule.Name)
			}
		}
	}
	q.set.applyFloors(m, q.argv, admitted)
	if m.Approvals = max(m.Approvals, 1); !m.Consequence.held() {
		m.Approvals = 0
	}
	return m, nil
}

func (r *Rule) lacking(capabilities []string) int {
	if slices.Contains(capabilities, r.Capability) || r.Bare && len(capabilities) > 0 {
		return 0
	}
	return 1
}

func (m *Match) raise(consequence Consequence, approvals int, cause string) {
	if consequence > m.Consequence || consequence == m.Consequence && approvals > max(m.Approvals, 1) {
		m.Floor = cause
	}
	m.Consequence, m.Approvals = max(m.Consequence, consequence), max(m.Approvals, approvals)
}

func (q *request) try(rule *Rule) (*admission, *failure) {
	if !rule.Bare {
		if f := q.checkProgram(rule); f != nil {
			return nil, f
		}
		return q.admit(rule, rule.grammar)
	}
	if f := rule.entry.check(q.argv); f != nil {
		return nil, f
	}
	dir := q.set.workDir
	if len(q.argv) > len(rule.entry.words) && q.cwd != "" && q.callerDir() != dir {
		return nil, fail(atDirectory, 0, "it runs in %s, where arguments meant for %s could name other files; change to that directory", shown(dir), shown(q.cwd))
	}
	return &admission{rule: rule, dir: dir, base: dir, consequence: rule.Consequence}, nil
}

func (q *request) describe(a *admission) *Match {
	m := &Match{
		Rule: a.rule, Executable: a.rule.Executable, Dir: a.dir, Args: map[string][]string{}, Paths: a.paths,
		Consequence: a.consequence, Approvals: a.rule.Approvals, Floor: a.raisedBy, ReadsStdin: a.readsStdin(),
	}
	if a.rule.Bare {
		_, m.Executable = findProgram(q.set.files, a.dir, a.rule.Program)
		if tail := q.argv[len(a.rule.entry.words):]; len(tail) > 0 {
			m.Args["..."] = tail
		}
		for _, arg := range q.argv[1:] {
			m.Paths = q.appendGuesses(m.Paths, a.base, arg)
		}
	}
	for _, v := range a.values {
		if v.arg != nil {
			m.Args[v.arg.name] = append(m.Args[v.arg.name], v.text)
		}
		if v.arg == nil || !v.arg.Path {
			m.Paths = q.appendGuesses(m.Paths, a.base, v.text)
		}
	}
	for _, o := range a.options {
		m.Flags = append(m.Flags, o.name())
	}
	slices.Sort(m.Flags)
	slices.Sort(m.Paths)
	m.Flags, m.Paths = slices.Compact(m.Flags), slices.Compact(m.Paths)
	return m
}

// readsStdin matters to a caller that shares its input, as in `while read f; do wc -l "$f"; done`:
// what is sent to a command is gone, whether or not the command reads it.
func (a *admission) readsStdin() bool {
	named := slices.ContainsFunc(a.values, func(v value) bool { return v.text == "-" || v.text == "/dev/stdin" })
	replaced := slices.ContainsFunc(a.values, func(v value) bool { return v.arg != nil && v.arg.ReplacesStdin })
	return a.rule.Stdin && (named || !replaced)
}

// appendGuesses adds what an argument would name if it, or its part after = or @, were a path.
func (q *request) appendGuesses(paths []string, dir, arg string) []string {
	_, assigned, _ := strings.Cut(arg, "=")
	for _, name := range []string{arg, assigned, strings.TrimPrefix(cmp.Or(assigned, arg), "@")} {
		if name == "" || dir == "" && !path.IsAbs(name) {
			continue
		}
		if at, err := q.resolve(dir, name); err == nil {
			paths = append(paths, at.target)
		}
	}
	return paths
}
