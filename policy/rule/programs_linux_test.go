package rule

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

// realWorld has the machine's own programs, and a repository as testdata/git.txt describes.
func realWorld(t *testing.T) (*world, *Set) {
	testkit.Program(t, "git")
	w := newWorld(t)
	w.files = Disk(os.Getenv("PATH"))
	w.shell(`git init -q --template= -b main . && git config user.name A && git config user.email a@example.com
		git add . && git commit -qm one && git tag v1.0.0 && echo two >>go.mod && git commit -qam two
		git switch -qc feature && echo three >>main.go && git commit -qam three && git switch -q main
		git clone -q --template= --bare . .git/origin && git remote add origin .git/origin && git fetch -q origin && git branch -qu origin/main
		echo stashed >>docs/guide.md && git stash -q && echo edited >>README.md && git diff -R >fix.patch`)
	return w, w.load("workspace: work\ninclude: [git, files]")
}

func (w *world) baseEnv() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.work + "/.git", "TMPDIR=" + w.work + "/.git", "GIT_CONFIG_NOSYSTEM=1"}
}

func (w *world) shell(script string) {
	w.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = w.work, w.baseEnv()
	if output, err := cmd.CombinedOutput(); err != nil {
		w.t.Fatalf("%s: %v: %s", script, err, output)
	}
}

// run starts argv as the guard would start a command of the rule, with its environment and its sandbox.
func (w *world) run(r *Rule, argv []string) (string, error) {
	w.t.Helper()
	box, err := sandbox.Prepare(sandbox.Spec{Kind: sandbox.Strict, Program: r.Executable, Write: []string{w.work}, Exec: r.Sandbox.Exec})
	if err != nil {
		testkit.Missing(w.t, "no sandbox: %v", err)
	}
	defer box.Close()
	var output bytes.Buffer
	cmd := &exec.Cmd{Path: r.Executable, Args: argv, Dir: w.work, Env: w.baseEnv(), Stdout: &output, Stderr: &output}
	for name, value := range r.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that the sandboxed thread ends with this goroutine
		if err := box.Enter(); err != nil {
			done <- err
			return
		}
		done <- cmd.Run()
	}()
	err = <-done
	return output.String(), err
}

// nothingToDo is how the programs say that a well-formed command does not suit the state of the workspace.
var nothingToDo = regexp.MustCompile(`(?i)in progress|no merge to abort|patch does not apply|no valid patches|patch format detection|` +
	`empty commit message|not in sorted order|local changes|unstaged changes|same file|no such file|not a working tree|is not empty|identical|already exists|not something we can merge|does not contain a section`)

func TestAdmittedCommandsWorkWithTheRealPrograms(t *testing.T) {
	t.Parallel()
	w, set := realWorld(t)
	w.shell("cp -a . ../clean")
	var lines []string
	for _, c := range readLabelled(t, "git", "files") {
		if c.label == allowed {
			lines = append(lines, c.line)
		}
	}
	for _, r := range set.rules {
		lines = append(lines, r.Examples...)
	}
	ran := 0
	for _, line := range lines {
		m, _ := set.Match(w.argv(line), w.work, nil)
		if m == nil || strings.Contains(line, "example.com/") || m.Rule.Capability == "git.push" && m.Consequence == Irreversible {
			continue // not installed, or it needs another remote
		}
		ran++
		if output, err := w.run(m.Rule, w.argv(line)); err != nil && output != "" && !nothingToDo.MatchString(output) && !answers(m, err) {
			t.Errorf("%s: %v: %.300s", line, err, output)
		}
		if !strings.HasSuffix(m.Rule.Capability, ".read") {
			w.restore()
		}
	}
	if ran < len(lines)/2 {
		t.Errorf("only %d of %d commands ran", ran, len(lines))
	}
}

// answers is whether the exit code is a result: files differ, or nothing was found.
func answers(m *Match, err error) bool {
	return err.Error() == "exit status 1" && slices.Contains([]string{"diff", "cmp", "grep", "git-diff", "rg"}, m.Rule.Name)
}

func (w *world) restore() {
	w.t.Helper()
	if err := os.RemoveAll(w.work); err != nil {
		w.t.Fatal(err)
	}
	if err := os.CopyFS(w.work, os.DirFS(w.root+"/clean")); err != nil {
		w.t.Fatal(err)
	}
}

func TestTheRepositoryCannotMakeGitStartAHelper(t *testing.T) {
	const helper = "$PWD/helper"
	for _, c := range []struct {
		setUp, command string
		works          bool // whether the command succeeds without the helper
	}{
		{"git config core.fsmonitor " + helper, "git status", true},
		{"mkdir .git/hooks; cp helper .git/hooks/pre-commit", "git commit -am x", true},
		{"mkdir hooks; cp helper hooks/pre-push; git config core.hooksPath hooks", "git push origin feature:new", true},
		{"git config core.editor " + helper, "git commit --amend", true},
		{"git config sequence.editor " + helper, "git rebase -i --autosquash --autostash HEAD~1", true},
		{"git config commit.gpgSign true; git config gpg.program " + helper, "git commit -am x", true},
		{"git config protocol.ext.allow always; git remote set-url origin ext::" + helper, "git fetch", false},
		{"git config diff.external " + helper, "git diff", false},
		{"echo '* diff=x' >.gitattributes; git config diff.x.textconv " + helper, "git log -p", false},
		{"echo '* filter=x' >.gitattributes; git config filter.x.clean " + helper, "git add README.md", true},
	} {
		t.Run(c.command, func(t *testing.T) {
			w, set := realWorld(t)
			w.write("work/helper", fmt.Sprintf("#!/bin/sh\n: >%s/started\n", w.work))
			w.shell(c.setUp)
			output, err := w.run(w.match(set, c.command).Rule, w.argv(c.command))
			if _, absent := os.Stat(w.work + "/started"); absent == nil || c.works != (err == nil) {
				t.Errorf("helper absent: %v; command: %v: %s", absent, err, output)
			}
			w.shell("echo again >>README.md; " + strings.Replace(c.command, ":new", ":newer", 1) + " || true; test -e started")
		})
	}
}
