package metrics_test

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/genesisguard/genesisguard/exec/testkit"
	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
	"github.com/genesisguard/genesisguard/server"
	"github.com/genesisguard/genesisguard/server/config"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

const rules = `
max_commands: 1
allowlist: ['true', 'true grave', "sh -c 'until [ -e $DIR/workspace/go ]; do sleep 0.01; done'"]
floors: [{match: true grave, at_least: irreversible}]`

type scraper struct {
	t   *testing.T
	url string
}

func serve(t *testing.T) (*guardtest.Site, scraper) {
	site := guardtest.New(t, "metrics_listen: 127.0.0.1:0"+rules)
	daemon, _ := site.Serve(server.Options{})
	_, _, address := daemon.Addresses()
	return site, scraper{t, "http://" + address}
}

func (s scraper) get(path string) (status int, body string) {
	response, err := http.Get(s.url + path)
	guardtest.Must(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	guardtest.Must(s.t, err)
	return response.StatusCode, string(text)
}

// value is -1 for a series that is not there.
func (s scraper) value(series string) float64 {
	_, body := s.get("/metrics")
	for line := range strings.Lines(body) {
		if text, found := strings.CutPrefix(line, "genesisguard_"+series+" "); found {
			value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			guardtest.Must(s.t, err)
			return value
		}
	}
	return -1
}

func (s scraper) expect(want map[string]float64) {
	s.t.Helper()
	for series, value := range want {
		if got := s.value(series); got != value {
			s.t.Errorf("%s is %v, want %v", series, got, value)
		}
	}
}

func TestOffUnlessConfigured(t *testing.T) {
	daemon, _ := guardtest.New(t, rules).Serve(server.Options{})
	if _, _, address := daemon.Addresses(); address != "" {
		t.Errorf("metrics are served on %s", address)
	}
}

func TestABadAddressStopsTheStart(t *testing.T) {
	site := guardtest.New(t, "metrics_listen: 9464"+rules)
	if _, err := server.Start(config.Source{File: site.Config}, server.Options{}); err == nil || !strings.Contains(err.Error(), "metrics_listen") {
		t.Errorf("got %v", err)
	}
}

func TestVerdictsLatencyAndCommitsAreCounted(t *testing.T) {
	site, s := serve(t)
	coder := site.Client("coder")
	before := map[string]float64{"commit_seconds_count": 0, "commit_seconds_sum": 0, "log_entries": 0, `request_seconds_sum{status="ran"}`: 0}
	for series := range before {
		before[series] = max(s.value(series), 0)
	}
	guardtest.Expect(t, coder, site.In("true"), "")
	guardtest.Expect(t, coder, site.In("true"), "")
	guardtest.Expect(t, coder, site.In("made-up-by-the-agent"), "command_not_in_allowlist")
	guardtest.Hold(t, coder, site.In("true", "grave"))
	s.expect(map[string]float64{
		`verdicts_total{reason="",status="ran"}`:                             2,
		`verdicts_total{reason="command_not_in_allowlist",status="refused"}`: 1,
		`verdicts_total{reason="approval_required",status="held"}`:           1,
		`request_seconds_count{status="ran"}`:                                2,
		`request_seconds_count{status="refused"}`:                            1,
	})
	for series, was := range before {
		if now := s.value(series); now <= was {
			t.Errorf("%s went from %v to %v", series, was, now)
		}
	}
	if _, body := s.get("/metrics"); strings.Contains(body, "made-up-by-the-agent") || strings.Contains(body, "coder") {
		t.Error("the metrics show what an agent chose")
	}
	if status, _ := s.get("/debug/pprof/"); status != http.StatusNotFound {
		t.Errorf("another path answers %d", status)
	}
}

func TestHoldsAndFreezingShow(t *testing.T) {
	site, s := serve(t)
	s.expect(map[string]float64{"open_holds": 0, "frozen": 0})
	id := guardtest.Hold(t, site.Client("coder"), site.In("true", "grave"))
	s.expect(map[string]float64{"open_holds": 1})
	_, err := site.Admin("admin").DenyHold(t.Context(), &pb.DenyHoldRequest{Id: id, Reason: "no"})
	guardtest.Must(t, err)
	_, err = site.Admin("admin").Freeze(t.Context(), &pb.FreezeRequest{})
	guardtest.Must(t, err)
	s.expect(map[string]float64{"open_holds": 0, "frozen": 1})
}

func TestRunningAndQueuedCommandsShow(t *testing.T) {
	site, s := serve(t)
	coder := site.Client("coder")
	var callers sync.WaitGroup
	for range 2 {
		callers.Go(func() {
			if _, err := coder.Run(t.Context(), site.In("sh", "-c", "until [ -e "+site.Workspace+"/go ]; do sleep 0.01; done")); err != nil {
				t.Error(err)
			}
		})
	}
	testkit.Eventually(t, "one runs and one waits", func() bool { return s.value("running_commands") == 1 && s.value("queued_commands") == 1 })
	site.Write("workspace/go", "", 0o644)
	callers.Wait()
	testkit.Eventually(t, "none is left", func() bool { return s.value("running_commands") == 0 && s.value("queued_commands") == 0 })
}

func TestPrometheusOwnParserReadsThePage(t *testing.T) {
	site, s := serve(t)
	guardtest.Expect(t, site.Client("coder"), site.In("true"), "")
	_, body := s.get("/metrics")
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(body))
	guardtest.Must(t, err)
	buckets := families["genesisguard_request_seconds"].GetMetric()[0].GetHistogram().GetBucket()
	if len(families) != 10 || buckets[0].GetCumulativeCount() != 0 || buckets[len(buckets)-2].GetCumulativeCount() != 1 {
		t.Error(body)
	}
}
