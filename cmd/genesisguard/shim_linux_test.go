package main

import (
	"syscall"
	"testing"

	"github.com/genesisguard/genesisguard/server/guardtest"
)

func TestAShimBehavesLikeTheTool(t *testing.T) {
	s := confinable(t, "")
	s.Write("workspace/sub/input", "from a file\n", 0o644)
	s.Start()
	for name, c := range map[string]struct{ script, want string }{
		"arguments":      {`tool 'printf "<%s>" "$@"' '' 'a b' '$(x)' $'two\nlines'`, "<><a b><$(x)><two\nlines>"},
		"directory":      {`cd sub; tool pwd`, s.Workspace + "/sub\n"},
		"exit code":      {`tool 'exit 3' || tool "echo $?"`, "3\n"},
		"two streams":    {`tool 'echo out; echo err >&2' 2>/dev/null; tool 'echo out; echo err >&2' >/dev/null`, "out\nerr\n"},
		"a pipe":         {`echo abc | filter 'tr a-z A-Z' | filter rev`, "CBA\n"},
		"a file":         {`filter cat <sub/input`, "from a file\n"},
		"no input":       {`filter 'readlink /proc/self/fd/0' </dev/null`, "/dev/null\n"},
		"input unread":   {`printf 'a\nb\n' | while read -r line; do tool "cat; echo $line"; done`, "a\nb\n"},
		"a closed pipe":  {`tool 'exec yes' | filter 'head -n1'; echo ${PIPESTATUS[@]}`, "y\n141 0\n"},
		"a signal":       {`coproc { exec tool 'trap "echo caught; exit 9" TERM; echo up; sleep 600 & wait'; }; exec 3<&${COPROC[0]}; p=$!; read -ru3; kill $p; read -ru3; wait $p; echo $REPLY $?`, "caught 9\n"},
		"no environment": {`export -n GENESISGUARD_SOCKET GENESISGUARD_IDENTITY; tool 'echo ran'`, "ran\n"},
	} {
		if code, output := guardtest.Outcome(confinedShell(s, c.script)); code != 0 || output != c.want {
			t.Errorf("%s: exit %d, output %q; want %q", name, code, output, c.want)
		}
	}
}

func TestALoopKeepsItsInputFromAFilterThatReadsAFile(t *testing.T) {
	s := confinable(t, "include: [files]")
	s.Write("workspace/a", "1\n", 0o644)
	s.Write("workspace/b", "2\n", 0o644)
	s.Start()
	wantOutcome(t, confinedShell(s, `printf 'a\nb\n' | while read -r f; do cat $f; done; echo 3 | cat - a`), 0, "1\n2\n3\n1\n")
}

func TestAShimAndItsLauncherDieAsTheToolDid(t *testing.T) {
	s := confinable(t, "")
	s.Start()
	for name, want := range map[string]syscall.Signal{"INT": syscall.SIGINT, "USR1": syscall.SIGUSR1, "SEGV": syscall.SIGSEGV} {
		cmd := confinedShell(s, "exec tool 'kill -"+name+" $$'")
		_, output := guardtest.Outcome(cmd)
		if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != want || status.CoreDump() || output != "" {
			t.Errorf("%s: %v: %s", name, cmd.ProcessState, output)
		}
	}
	wantOutcome(t, confinedShell(s, "exec tool 'exit 130'"), 130)
}
