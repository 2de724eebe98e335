package rule

import (
	"bytes"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/exec/testkit"
)

// If a rule and its program disagreed on which options take a value, an argument would be judged as one thing and
// used as another. So each option is given last, where a program complains of a missing value.
func TestProgramsAgreeOnWhichOptionsTakeAValue(t *testing.T) {
	t.Parallel()
	w, set := realWorld(t)
	lacksValue := regexp.MustCompile(`(?i)requires an? (value|argument)|needs an argument|missing (argument|value)|takes (one|two) param|invalid argument .-\w+' to|^Usage:$`)
	// Older versions lack some options; others have a default value when they are last, or never end.
	unknown := regexp.MustCompile(`(?i)(unknown|unrecognized|invalid) (option|switch|flag)|wasn't expected|^usage: git`)
	untold := regexp.MustCompile(`--help$|--points-at$|--engine$|^git (stash|config) list|^tail -[fF]|^tail --follow|^[ef]grep`)
	tried := map[string]bool{}
	for _, r := range set.rules {
		for _, o := range r.grammar.options.list {
			argv := append(beginning(r), o.spellings[0])
			line := strings.Join(argv, " ")
			if tried[line] || untold.MatchString(line) || o.attached && !o.optional {
				continue
			}
			tried[line] = true
			output, _ := w.run(r, argv)
			output, _, _ = strings.Cut(output, "\n")
			if separate := len(o.values) > 0 && !o.attached; separate != lacksValue.MatchString(output) && !unknown.MatchString(output) {
				t.Errorf("%s: declared as %s, and the program says: %.200s", line, o.declared, output)
			}
		}
	}
}

// beginning is as much of a rule's command as its program reads before it looks at options.
func beginning(r *Rule) []string {
	argv := []string{r.Program}
	for _, s := range r.grammar.lead {
		if s.arg != nil {
			argv = append(argv, s.arg.OneOf[0])
		} else {
			argv = append(argv, s.word)
		}
	}
	if r.Program == "rg" {
		argv = append(argv, "pattern")
	}
	return argv
}

// GNU sed's --sandbox refuses the commands that read, write or run, so it can check the pattern of admitted scripts.
func TestNoAdmittedSedScriptReadsWritesOrRuns(t *testing.T) {
	t.Parallel()
	sed, w := testkit.Program(t, "sed"), newWorld(t)
	dangerous := func(script string) bool {
		output, _ := exec.Command(sed, "--sandbox", "-n", "-e", script).CombinedOutput()
		return bytes.Contains(output, []byte("disabled in sandbox"))
	}
	if !dangerous("s/a/b/e") {
		testkit.Missing(t, "sed has no --sandbox")
	}
	set, random := w.loadPacks(""), rand.New(rand.NewPCG(1, 2))
	parts := []string{"s/", "s|", "s,", ",", "s:", ":", "y/", "/", "/", "/", "|", "[", "]", "^", "[:alpha:]", "[:", `\`, "e", "w x", "r x", ";", "\n", "p", "i", "{", "}", " "}
	tried := map[string]bool{}
	for range 200_000 {
		script := ""
		for range 3 + random.IntN(8) {
			script += parts[random.IntN(len(parts))]
		}
		if !strings.ContainsAny(script, "ew") || tried[script] || len(tried) == 500 {
			continue
		}
		if m, _ := set.Match([]string{"sed", script}, w.work, nil); m != nil {
			if tried[script] = true; dangerous(script) {
				t.Errorf("%q is admitted", script)
			}
		}
	}
	if len(tried) < 100 {
		t.Errorf("only %d scripts were admitted", len(tried))
	}
}
