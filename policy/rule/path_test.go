package rule

import (
	"os"
	"slices"
	"testing"
)

const pathRule = `command: "tool {files}...", args: {files: {path: true}}`

func TestPathsResolveAsTheKernelDoes(t *testing.T) {
	w := newWorld(t)
	w.write("work/src/deep/x", "")
	w.write("work-other/x", "")
	for name, target := range map[string]string{
		"work/out": "../outside", "work/absolute": "$ROOT/outside/notes.txt", "work/dangling": "../outside/new", "work/chain": "out",
		"work/loop": "loop", "work/deep": "src/deep", "work/self": ".", "outside/back": "../work/src", "alias": "work",
	} {
		w.link(name, target)
	}
	set := w.rule(pathRule)
	w.expect(set, "reversible", "tool .", "tool src/../main.go", "tool new/newer/file", "tool $ROOT/work/src", "tool ../work/src",
		"tool deep/../../main.go", "tool out/../work", "tool $ROOT/alias", "tool $ROOT/alias/src", "tool src//./app.go", "tool ..x")
	w.expect(set, "miss", "tool ..", "tool /", "tool out", "tool out/", "tool out/new", "tool absolute", "tool dangling", "tool chain/notes.txt",
		"tool loop", "tool out/..", "tool self/..", "tool new/../..", "tool new/../out", "tool ../work-other/x", "tool main.go/../..",
		"tool ../outside/back", "tool ''", "tool ~/x", "tool @/etc/passwd", "tool file:///etc/passwd", "tool /proc/self/cwd", "tool . ..")
}

func TestTheCallersDirectoryMustBeInTheWorkspace(t *testing.T) {
	w := newWorld(t)
	w.link("work/out", "../outside")
	w.link("alias", "work")
	set := w.rule(pathRule)
	for cwd, want := range map[string]string{"": w.work, w.work + "/src": w.work + "/src", w.root + "/alias/docs": w.work + "/docs"} {
		if m, miss := set.Match([]string{"tool", "x"}, cwd, nil); m == nil || m.Dir != want || !slices.Equal(m.Paths, []string{want + "/x"}) {
			t.Errorf("%s: got %+v, %+v", cwd, m, miss)
		}
	}
	for _, cwd := range []string{w.root, w.work + "/out", w.work + "/missing", w.work + "/main.go", "work"} {
		if _, miss := set.Match([]string{"tool", "x"}, cwd, nil); miss == nil || miss.Reason != CwdNotAllowed {
			t.Errorf("%s: got %+v", cwd, miss)
		}
	}
}

func TestARuleWithNoWorkspaceRunsInNoDirectory(t *testing.T) {
	w := newWorld(t)
	if m := w.match(w.load("rules: [{name: r, command: tool, capability: c, consequence: reversible}]"), "tool"); m.Dir != "" {
		t.Errorf("got %q", m.Dir)
	}
}

func TestAChangeOfDirectoryRebasesPaths(t *testing.T) {
	w := newWorld(t)
	w.link("work/src/out", "../../outside")
	set := w.rule(`command: "tool {files}...", options: ["-C {dir}"], args: {files: {path: true}, dir: {path: true, chdir: true}}`)
	w.expect(set, "reversible", "tool -C src ../main.go", "tool -C src -C .. out", "tool out")
	w.expect(set, "miss", "tool -C src out", "tool out -C src", "tool ../main.go -C src", "tool -C src -C out", "tool -C ..")
}

func TestReplacingAFileIsGraver(t *testing.T) {
	w := newWorld(t)
	w.link("work/dangling", "nowhere")
	set := w.rule(`command: "tool {from}... {to}", args: {from: {path: true}, to: {path: true, if_exists: recoverable, receives: from}}`)
	w.expect(set, "reversible", "tool main.go new.go", "tool main.go go.mod src")
	w.expect(set, "recoverable", "tool main.go go.mod", "tool main.go docs/app.go src", "tool main.go dangling")
	if set.MaxApprovals().Value != 1 || w.match(set, "tool main.go go.mod").Approvals != 1 {
		t.Error("nobody is asked to approve")
	}
}

func TestRuleAndRequestResolveAProgramAlike(t *testing.T) {
	w := newWorld(t, "box")
	w.link("bin/list", "box")
	w.link("bin/erase", "box")
	w.link("sbin", "bin")
	w.write("outside/list", "#!/bin/sh\n")
	set := w.rule("command: list")
	for _, line := range []string{"list", "$ROOT/bin/list", "$ROOT/sbin/list", "../bin/list"} {
		if m := w.match(set, line); m.Executable != w.bin+"/box" {
			t.Errorf("%s: got %s", line, m.Executable)
		}
	}
	w.expect(set, "miss", "erase", "box", "box list", "$ROOT/outside/list", "./list", "env list")
	w.expect(w.rule("command: $ROOT/sbin/list"), "reversible", "list", "$ROOT/bin/list")
}

// Python, for one, loads the pyvenv.cfg and the packages that it finds beside its argv[0].
func TestAProgramCannotBeNamedThroughTheAgentsOwnLinks(t *testing.T) {
	w := newWorld(t)
	w.link("work/tool", "$ROOT/bin/tool")
	w.link("work/bin", "$ROOT/bin")
	w.link("outside/tool", "$ROOT/bin/tool")
	set := w.rule("command: tool")
	w.expect(set, "reversible", "$ROOT/outside/tool")
	w.expect(set, "miss", "./tool", "bin/tool", "$ROOT/work/bin/tool")
	leased := w.rule("command: tool, lease: [{secret: s, env: S}]")
	w.expect(leased, "reversible", "tool", "$ROOT/bin/tool")
	w.refusal(leased, "$ROOT/outside/tool", "write $ROOT/bin/tool")
}

func TestARelativeProgramIsTheRulesOwn(t *testing.T) {
	w := newWorld(t)
	w.write("work/build.sh", "#!/bin/sh\n")
	w.write("work/src/build.sh", "#!/bin/sh\n")
	set := w.rule("command: ./build.sh")
	w.expect(set, "reversible", "./build.sh", "$ROOT/work/build.sh")
	if m, _ := set.Match([]string{"./build.sh"}, w.work+"/src", nil); m != nil {
		t.Errorf("another script was admitted as %s", m.Executable)
	}
}

func TestALinkInTheWorkspaceCannotChooseARoot(t *testing.T) {
	w := newWorld(t)
	config := oneRule("command: tool, sandbox: {write: [work/cache]}")
	w.link("work/cache", "../outside")
	_, err := w.tryLoad(config)
	wantError(t, err, "rules[0].sandbox.write[0]", "a link in the workspace")
	if err := os.Remove(w.work + "/cache"); err != nil {
		t.Fatal(err)
	}
	w.load(config)
}
