package rule

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
)

func isProgram(info fs.FileInfo) bool {
	return info != nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// findProgram returns where a program is named and the file that it really is, or "" for the second.
func findProgram(files Files, dir, name string) (location, executable string) {
	switch {
	case !strings.Contains(name, "/"):
		location = files.LookPath(name)
	case path.IsAbs(name):
		location = name
	case dir != "":
		location = dir + "/" + name
	}
	if at, err := resolve(files, "/", location); err == nil && isProgram(at.info) {
		return at.entry, at.target
	}
	return location, ""
}

// checkProgram accepts the rule's own spelling of its program, and others with the same base name that lead to the
// same file. The index has compared base names: they tell apart the applets of one executable.
func (q *request) checkProgram(rule *Rule) *failure {
	name := q.argv[0]
	relative := strings.Contains(name, "/") && !path.IsAbs(name)
	if name == rule.Program && !relative || rule.Consequence == Forbidden && rule.Executable == "" {
		return nil
	}
	dir := cmp.Or(q.cwd, rule.Workspace)
	_, executable := findProgram(q.set.files, dir, name)
	if executable == "" && name == rule.Program || executable == rule.Executable && !q.misleads(rule, dir) {
		return nil
	}
	return fail(atProgram, 0, "%s is not its program; write %s", shown(name), shown(rule.location))
}

// misleads is whether argv[0] could make the rule's program load the agent's code. It reaches the program unchanged,
// and some look beside it for their libraries and helpers, as Python and gcc do.
func (q *request) misleads(rule *Rule, dir string) bool {
	spelled, _ := path.Split(q.argv[0])
	if spelled == "" || rule.ArbitraryCode || rule.Consequence == Forbidden {
		return false
	}
	if !path.IsAbs(spelled) {
		spelled = dir + "/" + spelled
	}
	switch clean := path.Clean(spelled); {
	case clean == path.Dir(rule.location), clean == path.Dir(rule.Executable):
		written, _ := resolve(q.set.files, "/", clean)
		walked, _ := resolve(q.set.files, "/", spelled)
		return written.target != walked.target
	case len(rule.Leases) > 0, rule.RunAs != "":
		return true
	}
	roots := slices.Concat(rule.Sandbox.Write, []string{rule.Workspace})
	at := place{target: "/"}
	for part := range strings.SplitSeq(spelled, "/") {
		at, _ = resolve(q.set.files, at.target, part)
		if slices.ContainsFunc(roots, func(root string) bool { return beneath(root, at.target) }) {
			return true
		}
	}
	return false
}
