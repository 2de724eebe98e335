package rule

import (
	"cmp"
	"embed"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/genesisguard/genesisguard/policy/quote"
	"github.com/genesisguard/genesisguard/policy/strictyaml"
)

//go:embed packs/*.yaml
var packs embed.FS

// packLabel begins the file name in the positions of a pack.
const packLabel = "pack "

func inPack(at strictyaml.Position) bool { return strings.HasPrefix(at.File, packLabel) }

func packNames() []string {
	files, _ := packs.ReadDir("packs")
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".yaml")
	}
	return names
}

// scope is what a file inherits from the one that includes it.
type scope struct {
	workspace  located[string]
	env        map[string]string
	pack       string
	includedAt strictyaml.Position
}

// gather collects a file's own rules, then those that it includes, and changes the latter as it says.
func (l *loader) gather(doc Document, in scope) error {
	if err := checkEnv(doc.Env, strictyaml.Position{File: doc.At.File, Key: "env"}); err != nil {
		return err
	}
	in.workspace, in.env = cmp.Or(doc.Workspace, in.workspace), merged(in.env, doc.Env)
	if doc.Defaults.Name != "" || isSet(doc.Defaults.Command) {
		return doc.Defaults.At.Errorf("name and command belong to each rule; move them there")
	}
	defaults, err := expand(doc.Defaults, doc.OptionSets)
	if err != nil {
		return err
	}
	defaults = Spec{Workspace: in.workspace, Env: in.env}.with(defaults)
	for _, spec := range doc.Rules {
		if spec, err = expand(spec, doc.OptionSets); err != nil {
			return err
		}
		l.drafts = append(l.drafts, &draft{defaults.with(spec), in.pack, in.includedAt})
	}
	for _, line := range doc.Allowlist {
		if err := l.addEntry(line, in.env); err != nil {
			return err
		}
	}
	l.floors = append(l.floors, doc.Floors...)
	ownRules, ownFloors := len(l.drafts), len(l.floors)
	for _, name := range doc.Include {
		if err := l.include(name, in); err != nil {
			return err
		}
	}
	if err := override(l.drafts[ownRules:], doc); err != nil {
		return err
	}
	return l.disable(doc.Disable, ownRules, ownFloors)
}

// expand replaces the names of option sets with their options.
func expand(spec Spec, sets map[string][]located[string]) (Spec, error) {
	for _, name := range spec.OptionSets {
		options, known := sets[name.Value]
		if !known {
			return spec, name.At.Errorf("this file has no option set named %s%s", shown(name.Value), hint(name.Value, slices.Sorted(maps.Keys(sets))))
		}
		spec.Options = slices.Concat(spec.Options, options)
	}
	return spec, nil
}

// include reads a pack or a file. One that was read before is skipped, which also ends a cycle.
func (l *loader) include(name located[string], in scope) error {
	var data []byte
	var err error
	file := packLabel + name.Value
	if isName(name.Value, "_-") {
		if data, err = packs.ReadFile("packs/" + name.Value + ".yaml"); err != nil {
			return name.At.Errorf("there is no pack named %s%s; for a file write ./%[1]s", name.Value, hint(name.Value, packNames()))
		}
		in.pack, in.includedAt = name.Value, name.At
	} else {
		at, err := resolve(l.set.files, "/", l.absolute(name))
		if err == nil {
			data, err = l.set.files.ReadFile(at.target)
		}
		if err != nil {
			return name.At.Errorf("cannot read %s: %w", shown(l.absolute(name)), cause(err))
		}
		if file = at.target; !l.seen[file] {
			l.dirs[file], l.set.included = path.Dir(at.entry), append(l.set.included, file)
		}
	}
	if l.seen[file] {
		return nil
	}
	l.seen[file] = true
	var doc Document
	if err := strictyaml.Decode(file, data, &doc); err != nil {
		return err
	}
	return l.gather(doc, in)
}

// override applies patterns first and exact names last, each in the order of the file.
func override(included []*draft, doc Document) error {
	rank := func(key string) int { return -min(strings.Count(key, "*"), 1) }
	for _, key := range slices.SortedFunc(maps.Keys(doc.Override), func(a, b string) int {
		return cmp.Or(rank(a)-rank(b), doc.Override[a].At.Line-doc.Override[b].At.Line, cmp.Compare(a, b))
	}) {
		patch, err := expand(doc.Override[key], doc.OptionSets)
		if err != nil {
			return err
		}
		if patch.Name != "" {
			return patch.At.Errorf("an override cannot rename a rule; remove name")
		}
		found := false
		for _, d := range included {
			if glob(key, d.Name) {
				d.Spec, found = d.with(patch), true
			}
		}
		if !found {
			return patch.At.Errorf("no included rule has this name%s", hint(key, draftNames(included)))
		}
	}
	return nil
}

// disable drops included rules by name or pattern, and floors by exact name: a pattern never weakens a floor.
func (l *loader) disable(names []located[string], ownRules, ownFloors int) error {
	rules, floors := l.drafts[ownRules:], l.floors[ownFloors:]
	known := draftNames(rules)
	for _, f := range floors {
		known = append(known, f.Name)
	}
	for _, name := range names {
		isRule := func(known string) bool { return glob(name.Value, known) }
		if name.Value == "" || !slices.ContainsFunc(known[:len(l.drafts)-ownRules], isRule) && !slices.Contains(known, name.Value) {
			return name.At.Errorf("no included rule or floor is named %s%s", shown(name.Value), hint(name.Value, known))
		}
		rules = slices.DeleteFunc(rules, func(d *draft) bool { return isRule(d.Name) })
		floors = slices.DeleteFunc(floors, func(f FloorSpec) bool { return f.Name == name.Value })
	}
	l.drafts, l.floors = l.drafts[:ownRules+len(rules)], l.floors[:ownFloors+len(floors)]
	return nil
}

func draftNames(drafts []*draft) []string {
	names := make([]string, len(drafts))
	for i, d := range drafts {
		names[i] = d.Name
	}
	return names
}

func hint(word string, names []string) string {
	if near := strictyaml.Nearest(word, names); near != "" {
		return " (did you mean " + quote.Word(near) + "?)"
	}
	if len(names) == 0 {
		return ""
	}
	return " (there are " + listed(names, quote.Word) + ")"
}
