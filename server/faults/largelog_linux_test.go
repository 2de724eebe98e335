package faults

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/client"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/guardtest"
	"github.com/genesisguard/genesisguard/store"
	"github.com/genesisguard/genesisguard/store/audit"
)

// BenchmarkLargeLog compares a guard with a large log, all of whose request ids and results are still kept, with a new one.
func BenchmarkLargeLog(b *testing.B) {
	large, empty := newSite(b, ""), newSite(b, "")
	large.fill(*entries)
	atMost := func(figure, bound float64, unit string) {
		if b.ReportMetric(figure, unit); figure > bound {
			b.Errorf("%s is %.2f, above %.2f", unit, figure, bound)
		}
	}
	startLarge, startEmpty := interleave(9, func() { large.start().Stop(syscall.SIGKILL) }, func() { empty.start().Stop(syscall.SIGKILL) })
	b.ReportMetric(startEmpty, "ms/start-empty")
	atMost(startLarge, 2*startEmpty+1000, "ms/start-large")

	g := large.start()
	empty.start()
	request := func(s site) func() {
		agent := s.Client("coder")
		return func() { guardtest.Expect(b, agent, s.In("/bin/true"), "") }
	}
	costLarge, costEmpty := interleave(1000, request(large), request(empty))
	b.ReportMetric(costEmpty, "ms/request-empty")
	atMost(costLarge/costEmpty, 1.2, "large/empty")

	file, err := os.Create(large.Path("log.jsonl"))
	must(b, err)
	defer file.Close()
	export := large.Command("log", "export")
	export.Stdout = file
	for _, cmd := range []*exec.Cmd{export, large.Command("log", "verify", file.Name(), "--guard-key", large.Path("keys/guard.pub"))} {
		began := time.Now()
		atMost(peakMB(b, cmd), 100, "MB/"+cmd.Args[2])
		b.ReportMetric(time.Since(began).Seconds(), "s/"+cmd.Args[2])
	}
	atMost(float64(statusOf(g.Process.Pid, "VmHWM"))/1000, 100, "MB/guard")
	for unit, path := range map[string]string{"MB/state-file": large.Path("state/" + store.FileName), "MB/export-file": file.Name()} {
		info, err := os.Stat(path)
		must(b, err)
		b.ReportMetric(float64(info.Size())/1e6, unit)
	}

	tail := make([]byte, 4096)
	_, err = file.Seek(-int64(len(tail)), io.SeekEnd)
	must(b, err)
	_, err = io.ReadFull(file, tail)
	must(b, err)
	checkpoint, err := audit.SavedCheckpoint(tail)
	must(b, err)
	_, err = large.Admin("admin").PruneLog(b.Context(), &pb.PruneLogRequest{Checkpoint: checkpoint}) // `log prune` would verify it all again
	must(b, err)
	costLarge, costEmpty = interleave(1000, request(large), request(empty))
	atMost(costLarge/costEmpty, 1.2, "pruned/empty")
	g.Stop(syscall.SIGKILL)
	began := time.Now()
	large.start()
	b.ReportMetric(time.Since(began).Seconds()*1000, "ms/start-pruned")
	b.ReportMetric(0, "ns/op")
}

// interleave returns the median of each, in milliseconds.
func interleave(times int, first, second func()) (float64, float64) {
	var took [2][]float64
	for n := range 2 * times {
		which, began := (n+1)/2%2, time.Now() // each follows the other as often as itself
		[]func(){first, second}[which]()
		took[which] = append(took[which], time.Since(began).Seconds()*1000)
	}
	slices.Sort(took[0])
	slices.Sort(took[1])
	return took[0][times/2], took[1][times/2]
}

// peakMB runs a command. It watches it, because the peak that wait reports begins as that of the test itself.
func peakMB(t testing.TB, cmd *exec.Cmd) float64 {
	var complaint strings.Builder
	cmd.Stderr = &complaint
	must(t, cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for peak := 0; ; peak = max(peak, statusOf(cmd.Process.Pid, "VmHWM")) {
		select {
		case err := <-ended:
			if err != nil {
				t.Fatalf("%v: %v: %s", cmd.Args, err, &complaint)
			}
			return float64(peak) / 1000
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// fill runs one real command, and logs it again and again with new ids and signatures.
func (s site) fill(size int) {
	g := s.start()
	model := guardtest.Expect(s.T, s.Client("coder"), s.In("/bin/true"), "")
	g.Stop(syscall.SIGTERM)
	state, err := store.Open(s.Path("state"), nil)
	must(s.T, err)
	var writers sync.WaitGroup
	const writerCount = 500
	for range writerCount {
		writers.Go(func() {
			for range size / 2 / writerCount {
				if err := state.Update(another(model)); err != nil {
					s.T.Error(err)
					return
				}
			}
		})
	}
	writers.Wait()
	must(s.T, state.Close())
}

var guardKey = guardtest.Key("guard")

func another(model *client.Result) func(*store.Tx) {
	record, receipt := *model.Record, *model.Receipt
	record.ID, record.RequestID, record.Signature = signed.NewID(), signed.NewID(), nil
	admission := store.Entry{Kind: store.KindAdmission, Time: time.Now(), Agent: record.Agent, RequestID: record.RequestID, Rule: record.Rule, Record: record.JSON()}
	receipt.ID, receipt.RequestID = signed.NewID(), record.RequestID
	receipt.Sign(guardKey, record.Guard)
	record.ReceiptDigest = receipt.Digest()
	record.Sign(guardKey, record.Guard)
	result := admission
	result.Kind, result.Outcome, result.Record, result.Receipt = store.KindResult, record.Outcome, record.JSON(), receipt.JSON()
	return func(tx *store.Tx) {
		tx.Finish(tx.Admit(&admission, record.ReceiptDigest[:32]), &result, store.Result{FinishedAt: result.Time})
	}
}
