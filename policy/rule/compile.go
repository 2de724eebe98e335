package rule

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/genesisguard/genesisguard/policy/strictyaml"
)

const defaultTimeout = 5 * time.Minute

// compile checks a rule and resolves what it names. A pack's rule whose program is missing has no Executable.
func (l *loader) compile(d *draft) (*Rule, error) {
	if err := d.checkKeys(); err != nil {
		return nil, err
	}
	g, err := newGrammar(&d.Spec, l.patterns)
	if err != nil {
		return nil, err
	}
	r := &Rule{
		Name: d.Name, Description: d.Description, Capability: d.Capability, Program: g.program, Pack: d.pack, At: d.At,
		Consequence: d.Consequence, Timeout: cmp.Or(d.Timeout.Value, defaultTimeout), Stdin: d.Stdin.Value,
		Env: d.Env, RunAs: d.RunAs, Leases: d.Lease, grammar: g, examples: d.Examples,
	}
	if inPack(r.At) {
		r.At = d.includedAt
	}
	r.approvalsAt = cmp.Or(d.Approvals.At, r.At)
	if r.Consequence > Reversible {
		r.loose = g.loosened()
	}
	g.describe(r)
	if r.Approvals, err = approvalsFor(d.Consequence, d.Approvals); err != nil {
		return nil, err
	}
	if err := l.placeWorkspace(r, d); err != nil {
		return nil, err
	}
	if err := l.placeProgram(r, d); err != nil {
		return nil, err
	}
	if r.Sandbox, err = l.sandbox(r, d); err != nil {
		return nil, err
	}
	return r, checkLeases(r)
}

func (s *Spec) checkKeys() error {
	switch {
	case !isName(s.Name, "._-"):
		return s.At.Errorf("a rule needs a name, made of letters, digits, '.', '_' and '-'")
	case !isSet(s.Command):
		return s.At.Errorf("rule %s needs a command, such as `make {target}`", s.Name)
	case s.Capability == "":
		return s.At.Errorf("rule %s needs a capability, which an agent's token must then hold", s.Name)
	case s.Consequence == 0:
		return s.At.Errorf("rule %s needs a consequence: reversible, recoverable, irreversible or forbidden", s.Name)
	case isSet(s.Timeout) && s.Timeout.Value <= 0:
		return s.Timeout.At.Errorf("must be more than zero, such as 30s or 10m")
	}
	return checkEnv(s.Env, s.At)
}

func checkEnv(env map[string]string, at strictyaml.Position) error {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if !isVariable(name) || strings.Contains(env[name], "\x00") {
			return at.Errorf("%s cannot be set: a variable's name is letters, digits and _, and its value has no NUL", shown(name))
		}
	}
	return nil
}

func isVariable(name string) bool {
	return isName(name, "_") && !isDigit(name[0])
}

func (l *loader) placeWorkspace(r *Rule, d *draft) error {
	if d.Workspace.Value != "" {
		at, err := l.root(d.Workspace, l.workspace)
		if err != nil {
			return err
		}
		if !at.isDir() {
			return d.Workspace.At.Errorf("%s is not a directory; create it, or name another", shown(at.target))
		}
		r.Workspace = at.target
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(r.grammar.types)) {
		t := r.grammar.types[name]
		// A pack may be of use without the options that take files.
		isOperand := slices.ContainsFunc(r.grammar.slots, func(s slot) bool { return s.arg == t })
		if t.Path && (d.pack == "" || isOperand) {
			return r.At.Errorf("{%s} of rule %s is a path, so the rule needs a workspace; set workspace", name, r.Name)
		}
	}
	return nil
}

// placeProgram looks for a relative program beside the file that names it, and then in the workspace.
func (l *loader) placeProgram(r *Rule, d *draft) error {
	beside := l.absolute(located[string]{Value: ".", At: d.Command.At})
	r.location, r.Executable = findProgram(l.set.files, beside, r.Program)
	if r.Executable == "" {
		r.location, r.Executable = findProgram(l.set.files, r.Workspace, r.Program)
	}
	switch {
	case r.Executable != "", inPack(d.Command.At), r.Consequence == Forbidden:
		return nil
	case !strings.Contains(r.Program, "/"):
		return d.Command.At.Errorf("%s is not on the guard's PATH; install it, or give its full path", shown(r.Program))
	default:
		return d.Command.At.Errorf("%s is not an executable file; correct the path, or chmod +x it",
			shown(path.Clean(l.absolute(located[string]{Value: r.Program, At: d.Command.At}))))
	}
}

func checkLeases(r *Rule) error {
	variables := map[string]bool{}
	for _, lease := range r.Leases {
		variable := cmp.Or(lease.Env, lease.FileEnv)
		_, inEnv := r.Env[variable]
		switch {
		case r.Sandbox.Kind == SandboxNone:
			return lease.At.Errorf("rule %s has `sandbox: none`, where no secret is safe; remove that or the lease", r.Name)
		case lease.Secret == "" || (lease.Env == "") == (lease.FileEnv == ""):
			return lease.At.Errorf("a lease needs secret, and one of env and file_env")
		case !isVariable(variable):
			return lease.At.Errorf("%s is not a variable's name; use letters, digits and _", shown(variable))
		case variables[variable] || inEnv:
			return lease.At.Errorf("rule %s sets %s twice; keep one of the two", r.Name, variable)
		}
		variables[variable] = true
	}
	return nil
}
