package exec

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

func TestNoCommandFindsATraceOfTheLastInItsDirectory(t *testing.T) {
	pool := newPool(t, 1)
	home := func(script string) string {
		return output(t, pool, boxed(t, sandbox.Strict, shell(`echo "$HOME"; ls -A "$HOME"; stat -c %a "$HOME"; `+script)))
	}
	if first := home(""); first != home("") {
		t.Error("a directory that nothing has touched was not used again")
	}
	for _, trace := range []string{`: >"$HOME/.gitconfig"`, `chmod 777 "$HOME"`, `rmdir "$HOME" 2>/dev/null || touch "$HOME"`} {
		if before, after := strings.Fields(home(trace)), strings.Fields(home("")); len(after) != 2 || after[1] != "700" || after[0] == before[0] {
			t.Errorf("after %s: %q", trace, after)
		}
	}
	idle := strings.Fields(home(""))[0]
	must(t, os.WriteFile(filepath.Join(idle, "planted"), nil, 0o644))
	if found := home(""); strings.Contains(found, "planted") {
		t.Error(found)
	}
}

func TestASandboxIsNotUsedAgainOnceItsPathsHaveChanged(t *testing.T) {
	pool, dir := newPool(t, 1), testkit.Dir(t)
	in := func(name string) string { return filepath.Join(dir, name) }
	must(t, os.MkdirAll(in("keys"), 0o755))
	must(t, os.MkdirAll(in("work"), 0o755))
	must(t, os.WriteFile(in("keys/secret"), []byte("old\n"), 0o644))
	must(t, os.WriteFile(in("keys/next"), []byte("new\n"), 0o644))
	time.Sleep(100 * time.Millisecond) // nothing is kept of a directory that has only just changed
	read := func(name string) string {
		job := boxed(t, sandbox.Strict, shell(`cat "$1" 2>/dev/null || echo denied`, in(name)))
		job.Sandbox.Read, job.Sandbox.Hide = []string{in("keys"), in("work")}, []string{in("keys/secret")}
		return output(t, pool, job)
	}
	if got := read("keys/next") + read("keys/secret"); got != "new\ndenied\n" {
		t.Fatal(got)
	}
	must(t, os.Rename(in("keys/next"), in("keys/secret")))
	if got := read("keys/secret"); got != "denied\n" {
		t.Errorf("a rotated secret kept the grant of its earlier name: %s", got)
	}

	time.Sleep(100 * time.Millisecond)
	read("work/file")
	must(t, os.Rename(in("work"), in("moved")))
	must(t, os.Mkdir(in("work"), 0o755))
	for _, name := range []string{"work/file", "moved/file"} {
		must(t, os.WriteFile(in(name), []byte("read\n"), 0o644))
	}
	if got := read("work/file") + read("moved/file"); got != "read\ndenied\n" {
		t.Errorf("after the directory was replaced: %s", got)
	}
}

func TestCommandsGetTheUsualTimers(t *testing.T) {
	if got := output(t, newPool(t, 1), program("/bin/cat", "/proc/self/timerslack_ns")); got != "50000\n" {
		t.Error(got)
	}
}
