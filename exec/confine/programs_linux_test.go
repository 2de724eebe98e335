package confine

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

func TestOnlyListedProgramsStart(t *testing.T) {
	id := testkit.Program(t, "id")
	chain, err := sandbox.Chain(id, "")
	must(t, err)
	atEachABI(t, func(t *testing.T, abi int) {
		for _, script := range []string{"id", id, "cat " + id + " >mine; chmod +x mine; ./mine", chain[len(chain)-1] + " " + id} {
			l := shell(t, script, "cat", "chmod")
			l.ABI = abi
			l.fails(t, 126, "Permission denied")
			if got := l.violations(t); len(got) == 0 || got[0].Target != got[len(got)-1].Target || got[0].Kind != "exec" || got[0].Hint == "" {
				t.Errorf("%s: violations %v", script, got)
			}
		}
		l := shell(t, "id >/dev/null && echo ran", "id")
		l.ABI = abi
		l.prints(t, "ran\n")
	})
}

func TestTheHintForAShellThatHasARuleNamesRuntime(t *testing.T) {
	l := newLaunch(t, "env", "/bin/sh")
	l.Shims.Programs = []string{"sh"}
	l.fails(t, 126, "Permission denied")
	if got := l.violations(t); len(got) != 1 || !strings.Contains(got[0].Hint, "--runtime sh") {
		t.Errorf("violations: %v", got)
	}
}

func TestAFloodOfViolationsIsCounted(t *testing.T) {
	id := testkit.Program(t, "id")
	l := shell(t, `i=0; while [ $i -lt 300 ]; do `+id+` 2>/dev/null; i=$((i+1)); done`)
	l.fails(t, 0, "")
	total, got := 0, l.violations(t)
	for _, v := range got {
		total += v.Count
	}
	if total != 300 || len(got) > 100 || !strings.Contains(got[0].Hint, "--runtime "+id) {
		t.Errorf("violations: %v", got)
	}
}

func TestViolationsWaitForTheGuard(t *testing.T) {
	l := shell(t, testkit.Program(t, "id")+"; read line")
	writeFile(t, "/", l.Down, "")
	r := l.start(t)
	testkit.Eventually(t, "a report has failed", func() bool { text, _ := os.ReadFile(l.Down); return len(text) > 0 })
	must(t, os.Remove(l.Down))
	testkit.Eventually(t, "it is repeated", func() bool { return len(l.violations(t)) == 1 })
	_, _ = io.WriteString(r.stdin, "\n")
	must(t, r.Wait())
}

func TestShimsSurviveLoginShellsAndAClearedEnvironment(t *testing.T) {
	bash := testkit.Program(t, "bash")
	const want = "shim git [a b] guard.sock\n"
	for _, argv := range [][]string{
		{"bash", "-lc", "git a b"}, {"sh", "-lc", "git a b"}, {"sh", "-c", `bash -lc "git a b"`}, {"sh", "-c", `$SHELL -l -c "git a b"`},
		{"sh", "-c", bash + ` -lc "git a b" 2>/dev/null`}, {"sh", "-c", `env -i PATH="$PATH" git a b`},
	} {
		l := newLaunch(t, argv...)
		l.Runtime, l.Shims.Programs = []string{"bash", "env"}, []string{"/usr/bin/git", "git", "bash", "env"}
		l.prints(t, want)
	}
	l := shell(t, "deploy")
	l.Shims.Programs = []string{"/opt/deploy"}
	l.prints(t, "shim /opt/deploy [] guard.sock\n")
}

func TestOrdinaryStartsMakeNoViolation(t *testing.T) {
	for name, argv := range map[string][]string{
		"python": {"python3", "-c", `import asyncio, getpass, multiprocessing, sqlite3, ssl, tempfile
asyncio.run(asyncio.sleep(0)); multiprocessing.Lock(); ssl.create_default_context(); tempfile.TemporaryFile(); getpass.getuser(); print("fine")`},
		"node": {"node", "-e", `os.userInfo(); os.cpus(); crypto.randomUUID(); fs.writeFileSync("f", ""); console.log("fine")`},
		"bash": {"bash", "-c", "echo ~root >/dev/null; read -r line <<<fine; echo $line"},
	} {
		t.Run(name, func(t *testing.T) {
			atEachABI(t, func(t *testing.T, abi int) {
				l := newLaunch(t, argv...)
				l.ABI = abi
				l.prints(t, "fine\n")
			})
		})
	}
}

func TestAScriptStartsWithItsInterpreterNotItsShim(t *testing.T) {
	dir := testkit.Dir(t)
	for _, line := range []string{"/usr/bin/env sh", "/usr/bin/env -S sh -e", "/bin/sh"} {
		l := newLaunch(t, writeFile(t, dir, "agent", "#!"+line+"\necho $1; sh x\n"), "started")
		l.Shims.Programs = []string{"sh"}
		l.prints(t, "started\nshim sh [x] guard.sock\n")
	}
	newLaunch(t, "sh", dir+"/agent", "started").fails(t, 2, "started\n")
	newLaunch(t, writeFile(t, dir, "agent", "#!/usr/bin/env absent\n")).fails(t, notStarted, `needs an interpreter: "absent" is not on PATH`)
	newLaunch(t, writeFile(t, dir, "agent", "no shebang\n")).fails(t, notStarted, "exec format error")
}

func TestAScriptIsFoundBehindItsInterpretersOptions(t *testing.T) {
	dir := testkit.Dir(t)
	script, other := writeFile(t, dir, "agent", "echo started; : <$1"), writeFile(t, dir, "other", "")
	newLaunch(t, "bash", "-e", "-o", "pipefail", script, script).prints(t, "started\n")
	newLaunch(t, "bash", "-e", "-o", "pipefail", script, other).fails(t, 1, "other: Permission denied")
}

func TestAVirtualEnvironmentIsReadableButNotItsProject(t *testing.T) {
	for _, how := range []string{"--symlinks", "--copies"} {
		project := testkit.Dir(t)
		must(t, exec.Command(testkit.Program(t, "python3"), "-m", "venv", "--without-pip", how, project).Run())
		packages, _ := filepath.Glob(project + "/lib/*/site-packages")
		writeFile(t, packages[0], "installed.py", "print('imported')")
		writeFile(t, project, ".env", "made up")
		script := "#!" + project + "/bin/python\nimport installed, ssl\ntry: open('" + project + "/.env')\nexcept OSError: print('hidden')"
		newLaunch(t, writeFile(t, project, "bin/agent", script)).prints(t, "imported\nhidden\n")
	}
}

func TestInstallations(t *testing.T) {
	root := testkit.Dir(t)
	for _, c := range []struct{ program, marker, given, withheld string }{
		{"nvm/v20/bin/node", "nvm/v20/lib/node_modules/npm/index.js", "nvm/v20/lib", "nvm/v20"},
		{"conda/bin/python", "conda/conda-meta/history", "conda/ssl", "conda/etc"},
		{"pyenv/3.12/bin/python", "pyenv/3.12/lib/python3.12/os.py", "pyenv/3.12/lib", "pyenv"},
		{".local/bin/agent", ".local/lib/python3.12/x.py", ".local/lib", ".local/share"},
		{"app/node_modules/agent/cli.js", "app/.env", "app/node_modules", "app/.env"},
	} {
		writeFile(t, root, c.marker, "")
		dirs := installation(writeFile(t, root, c.program, ""))
		if Holder(dirs, root+"/"+c.given) == "" || Holder(dirs, root+"/"+c.withheld) != "" {
			t.Errorf("%s: %v", c.program, dirs)
		}
	}
}

func TestAPyenvShimIsSeenThrough(t *testing.T) {
	root := testkit.Dir(t)
	writeFile(t, root, "shims/lang", "#!/bin/sh\nexit 1\n")
	writeFile(t, root, "versions/1/bin/lang", "#!/bin/sh\necho real\n")
	writeFile(t, root, "bin/pyenv", "#!/bin/sh\necho $PYENV_ROOT/versions/1/bin/$2\n")
	t.Setenv("PATH", root+"/shims:"+os.Getenv("PATH"))
	newLaunch(t, "lang").prints(t, "real\n")
}
