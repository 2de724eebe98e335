package rule

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/genesisguard/genesisguard/policy/strictyaml"
)

// Options says where a Document stands.
type Options struct {
	Dir     string // absolute; relative paths in the Document begin here, those of an included file at that file
	WorkDir string // absolute; where bare entries run
	Files   Files
}

// loader gathers a document and all that it includes, and then compiles them.
type loader struct {
	set      *Set
	dir      string
	dirs     map[string]string // of each included file
	seen     map[string]bool   // packs and files
	patterns patterns
	// workspace is the configuration's own.
	workspace located[string]

	drafts  []*draft
	floors  []FloorSpec
	entries []*Rule
}

// draft is a rule before it is compiled.
type draft struct {
	Spec
	pack       string
	includedAt strictyaml.Position
}

// Load compiles a document and checks its examples.
func Load(doc Document, o Options) (*Set, error) {
	workDir, err := resolve(o.Files, "/", o.WorkDir)
	if err != nil {
		return nil, fmt.Errorf("the working directory %s: %w", shown(o.WorkDir), err)
	}
	set := &Set{
		files: newSnapshot(o.Files), workDir: workDir.target,
		programs: map[string]*program{}, floors: map[string][]*floor{}, uninstalled: map[string]bool{},
	}
	l := &loader{set: set, dir: o.Dir, dirs: map[string]string{}, seen: map[string]bool{}, patterns: patterns{}, workspace: doc.Workspace}
	if err := l.gather(doc, scope{}); err != nil {
		return nil, err
	}
	if len(l.drafts)+len(l.entries) == 0 {
		return nil, strictyaml.Position{File: doc.At.File}.Errorf(
			"the allowlist is empty and there is no rule, so nothing could run; add an allowlist entry (--command-allowlist), a rule, or a pack with include")
	}
	if err := l.compileRules(); err != nil {
		return nil, err
	}
	floors := make([]*floor, len(l.floors))
	for i, spec := range l.floors {
		if floors[i], err = newFloor(spec); err != nil {
			return nil, err
		}
	}
	set.assemble(floors)
	if err := set.checkExamples(); err != nil {
		return nil, err
	}
	set.files = o.Files
	return set, nil
}

func (l *loader) compileRules() error {
	slices.SortStableFunc(l.drafts, func(a, b *draft) int { return cmp.Compare(min(len(a.pack), 1), min(len(b.pack), 1)) })
	named := map[string]*draft{}
	for _, d := range l.drafts {
		if named[d.Name] != nil && d.pack != "" { // so that a rule which a pack gains later breaks no configuration
			d.Name = d.pack + "." + d.Name
		}
		if first := named[d.Name]; first != nil {
			return d.At.Errorf("the name %s is taken by %s; rename one of the two", d.Name, first.At)
		}
		rule, err := l.compile(d)
		if err != nil {
			return err
		}
		named[d.Name] = d
		if rule.Executable == "" && rule.Consequence != Forbidden {
			l.set.uninstalled[path.Base(rule.Program)] = true
		} else {
			l.set.rules = append(l.set.rules, rule)
		}
	}
	l.set.rules = append(l.set.rules, l.entries...)
	if len(l.set.rules) == 0 {
		l.set.warnings = append(l.set.warnings, "no program of the included packs is on the guard's PATH, so every command will be refused")
	}
	return l.set.markArbitraryCode()
}

func (l *loader) addEntry(line located[string], env map[string]string) error {
	e, err := parseEntry(line.Value)
	if err != nil {
		return line.At.Errorf("allowlist entry %q: %w", line.Value, err)
	}
	if e.admitsCode() {
		warning := line.At.Errorf("allowlist entry %q admits any code that the agent writes; name a script instead", line.Value)
		l.set.warnings = append(l.set.warnings, warning.Error())
	}
	rule := &Rule{
		Name: e.String(), Usage: e.String(), Program: e.words[0], Bare: true, At: line.At, entry: e,
		Consequence: Reversible, Timeout: bareTimeout, Env: env, Sandbox: Sandbox{Kind: SandboxOpen},
	}
	rule.location, rule.Executable = findProgram(l.set.files, l.set.workDir, rule.Program)
	l.entries = append(l.entries, rule)
	return nil
}

// absolute places a path by the file that it stood in. It does not clean it, since link/.. is not ".".
func (l *loader) absolute(name located[string]) string {
	if path.IsAbs(name.Value) {
		return name.Value
	}
	return cmp.Or(l.dirs[name.At.File], l.dir) + "/" + name.Value
}
