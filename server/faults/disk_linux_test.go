package faults

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/client"
	"github.com/genesisguard/genesisguard/exec/testkit"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/server/guardtest"
	"github.com/genesisguard/genesisguard/store"
)

// headerBytes of the state file stay writable under a limit that fails every commit.
const headerBytes = 8192

func TestWritesFail(t *testing.T) {
	s := newSite(t, "")
	g := s.start()
	s.outage("file too large", func() func() { return limit(t, g, unix.RLIMIT_FSIZE, headerBytes) })
}

func TestDiskFull(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	s := newSite(t, "")
	must(t, os.Mkdir(s.Path("state"), 0o700))
	if err := unix.Mount("tmpfs", s.Path("state"), "tmpfs", 0, "size=4m,mode=0700"); err != nil {
		testkit.Missing(t, "cannot mount a tmpfs: %v", err)
	}
	t.Cleanup(func() { _ = unix.Unmount(s.Path("state"), unix.MNT_DETACH) })
	s.start()
	s.outage("no space left on device", func() func() {
		if err := os.WriteFile(s.Path("state/filler"), make([]byte, 4<<20), 0o600); !errors.Is(err, unix.ENOSPC) {
			t.Fatalf("the disk is not full: %v", err)
		}
		return func() { must(t, os.Remove(s.Path("state/filler"))) }
	})
}

// outage breaks the state's disk under a command that is running, and mends it again.
func (s site) outage(cause string, breakDisk func() (mend func())) {
	t, agent := s.T, s.Client("coder")
	const uses = 20
	s.Issue("coder", guardtest.Budget(uses))
	underWay := s.mark("waits", "under-way")
	answer := begin(t.Context(), agent, underWay)
	s.awaitRun("under-way")
	mend := breakDisk()

	ran, last := 1, ""
	for ; ; ran++ { // pages that the file has already can take a few more entries
		last = fmt.Sprint("early-", ran)
		_, err := agent.Run(t.Context(), s.mark("plain", last))
		if err == nil {
			continue
		}
		refusal, _ := errors.AsType[*client.RefusedError](err)
		if refusal == nil || refusal.Reason != "storage_failed" || !strings.Contains(refusal.Detail, cause) || strings.Contains(refusal.Detail, s.Dir) {
			t.Fatalf("want storage_failed for %q, got %v", cause, err)
		}
		if said := strings.Contains(refusal.Detail, "HAS RUN"); said != (s.runs(last) == 1) {
			t.Fatalf("after %d runs, the refusal says: %s", s.runs(last), refusal.Detail)
		} else if !said {
			break
		}
	}
	s.release("under-way")
	if reason := <-answer; reason != "storage_failed" {
		t.Errorf("a result that is not durable was answered with %q", reason)
	}
	s.history("") // the log can be exported, and nothing has run that it does not admit

	mend()
	testkit.Eventually(t, "the result is recorded", func() bool { return <-begin(t.Context(), agent, underWay) == "" })
	for guardtest.Expect(t, agent, s.mark("plain", last), ""); ran+1 < uses; ran++ {
		guardtest.Expect(t, agent, s.In("/bin/true"), "") // no failed admission has used up the budget
	}
	guardtest.Expect(t, agent, s.In("/bin/true"), "token_budget_exhausted")
	if h := s.history(""); h.outcomes["exited"] != uses || s.runs("under-way") != 1 {
		t.Errorf("outcomes: %v", h.outcomes)
	}
}

// inOwnMounts runs the test again in a mount namespace of its own, and returns true there.
func inOwnMounts(t *testing.T) bool {
	const marker = "GENESISGUARD_TEST_OWN_MOUNTS"
	if os.Getenv(marker) != "" {
		return true
	}
	cmd := exec.Command("/proc/self/exe", "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), marker+"=1", "GENESISGUARD_TEST_BINARY="+guardtest.Binary(t))
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: unix.CLONE_NEWNS}
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS, AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
			UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}, GidMappings: []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}},
		}
	}
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || bytes.Contains(output, []byte("--- SKIP")) {
		testkit.Missing(t, "no mount namespace of its own: %v %s", err, output)
	}
	if err != nil {
		t.Fatalf("%s", output)
	}
	return false
}

// A limit within the file lets some pages of a commit through and fails others.
func TestWritesFailNowAndThen(t *testing.T) {
	s, choose := newSite(t, fewRunners), random(-1)
	g, c := s.start(), s.crowd()
	for range 5 * *rounds {
		c.await(1 + choose.IntN(crowdSize))
		status, err := s.Admin("admin").GetStatus(t.Context(), &pb.GetStatusRequest{})
		must(t, err)
		failed := c.seen("storage_failed")
		lift := limit(t, g, unix.RLIMIT_FSIZE, headerBytes+choose.Uint64N(uint64(status.GetLogSize())*2500))
		testkit.Eventually(t, "a write fails", func() bool { return c.seen("storage_failed") > failed })
		time.Sleep(time.Duration(choose.Int64N(int64(50 * time.Millisecond))))
		if choose.IntN(4) > 0 {
			lift()
		} else { // with results that it has not been able to write
			g.Stop(syscall.SIGKILL)
			g = s.start()
		}
	}
	c.audit()
	if g.Stop(syscall.SIGTERM) != 0 {
		t.Error("the guard did not stop cleanly")
	}
	s.start() // which reads a file of this size whole
}

func TestDamagedStateStopsTheStart(t *testing.T) {
	s := newSite(t, "")
	g := s.start()
	guardtest.Expect(t, s.Client("coder"), s.mark("plain", "only"), "")
	g.Stop(syscall.SIGTERM)
	const name = "state/" + store.FileName
	whole := s.Read(name)[:256<<10]
	for want, content := range map[string]string{
		"is empty":   "",
		"is cut off": whole[:5*os.Getpagesize()],
		"is damaged": strings.Repeat("not a database\n", 4000),
		"its hashes": strings.ReplaceAll(whole, `"exit_code":0`, `"exit_code":1`),
		"format 2":   strings.ReplaceAll(whole, "format\x00\x00\x00\x00\x00\x00\x00\x01", "format\x00\x00\x00\x00\x00\x00\x00\x02"),
	} {
		s.Write(name, content, 0o600)
		cmd := s.Command("start", "--config", s.Config)
		timer := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
		output, _ := cmd.CombinedOutput()
		if timer.Stop(); cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(output, []byte(want)) || !bytes.Contains(output, []byte(s.Path(name))) {
			t.Errorf("want %q, got %v: %s", want, cmd.ProcessState, output)
		}
		if s.Read(name) != content {
			t.Errorf("%s: the file was changed", want)
		}
	}
	s.Write(name, whole, 0o600)
	s.start()
	if !guardtest.Expect(t, s.Client("coder"), s.mark("plain", "only"), "").Replayed {
		t.Error("the whole file has lost a request")
	}
}
