// Package metrics shows a guard's figures to Prometheus.
package metrics

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/genesisguard/genesisguard/server/guard"
)

// Metrics carries no label that an agent chooses.
type Metrics struct {
	verdicts *prometheus.CounterVec
	latency  *prometheus.HistogramVec
	commits  prometheus.Histogram
}

// New returns metrics at zero. Give Answered and Committed to the guard.
func New() *Metrics {
	buckets := prometheus.ExponentialBuckets(0.000125, 2, 22)
	return &Metrics{
		verdicts: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "genesisguard_verdicts_total", Help: "Commands answered, by status and reason.",
		}, []string{"status", "reason"}),
		latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "genesisguard_request_seconds", Help: "Time from a command's arrival to its answer, its own run included.", Buckets: buckets,
		}, []string{"status"}),
		commits: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "genesisguard_commit_seconds", Help: "Time that a commit of the state took.", Buckets: buckets,
		}),
	}
}

// Answered counts one answer.
func (m *Metrics) Answered(result *guard.Result, took time.Duration) {
	m.verdicts.WithLabelValues(string(result.Status), result.Reason).Inc()
	m.latency.WithLabelValues(string(result.Status)).Observe(took.Seconds())
}

// Committed counts one commit.
func (m *Metrics) Committed(took time.Duration) { m.commits.Observe(took.Seconds()) }

// Server serves /metrics for the guard.
func (m *Metrics) Server(g *guard.Guard) *http.Server {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.verdicts, m.latency, m.commits, gauges{g},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	return &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second}
}

// gauges reads the guard's state once for each scrape.
type gauges struct{ guard *guard.Guard }

func (g gauges) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(g, out) }

func (g gauges) Collect(out chan<- prometheus.Metric) {
	report, err := g.guard.Report()
	gauge := func(name, help string, value int64) {
		desc := prometheus.NewDesc("genesisguard_"+name, help, nil, nil)
		if err != nil {
			out <- prometheus.NewInvalidMetric(desc, err)
			return
		}
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value))
	}
	var frozen int64
	if report.Frozen {
		frozen = 1
	}
	gauge("open_holds", "Holds that wait for an admin.", int64(report.PendingHolds))
	gauge("running_commands", "Commands running.", int64(report.Running))
	gauge("queued_commands", "Commands that wait for a runner.", int64(report.Queued))
	gauge("log_entries", "Entries ever written to the log.", report.LogSize)
	gauge("frozen", "1 while the guard admits nothing.", frozen)
}
