package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	clients = 32
	burst   = 2000 // commands
	bursts  = 10
	// rest is long enough for the guard to let its spare runners go.
	rest = 15 * time.Second
)

// flood returns commands a second. A failure does not count, and does not stop the flood.
func flood(actions []action) (rate float64, failures int64) {
	var left, failed atomic.Int64
	left.Store(burst)
	var all sync.WaitGroup
	began := time.Now()
	for _, act := range actions {
		all.Go(func() {
			for left.Add(-1) >= 0 {
				if act() != nil {
					failed.Add(1)
				}
			}
		})
	}
	all.Wait()
	return float64(burst-failed.Load()) / time.Since(began).Seconds(), failed.Load()
}

func measureThroughput(s *stage, print printer) {
	type side struct {
		name     string
		actions  []action
		rates    []float64
		failures int64
	}
	sdk, python := &side{name: "Go SDK"}, &side{name: "Python guard"}
	for range clients {
		sdk.actions = append(sdk.actions, s.sdk())
	}
	sides := []*side{sdk, {name: "Bare spawn", actions: slices.Repeat([]action{process(program)}, clients)}}
	if s.pythonsPort != "" {
		python.actions = slices.Repeat([]action{s.json(s.pythonsPort)}, clients)
		sides = append(sides, python)
	}
	memory := []string{"idle\t" + s.memory()}
	for i := 1; i <= bursts; i++ {
		for _, side := range sides {
			if !isNamed(side.name) {
				continue
			}
			rate, failures := flood(side.actions)
			side.rates, side.failures = append(side.rates, rate), side.failures+failures
			if side == sdk && (i == 1 || i == bursts) {
				memory = append(memory, fmt.Sprintf("right after %d commands\t%s", i*burst, s.memory()))
			}
		}
	}
	print("%d clients\tcommands/s\t× Python\tfailed", clients)
	for _, side := range sides {
		print("%s\t%.0f\t%s\t%d", side.name, median(side.rates), ratio(median(side.rates), median(python.rates)), side.failures)
	}
	time.Sleep(rest)
	print("\nGuard and runners\tPSS MB\tof it, files\tprocesses\n%s\nidle again\t%s", strings.Join(memory, "\n"), s.memory())
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// memory needs root: the guard and its runners hide their memory from their own uid.
func (s *stage) memory() string {
	kilobytes, pids := map[string]int{}, []string{strconv.Itoa(s.guard.Process.Pid)}
	for i := 0; i < len(pids); i++ {
		rollup, err := os.ReadFile("/proc/" + pids[i] + "/smaps_rollup")
		if os.IsPermission(err) {
			return "needs root\t-\t-"
		}
		for _, line := range regexp.MustCompile(`(?m)^(Pss\w*):\s*(\d+)`).FindAllStringSubmatch(string(rollup), -1) {
			kilobytes[line[1]] += must(strconv.Atoi(line[2]))
		}
		for _, list := range must(filepath.Glob("/proc/" + pids[i] + "/task/*/children")) {
			children, _ := os.ReadFile(list) // the thread may have ended
			pids = append(pids, strings.Fields(string(children))...)
		}
	}
	return fmt.Sprintf("%.1f\t%.1f\t%d", float64(kilobytes["Pss"])*1024/1e6, float64(kilobytes["Pss_File"])*1024/1e6, len(pids))
}

func measureStreaming(_ *stage, print printer) {
	const size = 1 << 30
	zeros := []string{"head", "-c", strconv.Itoa(size), "/dev/zero"}
	speed := func(argv ...string) float64 {
		cmd := exec.Command(argv[0], argv[1:]...)
		output, began := must(cmd.StdoutPipe()), time.Now()
		check(cmd.Start())
		// The wrappers keep io from using its own, smaller buffer.
		n := must(io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{output}, make([]byte, 128<<10)))
		if check(cmd.Wait()); n != size {
			check(io.ErrUnexpectedEOF)
		}
		return size / 1e6 / time.Since(began).Seconds()
	}
	var plain, guarded []float64
	for range 5 {
		plain, guarded = append(plain, speed(zeros...)), append(guarded, speed(append([]string{*binary, "run", "--"}, zeros...)...))
	}
	print("1 GiB of output\tMB/s\t× pipe\nPlain pipe\t%.0f\t1.00\ngenesisguard run\t%.0f\t%s", median(plain), median(guarded), ratio(median(guarded), median(plain)))
}
