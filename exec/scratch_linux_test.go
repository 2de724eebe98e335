package exec

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/genesisguard/genesisguard/exec/testkit"
)

func init() {
	// Makes a tree deeper than PATH_MAX and than the usual limit on descriptors, with every directory closed.
	roles["burrow"] = func([]string) {
		for range 2100 {
			if err := errors.Join(os.Mkdir("dd", 0o700), os.Chdir("dd"), os.Chmod("..", 0)); err != nil {
				panic(err)
			}
		}
		_, _ = os.Stdout.WriteString(os.Getenv("TMPDIR"))
	}
}

func TestScratchIsRemovedWhateverIsInIt(t *testing.T) {
	pool, outside := newPool(t, 1), testkit.Dir(t)
	must(t, os.WriteFile(outside+"/keep", nil, 0o644))
	for _, job := range []Job{
		role("burrow"),
		shell(`mkdir -p a/b/c; for d in . a a/b a/b/c; do ln -s "$1" $d/link; mkfifo $d/fifo; done
			(cd a; touch $(seq 600)); chmod 0 a/b/c a/b a .; printf %s "$TMPDIR"`, outside),
		shell(`rmdir "$TMPDIR"; ln -s "$1" "$TMPDIR"; printf %s "$TMPDIR"`, outside),
	} {
		dir := output(t, pool, job)
		testkit.Eventually(t, dir+" is gone", func() bool { return filepath.IsAbs(dir) && leftovers([]string{dir}) == nil })
		if info, err := os.Stat(outside); err != nil || info.Mode().Perm() != 0o755 || leftovers([]string{outside + "/keep"}) == nil {
			t.Fatalf("a link was followed: %v, %v", info, err)
		}
	}
}

func TestScratchDirectoryIsClaimedAndCleared(t *testing.T) {
	dir := filepath.Join(testkit.Dir(t), "scratch")
	left, foreign := dir+"/runner-old/job", dir+"/notes"
	must(t, errors.Join(os.MkdirAll(left, 0o700), os.WriteFile(left+"/1", nil, 0o400), os.WriteFile(foreign, nil, 0o600)))
	options := Options{Size: 1, ScratchDir: dir}
	pool, err := NewPool(options)
	must(t, err)
	if got := leftovers([]string{filepath.Dir(left), foreign}); len(got) != 1 || got[0] != foreign {
		t.Errorf("left: %v", got)
	}
	if info, _ := os.Stat(dir); info.Mode().Perm() != 0o711 {
		t.Errorf("mode %v", info.Mode())
	}
	if _, err := NewPool(options); err == nil || !strings.Contains(err.Error(), "another guard") {
		t.Errorf("a second pool: %v", err)
	}
	output(t, pool, shell(`true`))
	must(t, os.RemoveAll(pool.idle[0].dir))
	output(t, pool, shell(`true`))
	pool.Close()
	pool, err = NewPool(options)
	must(t, err)
	pool.Close()

	must(t, errors.Join(os.Symlink(dir, dir+".link"), os.Mkdir(dir+".shared", 0o700), syscall.Chmod(dir+".shared", 0o1777)))
	for _, options.ScratchDir = range []string{dir + ".link", dir + ".shared", foreign, ""} {
		if _, err := NewPool(options); err == nil {
			t.Errorf("%q was accepted", options.ScratchDir)
		}
	}
}
