package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/exec/testkit"
)

func TestExecListsTheOnlyPrograms(t *testing.T) {
	atEachABI(t, func(t *testing.T, abi int) {
		tools := testkit.Dir(t)
		writeFile(t, tools, "helper", "#!/bin/sh\necho helped")
		with := func(script string, programs ...string) job {
			j := shell(t, script)
			j.Spec.ABI, j.Spec.Exec = abi, append([]string{}, programs...)
			return j
		}
		with("cat /dev/null; echo ran", "cat").succeeds(t, "ran")
		with(tools+"/helper", tools).succeeds(t, "helped")
		with("ls", "cat").refused(t)
		with("cat /dev/null").refused(t)
		with("cp /bin/true mine; ./mine", "cp").refused(t)
	})
}

func TestExecRefusesProgramsInMemory(t *testing.T) {
	j := python(t, `import os
fd = os.memfd_create("x", 0); os.write(fd, open("/bin/true", "rb").read()); os.execv(f"/proc/self/fd/{fd}", ["true"])`)
	j.Spec.Exec = []string{}
	j.refused(t)
}

func TestAScriptStartsWithItsInterpreters(t *testing.T) {
	dir := testkit.Dir(t)
	writeFile(t, dir, "bin/lang", "#!/bin/sh\necho interpreted $1")
	for _, line := range []string{"/usr/bin/env lang", " /usr/bin/env -S A=1 lang", dir + "/bin/lang"} {
		script := writeFile(t, dir, "script", "#!"+line+"\n")
		for _, programs := range [][]string{nil, {}} {
			j := newJob(t, script)
			j.Spec.Exec, j.Spec.Path, j.Env = programs, dir+"/bin", []string{"PATH=" + dir + "/bin"}
			j.succeeds(t, "interpreted "+script)
		}
	}
}

func TestChainNamesTheMissingLink(t *testing.T) {
	dir := testkit.Dir(t)
	for content, want := range map[string]string{
		"#!/usr/bin/env absent\n": `"absent" is not on PATH`,
		"#!/bin/sh\r\n":           `"/bin/sh\r"`,
	} {
		if _, err := Chain(writeFile(t, dir, "script", content), dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
	loop := writeFile(t, dir, "loop", "#!"+dir+"/loop")
	if chain, err := Chain(loop, dir); err != nil || !slices.Equal(chain, []string{loop}) {
		t.Errorf("a script that names itself: %v, %v", chain, err)
	}
}

func FuzzProgramHead(f *testing.F) {
	head, _ := os.ReadFile("/bin/sh")
	f.Add(head[:min(len(head), 1024)])
	f.Add([]byte("/usr/bin/env -S -u X node --flag\n"))
	f.Fuzz(func(t *testing.T, head []byte) {
		loaderField(head)
		if names := shebang(string(head)); len(names) > 2 || slices.Contains(names, "") {
			t.Errorf("interpreters %q", names)
		}
	})
}

// python runs code with whichever installation is on PATH, named in Read.
func python(t *testing.T, code string) job {
	t.Helper()
	where, err := exec.Command(testkit.Program(t, "python3"), "-c", "import sys; print(sys.executable, sys.prefix, sys.base_prefix)").Output()
	must(t, err)
	paths := strings.Fields(string(where))
	j := newJob(t, paths[0], "-c", code)
	j.Spec.Read = paths[1:]
	return j
}

func TestOrdinaryTools(t *testing.T) {
	atEachABI(t, func(t *testing.T, abi int) {
		for name, build := range map[string]func(*testing.T) job{
			"coreutils": func(t *testing.T) job {
				return shell(t, `echo a >/dev/stdout; mkdir -p x/y; seq 3 | sort -r >x/f; cp -p x/f x/y/g; mv x/y/g h; ln h i
					sed -i s/1/2/ h; tar cf t.tar x; tar xpf t.tar; install -m 700 h j; mkfifo p; rm -r x
					head -c1 /dev/urandom >/dev/null; cat /proc/self/status /dev/stdin >/dev/null; id -un; date; nproc; echo fine`)
			},
			"git": func(t *testing.T) job {
				testkit.Program(t, "git")
				return shell(t, `git init -q r; cd r; echo fine >f; chmod +x f; git status; git add f
					git -c user.name=Test -c user.email=test@example.com commit -qm first; git gc -q; git clone -q . ../c; cat ../c/f`)
			},
			"python": func(t *testing.T) job {
				return python(t, `import multiprocessing, shutil, subprocess, venv, asyncio
asyncio.run(asyncio.sleep(0))
with multiprocessing.get_context("fork").Pool(2) as pool: assert pool.map(abs, [-1]) == [1]
venv.create("v", symlinks=True); shutil.copytree("v", "w", symlinks=True)
subprocess.run(["v/bin/python", "-c", "print('fine')"], check=True)`)
			},
			"node": func(t *testing.T) job {
				j := newJob(t, "node", "-e", `fs.writeFileSync("f", "fine"); fs.chmodSync("f", 0o600); fs.copyFileSync("f", "g")
					const c = child_process.spawn("sleep", ["600"]); c.kill(); console.log(child_process.execSync("cat g") + "")`)
				j.Spec.Read = []string{filepath.Dir(filepath.Dir(j.Argv[0]))}
				return j
			},
		} {
			t.Run(name, func(t *testing.T) {
				j := build(t)
				j.Spec.ABI = abi
				j.succeeds(t, "fine")
			})
		}
	})
}

func TestGoTestIsWarmWithItsCache(t *testing.T) {
	where, err := exec.Command(testkit.Program(t, "go"), "env", "GOROOT", "GOCACHE").Output()
	paths := strings.Fields(string(where))
	if err != nil || len(paths) != 2 || os.MkdirAll(paths[1], 0o755) != nil {
		t.Skipf("this user has no Go build cache: %v", err)
	}
	j := newJob(t, paths[0]+"/bin/go", "test", "-vet=off", ".")
	j.Spec.Read, j.Spec.Write = paths[:1], append(j.Spec.Write, paths[1])
	j.Env = append(j.Env, "GOCACHE="+paths[1], "CGO_ENABLED=0")
	j.Dir = filepath.Dir(writeFile(t, j.Dir, "m/go.mod", "module m\n"))
	writeFile(t, j.Dir, "m_test.go", "package m\nimport \"testing\"\nfunc TestM(*testing.T) {}\n")
	writeFile(t, j.Dir, "../.config/go/telemetry/mode", "off")
	j.succeeds(t, "ok")
	j.succeeds(t, "(cached)")
}
