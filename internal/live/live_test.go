package live

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metricsService "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"omptel/internal/journal/journaltest"
)

// process stands for a traced program. Its clock moves only when a test says so.
type process struct {
	*journaltest.Growing
	*Session
	now      atomic.Int64
	warnings chan string
}

func start(t *testing.T, endpoint string, variables ...string) *process {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint)
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	p := &process{Growing: journaltest.NewGrowing(t, "pid=7", "start=1700000000000000000", "executable=/bin/app"), warnings: make(chan string, 16)}
	p.Session = Start(Config{Journal: p.Path, Now: p.now.Load, MaxSpans: 100, FlushTimeout: time.Minute, ShedPages: func() {}, Warn: func(w string) { p.warnings <- w }})
	p.Add(`
		1 site number=2 offset=0x10
		10 thread=1 target begin id=1 kind=1 site=2
		20 thread=1 target end id=1 kind=1`)
	p.now.Store(60e9)
	return p
}

func (p *process) exit() (TraceExport, string) {
	p.Add(`
		61000000000 thread=1 target beginend id=2 kind=4 site=2
		62000000000 state state=1
		62000000000 state state=3`)
	p.now.Store(63e9)
	outcome, warnings := p.Finish(), ""
	for len(p.warnings) > 0 {
		warnings += <-p.warnings
	}
	return outcome, warnings
}

// collect serves OTLP over HTTP on the loopback, and passes on the names of the spans.
func collect(t *testing.T, status int) (url string, names chan string) {
	names = make(chan string, 1000)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request collector.ExportTraceServiceRequest
		if err := decode(r, &request); err != nil || r.URL.Path != "/v1/traces" {
			t.Errorf("request to %s: %v", r.URL, err)
		}
		for _, resource := range request.ResourceSpans {
			for _, scope := range resource.ScopeSpans {
				for _, span := range scope.Spans {
					names <- span.Name
				}
			}
		}
		w.Header().Set("Content-Type", "application/x-protobuf")
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	return server.URL, names
}

func decode(r *http.Request, message proto.Message) (err error) {
	body := r.Body
	if r.Header.Get("Content-Encoding") == "gzip" {
		if body, err = gzip.NewReader(body); err != nil {
			return err
		}
	}
	data, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	return proto.Unmarshal(data, message)
}

func TestExportsWhileTheJournalGrows(t *testing.T) {
	url, names := collect(t, http.StatusOK)
	p := start(t, url)
	seen := map[string]int{}
	select {
	case name := <-names:
		seen[name]++
	case <-time.After(time.Minute):
		t.Error("nothing was sent before the exit")
	}
	if outcome, warnings := p.exit(); outcome != Exported || warnings != "" {
		t.Errorf("outcome %d, warnings %q", outcome, warnings)
	}
	for len(names) > 0 {
		seen[<-names]++
	}
	for _, name := range []string{"target ?+0x10", "update ?+0x10", "app"} {
		if seen[name] != 1 {
			t.Errorf("want %q once among %v", name, seen)
		}
	}
}

// counts is a receiver of metrics that keeps the most regions, and the most exemplars, that an export had.
type counts struct {
	mu                 sync.Mutex
	regions, exemplars int
}

func (c *counts) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	var request metricsService.ExportMetricsServiceRequest
	if decode(r, &request) != nil { // the exit cancels an export that is under way
		return
	}
	regions, exemplars := 0, 0
	for _, metric := range request.ResourceMetrics[0].ScopeMetrics[0].Metrics {
		for _, point := range metric.GetExponentialHistogram().GetDataPoints() {
			regions, exemplars = regions+int(point.Count), exemplars+len(point.Exemplars)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.regions, c.exemplars = max(c.regions, regions), max(c.exemplars, exemplars)
}

func (c *counts) get() (regions, exemplars int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.regions, c.exemplars
}

// The two readings and the storing of sites share the file and the resolver, so this is a test for -race too.
func TestTracesAndMetricsReadAtOnce(t *testing.T) {
	const rounds, sitesInRound = 4, 10
	var metrics counts
	receiver := httptest.NewServer(&metrics)
	defer receiver.Close()
	url, _ := collect(t, http.StatusOK)
	p := start(t, url, "OTEL_EXPORTER_OTLP_METRICS_ENDPOINT="+receiver.URL, "OTEL_METRIC_EXPORT_INTERVAL=5")
	regions := 1 // that start has added
	for range rounds {
		now := p.now.Load()
		for range sitesInRound {
			regions, now = regions+1, now+1000
			p.Add(fmt.Sprintf(`
				%[1]d site number=%[2]d offset=0x100%[2]d
				%[1]d thread=1 target begin id=%[2]d kind=1 site=%[2]d
				%[3]d thread=1 target end id=%[2]d kind=1`, now, 2*regions, now+100))
		}
		p.now.Store(now + 1e9)
		p.StoreSites()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
			if counted, exemplars := metrics.get(); counted == regions && exemplars == regions {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("of %d regions, %d are counted and %d are exemplars", regions, counted, exemplars)
			}
		}
	}
	p.Add("65000000000 state state=1\n65000000000 state state=3")
	p.now.Store(66e9)
	if outcome := p.Finish(); outcome != Exported || !p.SentMetrics() || len(p.warnings) > 0 {
		t.Errorf("outcome %d, metrics sent: %t, %d warnings", outcome, p.SentMetrics(), len(p.warnings))
	}
}

func TestAJournalThatCannotBeOpenedIsToldOf(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:1") // nothing connects
	t.Setenv("OTEL_METRICS_EXPORTER", "otlp")
	said := ""
	s := Start(Config{Journal: t.TempDir() + "/absent", ShedPages: func() {}, FlushTimeout: time.Minute, Warn: func(w string) { said += w + "\n" }})
	s.StoreSites()
	if outcome := s.Finish(); outcome != Incomplete || !strings.Contains(said, "not exporting metrics") || !strings.Contains(said, "no spans were sent") {
		t.Errorf("outcome %d, warnings %q", outcome, said)
	}
}

func TestRefusalSaysHowToSendLater(t *testing.T) {
	url, _ := collect(t, http.StatusBadRequest)
	p := start(t, url)
	if outcome, warnings := p.exit(); outcome != Incomplete || !strings.Contains(warnings, "omptel export") || !strings.Contains(warnings, p.Path) {
		t.Errorf("outcome %d, warnings %q", outcome, warnings)
	}
}

func TestWithoutEndpointOnlyStoresSites(t *testing.T) {
	p := start(t, "")
	p.StoreSites()
	if stored, err := os.ReadFile(p.Path + ".sites"); !strings.Contains(string(stored), `"2":{"offset":16}`) {
		t.Errorf("stored %s: %v", stored, err)
	}
	if outcome, warnings := p.exit(); outcome != NotWanted || warnings != "" || p.Exporting() {
		t.Errorf("outcome %d, warnings %q", outcome, warnings)
	}
}
