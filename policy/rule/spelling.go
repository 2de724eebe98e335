package rule

import (
	"path"
	"slices"
	"strings"
)

// present is whether some parser might find a word of a floor among the arguments.
func present(word string, args []string) bool {
	if !isOption(word) || word == "--" {
		return slices.ContainsFunc(args, func(arg string) bool { return spellsOperand(arg, word) })
	}
	if name, text, assigned := strings.Cut(word, "="); assigned {
		return present(name, args) && present(text, args)
	}
	if slices.ContainsFunc(args, func(arg string) bool { return spellsOption(arg, word) }) {
		return true
	}
	letters := unclustered(word)
	return len(letters) > 1 && !slices.ContainsFunc(letters, func(letter string) bool { return !present(letter, args) })
}

// spellsOperand finds word as the argument, as its head (ns/prod), in a list (pods,ns), or as an option's value
// (--ns=prod, -nprod).
func spellsOperand(arg, word string) bool {
	if glob(word, arg) || strings.HasPrefix(arg, word+",") || strings.Contains(arg, "/") && path.Clean(arg) == path.Clean(word) {
		return true
	}
	for item := range strings.SplitSeq(arg, ",") {
		if rest, found := strings.CutPrefix(item, word); found && (rest == "" || rest[0] == '/' || rest[0] == '=') {
			return true
		}
	}
	if _, text, assigned := strings.Cut(arg, "="); assigned && glob(word, text) {
		return true
	}
	letters := cluster(arg)
	head, attached := strings.CutSuffix(arg, word)
	return letters != "" && (glob(word, arg[2:]) || attached && len(head) > 1 && len(head) <= len(letters)+1)
}

// spellsOption finds an option in full, abbreviated, with a value, with one dash or two, or in a cluster.
func spellsOption(arg, word string) bool {
	if !isOption(arg) {
		return false
	}
	given, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	wanted := strings.TrimLeft(word, "-")
	if len(word) == 2 {
		return given == wanted || strings.Contains(cluster(arg), wanted)
	}
	fixed, _, _ := strings.Cut(wanted, "*")
	// -f is an option in its own right, and no abbreviation of --force.
	abbreviates := given != "" && (len(given) > 1 || arg[1] == '-') && strings.HasPrefix(fixed, given)
	return abbreviates || glob(wanted, given)
}

// cluster is the letters and digits that follow a single dash.
func cluster(arg string) string {
	if !isOption(arg) {
		return ""
	}
	end := 1
	for end < len(arg) && isAlphanumeric(arg[end]) {
		end++
	}
	return arg[1:end]
}

// glob matches text against a pattern in which * stands for any run of characters.
func glob(pattern, text string) bool {
	head, pattern, starred := strings.Cut(pattern, "*")
	text, found := strings.CutPrefix(text, head)
	if !found || !starred {
		return found && text == ""
	}
	for {
		part, rest, more := strings.Cut(pattern, "*")
		if !more {
			return strings.HasSuffix(text, part)
		}
		if _, text, found = strings.Cut(text, part); !found {
			return false
		}
		pattern = rest
	}
}
