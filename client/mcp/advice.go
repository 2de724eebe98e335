package mcp

import (
	"fmt"
	"slices"
	"strings"
)

var shellWords = []string{"|", "||", "&&", ";", "&", ">", ">>", "<", "2>", "2>&1", "2>/dev/null"}

func nextAfterHold(holdID string) string {
	return fmt.Sprintf("Nothing has run, and you cannot approve it. Tell the user, who can with `genesisguard holds approve %s`. "+
		"Call wait_for_hold with hold_id %[1]q, and then repeat this call unchanged: a changed command needs an approval of its own.", holdID)
}

// nextAfterRefusal adds what the guard cannot know: how to act on its words with these tools.
func nextAfterRefusal(reason string, argv []string) string {
	switch reason {
	case "command_not_in_allowlist":
		if isForShell(argv) {
			return "There is no shell. Give one program a call, with each argument as an item of its own. Use directory in place of cd, and input in place of a pipe."
		}
		return "Correct the command. list_rules with this program, or with the rule named here, shows what is accepted."
	case "cwd_not_allowed":
		return "Give a directory in the workspace, or none."
	case "approval_denied", "command_forbidden":
		return "Do not try to get the same effect by another command. Tell the user."
	}
	return ""
}

func isForShell(argv []string) bool {
	return strings.Contains(argv[0], " ") || slices.Contains([]string{"sh", "bash", "zsh", "cd"}, argv[0]) || shellWordIn(argv) != ""
}

// nextAfterRun warns of `echo x > file`, which succeeds and writes no file.
func nextAfterRun(argv []string) string {
	if word := shellWordIn(argv); word != "" {
		return fmt.Sprintf("There is no shell, so the program got %q as a plain argument.", word)
	}
	return ""
}

func shellWordIn(argv []string) string {
	if i := slices.IndexFunc(argv, func(word string) bool { return slices.Contains(shellWords, word) }); i >= 0 {
		return argv[i]
	}
	return ""
}
