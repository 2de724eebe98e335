package rule

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/genesisguard/genesisguard/policy/strictyaml"
)

// Set is the rules and floors in force. It never changes, and is safe for concurrent use.
type Set struct {
	files   Files
	workDir string

	rules        []*Rule
	programs     map[string]*program // by base name
	programNames []string
	uninstalled  map[string]bool
	floors       map[string][]*floor // by base name

	warnings     []string
	included     []string
	digest       string
	maxApprovals located[int]
}

// Warnings lists what loaded but deserves a second look.
func (s *Set) Warnings() []string { return slices.Clone(s.warnings) }

// Rules lists the rules in order of precedence: the operator's, the packs', then bare entries.
// It leaves out a pack's rules whose program is not installed.
func (s *Set) Rules() []*Rule { return slices.Clone(s.rules) }

// Included lists the rule files that were read, as absolute paths.
func (s *Set) Included() []string { return slices.Clone(s.included) }

// Digest covers every rule and floor.
func (s *Set) Digest() string { return s.digest }

// MaxApprovals is the most admins that a command can need, and what asks for them. It is 0 if nothing is ever held.
func (s *Set) MaxApprovals() strictyaml.Located[int] { return s.maxApprovals }

// assemble indexes the rules, which are in order of precedence, and the floors.
func (s *Set) assemble(floors []*floor) {
	hash := sha256.New()
	named, reachable := map[string]bool{}, map[string]bool{}
	for i, rule := range s.rules {
		rule.order, rule.Digest = i, rule.digest(s.workDir)
		fmt.Fprintln(hash, rule.Digest)
		name := path.Base(rule.Program)
		if s.programs[name] == nil {
			s.programs[name] = &program{}
		}
		s.programs[name].rules = append(s.programs[name].rules, rule)
		s.needApprovals(rule.mostApprovals(), rule.approvalsAt)
		if rule.Consequence != Forbidden {
			named[name], reachable[name], reachable[path.Base(rule.Executable)] = true, true, true
		}
	}
	for name, p := range s.programs {
		p.index()
		if named[name] {
			s.programNames = append(s.programNames, name)
		}
	}
	slices.Sort(s.programNames)
	for _, f := range floors {
		fmt.Fprintf(hash, "%q %q %q %d %d\n", f.programs, f.words, f.except, f.consequence, f.approvals)
		for _, name := range f.programs {
			s.floors[name] = append(s.floors[name], f)
			if reachable[name] {
				s.needApprovals(f.approvals, f.at)
			}
		}
	}
	s.digest = hex.EncodeToString(hash.Sum(nil))
}

func (s *Set) needApprovals(n int, at strictyaml.Position) {
	if n > s.maxApprovals.Value {
		s.maxApprovals = located[int]{Value: n, At: at}
	}
}

func (r *Rule) mostApprovals() int {
	if r.Consequence == Reversible && !r.Bare {
		for _, t := range r.grammar.types {
			if t.IfExists.held() {
				return 1
			}
		}
	}
	return r.Approvals
}

// digest leaves out what only people read: descriptions, examples and positions.
func (r *Rule) digest(workDir string) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %d %d %d %t\n", []string{r.Name, r.Capability, r.Usage, r.Executable, r.Workspace, r.RunAs},
		r.Consequence, r.Approvals, r.Timeout, r.Stdin)
	box := r.Sandbox
	fmt.Fprintf(hash, "%q %q %q %q %q %q %t %t %t\n", r.Env, box.Kind, box.Read, box.Write, box.Exec, box.Hosts,
		box.Exec == nil, box.Network, box.UnixSockets)
	for _, lease := range r.Leases {
		fmt.Fprintf(hash, "lease %q %q %q\n", lease.Secret, lease.Env, lease.FileEnv)
	}
	if r.Bare {
		fmt.Fprintf(hash, "%q", workDir)
		return hex.EncodeToString(hash.Sum(nil))
	}
	g := r.grammar
	fmt.Fprintf(hash, "%q %q %q\n", g.parsing, g.global.declarations(), g.options.declarations())
	for _, name := range slices.Sorted(maps.Keys(g.types)) {
		t := g.types[name]
		fmt.Fprintf(hash, "%q %q %q %d %t %t %t %t %t %d %q", name, t.OneOf, t.Also, t.Range, t.Text, t.Path,
			t.AttachDash, t.Chdir, t.ReplacesStdin, t.IfExists, t.Receives)
		if t.Pattern != nil {
			fmt.Fprintf(hash, " %q", *t.Pattern)
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}
