package faults

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/client"
	"github.com/genesisguard/genesisguard/exec/testkit"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/server/guardtest"
	"github.com/genesisguard/genesisguard/store"
)

func TestReloadUnderLoad(t *testing.T) {
	s, choose := newSite(t, fewRunners), random(-1)
	g, c, admin := s.start(), s.crowd(), s.Admin("admin")
	for n := range 12 * *rounds {
		c.await(1 + choose.IntN(crowdSize/2))
		yaml, valid := fmt.Sprintf("%s%s\npass_env: [CHANGE_%d]", configuration(), fewRunners, n), n%3 > 0
		if !valid {
			yaml += "\nmistake: 1"
		}
		if s.Configure(yaml); n%4 == 0 {
			must(t, g.Process.Signal(syscall.SIGHUP))
		} else if _, err := admin.Reload(t.Context(), &pb.ReloadRequest{}); (err == nil) != valid {
			t.Fatalf("reload %d: %v", n, err)
		}
	}
	if h := c.audit(); len(h.outcomes) != 1 || h.outcomes["exited"] == 0 {
		t.Errorf("a reload cut commands off: %v", h.outcomes)
	}
}

// repeat runs a command from eight goroutines at once.
func repeat(t testing.TB, agent *client.Client, times int, command func(n int64) client.Command, want string) {
	var next atomic.Int64
	var work sync.WaitGroup
	for range 8 {
		work.Go(func() {
			for n := next.Add(1); n <= int64(times) && !t.Failed(); n = next.Add(1) {
				if _, err := agent.Run(t.Context(), command(n)); guardtest.Reason(err) != want {
					t.Errorf("want %q, got %v", want, err)
				}
			}
		})
	}
	work.Wait()
}

func TestRefusalsCannotFillTheDisk(t *testing.T) {
	s := newSite(t, "")
	s.start()
	flood := 1000 * *rounds
	repeat(t, s.Client("coder"), flood, func(int64) client.Command { return s.In("nothing", strings.Repeat("x", 20_000)) }, "command_not_in_allowlist")
	guardtest.Expect(t, s.Client("other"), s.In("nothing"), "command_not_in_allowlist")
	file, counted := s.export(""), map[string]int64{}
	for text := range bytes.Lines(file) {
		var line struct{ Entry store.Entry }
		if must(t, json.Unmarshal(text, &line)); line.Entry.Kind == store.KindRefusal {
			counted[line.Entry.Agent] += max(line.Entry.Count, 1)
		}
	}
	if t.Logf("%d refusals of 20 kB took %d bytes", flood, len(file)); len(file) > 500_000 || counted["coder"] != int64(flood) || counted["other"] != 1 {
		t.Errorf("the log has %d bytes, and counts %v", len(file), counted)
	}
}

// idleRunnerDescriptors is a bound and no count, since a runner keeps the sandboxes of its last few commands.
const idleRunnerDescriptors = 32

// usage is what a guard and its runners hold while they are idle.
type usage struct{ GuardKB, RunnersKB, GuardDescriptors, Threads, Zombies int }

func (s site) usageOf(guard int) (u usage) {
	var runners []int
	testkit.Eventually(s.T, "the spare runners have retired, and the others have closed what they keep open for a moment", func() bool {
		time.Sleep(100 * time.Millisecond)
		_, runners = s.processes()
		return len(runners) == 1 && !slices.ContainsFunc(runners, func(pid int) bool { return descriptorsOf(s.T, pid) > idleRunnerDescriptors })
	})
	family := map[int]bool{}
	for _, pid := range append(runners, guard) {
		family[pid] = true
		u.RunnersKB, u.Threads = u.RunnersKB+statusOf(pid, "VmRSS"), u.Threads+statusOf(pid, "Threads")
	}
	u.GuardKB, u.GuardDescriptors = statusOf(guard, "VmRSS"), descriptorsOf(s.T, guard)
	u.RunnersKB -= u.GuardKB
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		if pid, _ := strconv.Atoi(filepath.Base(dir)); family[statusOf(pid, "PPid")] && statusOf(pid, "VmRSS") == 0 {
			u.Zombies++
		}
	}
	return u
}

// descriptorsOf falls back on the directory's size, as only root may list it for a process that is not dumpable.
func descriptorsOf(t testing.TB, pid int) int {
	dir := fmt.Sprintf("/proc/%d/fd", pid)
	if names, err := os.ReadDir(dir); err == nil {
		return len(names)
	}
	info, err := os.Stat(dir)
	if err != nil {
		return 0 // it has ended
	}
	if info.Size() == 0 && statusOf(pid, "VmRSS") > 0 {
		testkit.Missing(t, "counting descriptors needs root or Linux 6.2")
	}
	return int(info.Size())
}

func TestNothingGrows(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	g, agent := s.start(), s.Client("coder")
	mixed := func(n int64) client.Command {
		command := s.In("/bin/true")
		if rule := map[int64]string{1: "plain", 2: "forks", 3: "leased"}[n%100]; rule != "" {
			command = s.In(s.Path("mark"), rule, "any")
		} else if n%100 == 4 {
			command = s.In("/bin/echo")
		}
		if n%3 == 0 {
			command.OnStart = func() {}
		}
		return command
	}
	settled := func(times int) (u usage) {
		repeat(t, agent, times, mixed, "")
		testkit.Eventually(t, "no zombie is left", func() bool {
			u = s.usageOf(g.Process.Pid)
			return u.Zombies == 0
		})
		return u
	}
	warmUp := max(*commands/10, 400)
	before, after := settled(warmUp), settled(*commands)
	t.Logf("after %d commands: %+v; after %d more: %+v", warmUp, before, *commands, after)
	// The Go runtime keeps the threads of its busiest moment, and gives memory back when it likes.
	if after.GuardDescriptors > before.GuardDescriptors || after.Threads > before.Threads+12 || after.GuardKB+after.RunnersKB > (before.GuardKB+before.RunnersKB)*5/4 {
		t.Error("something has grown")
	}
}

// limited is the command of a guard that may have only so many descriptors.
func (s site) limited(descriptors int) *exec.Cmd {
	return exec.Command("/bin/sh", "-c", fmt.Sprintf(`ulimit -n %d; exec "$0" start --config "$1"`, descriptors), guardtest.Binary(s.T), s.Config)
}
