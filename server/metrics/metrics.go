// Package metrics shows a guard's figures to Prometheus. It writes the text format itself: Prometheus' client would
// set up its default collectors at every start of the binary, which is also every `run` and every shim.
package metrics

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/genesisguard/genesisguard/server/guard"
)

// Metrics carries no label that an agent chooses.
type Metrics struct {
	mu       sync.Mutex
	verdicts map[string]int64      // by labels
	latency  map[string]*histogram // by labels
	commits  histogram
}

// New returns metrics at zero. Give Answered and Committed to the guard.
func New() *Metrics {
	return &Metrics{verdicts: map[string]int64{}, latency: map[string]*histogram{}}
}

// Answered counts one answer.
func (m *Metrics) Answered(result *guard.Result, took time.Duration) {
	status := fmt.Sprintf("status=%q", result.Status)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.verdicts[fmt.Sprintf("reason=%q,%s", result.Reason, status)]++
	if m.latency[status] == nil {
		m.latency[status] = &histogram{}
	}
	m.latency[status].observe(took)
}

// Committed counts one commit.
func (m *Metrics) Committed(took time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.commits.observe(took)
}

// Server serves /metrics for the guard.
func (m *Metrics) Server(g *guard.Guard) *http.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		report, err := g.Report()
		if err != nil {
			http.Error(w, "the guard's state cannot be read", http.StatusInternalServerError)
			return
		}
		var page bytes.Buffer // so that a slow scraper holds no lock
		m.writeCounts(&page)
		writeGauges(&page, report)
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = page.WriteTo(w)
	})
	return &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second}
}

func family(w io.Writer, shortName, kind, help string) (name string) {
	name = "genesisguard_" + shortName
	fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	return name
}

func (m *Metrics) writeCounts(w io.Writer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	name := family(w, "verdicts_total", "counter", "Commands answered, by status and reason.")
	for _, labels := range slices.Sorted(maps.Keys(m.verdicts)) {
		fmt.Fprintf(w, "%s{%s} %d\n", name, labels, m.verdicts[labels])
	}
	name = family(w, "request_seconds", "histogram", "Time from a command's arrival to its answer, its own run included.")
	for _, labels := range slices.Sorted(maps.Keys(m.latency)) {
		m.latency[labels].write(w, name, labels)
	}
	m.commits.write(w, family(w, "commit_seconds", "histogram", "Time that a commit of the state took."), "")
}

func writeGauges(w io.Writer, report guard.Report) {
	gauge := func(name, help string, value any) { fmt.Fprintln(w, family(w, name, "gauge", help), value) }
	frozen := 0
	if report.Frozen {
		frozen = 1
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	gauge("open_holds", "Holds that wait for an admin.", report.PendingHolds)
	gauge("running_commands", "Commands running.", report.Running)
	gauge("queued_commands", "Commands that wait for a runner.", report.Queued)
	gauge("log_entries", "Entries ever written to the log.", report.LogSize)
	gauge("frozen", "1 while the guard admits nothing.", frozen)
	gauge("memory_bytes", "Memory that the guard's Go runtime holds.", memory.Sys-memory.HeapReleased)
	gauge("start_time_seconds", "When the guard started, in Unix time.", report.StartedAt.Unix())
}
