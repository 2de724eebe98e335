package exec

import (
	"io"
	"os"
	osexec "os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/exec/sandbox"
	"github.com/genesisguard/genesisguard/exec/testkit"
)

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Millisecond)
}

// BenchmarkSpawn gives medians for /bin/true: bare, from Acquire to Release, and for Run alone after a pause
// that stands for the guard's commit.
func BenchmarkSpawn(b *testing.B) {
	const pause = 2 * time.Millisecond // before each, since a processor that has been idle is slower
	for _, kind := range []sandbox.Kind{sandbox.None, sandbox.Strict, sandbox.Open} {
		b.Run(string(kind), func(b *testing.B) {
			pool, job := newPool(b, 1), boxed(b, kind, program("/bin/true"))
			var bare, whole, afterPrepare []time.Duration
			for b.Loop() {
				time.Sleep(pause)
				began := time.Now()
				must(b, osexec.Command(job.Path).Run())
				bare = append(bare, time.Since(began))

				time.Sleep(pause)
				began = time.Now()
				output(b, pool, job)
				whole = append(whole, time.Since(began))

				slot, err := pool.Acquire(b.Context(), "agent")
				must(b, err)
				slot.Prepare(job)
				time.Sleep(pause)
				began = time.Now()
				must(b, slot.Run(b.Context(), IO{}).Err)
				slot.Release()
				afterPrepare = append(afterPrepare, time.Since(began))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(bare), "bare-ms")
			b.ReportMetric(median(whole)/median(bare), "whole/bare")
			b.ReportMetric(median(afterPrepare)/median(bare), "run/bare")
			for _, runner := range childrenOf(os.Getpid()) {
				b.ReportMetric(float64(number(field(runner, "smaps_rollup", "Pss")))/1024, "runner-PSS-MB")
			}
		})
	}
}

// BenchmarkStream compares 256 MiB of output with the same through a plain pipe.
func BenchmarkStream(b *testing.B) {
	pool, job := newPool(b, 1), program(testkit.Program(b, "dd"), "if=/dev/zero", "bs=128k", "count=2048")
	sink := struct{ io.Writer }{io.Discard}
	var plain, pooled []time.Duration
	for b.Loop() {
		began := time.Now()
		command := osexec.Command(job.Path, job.Argv[1:]...)
		command.Stdout, command.SysProcAttr = sink, &syscall.SysProcAttr{Setsid: true}
		must(b, command.Run())
		plain = append(plain, time.Since(began))

		began = time.Now()
		must(b, runWith(b.Context(), pool, job, IO{Stdout: sink}).Err)
		pooled = append(pooled, time.Since(began))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(256e3/median(pooled), "MiB/s")
	b.ReportMetric(median(plain)/median(pooled), "speed/pipe")
}
