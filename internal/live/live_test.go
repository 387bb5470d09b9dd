package live

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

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

func start(t *testing.T, endpoint string) *process {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint)
	p := &process{Growing: journaltest.NewGrowing(t, "pid=7", "start=1700000000000000000", "executable=/bin/app"), warnings: make(chan string, 16)}
	p.Session = Start(Config{Journal: p.Path, Now: p.now.Load, MaxSpans: 100, FlushTimeout: time.Minute, Warn: func(w string) { p.warnings <- w }})
	p.Add(`
		1 site number=2 offset=0x10
		10 thread=1 target begin id=1 kind=1 site=2
		20 thread=1 target end id=1 kind=1`)
	p.now.Store(60e9)
	return p
}

func (p *process) exit() (Outcome, string) {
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
	names = make(chan string, 100)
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

func TestRefusalSaysHowToSendLater(t *testing.T) {
	url, _ := collect(t, http.StatusBadRequest)
	p := start(t, url)
	if outcome, warnings := p.exit(); outcome != Warned || !strings.Contains(warnings, "omptel export") || !strings.Contains(warnings, p.Path) {
		t.Errorf("outcome %d, warnings %q", outcome, warnings)
	}
}

func TestWithoutEndpointOnlyStoresSites(t *testing.T) {
	p := start(t, "")
	p.StoreSites()
	if stored, err := os.ReadFile(p.Path + ".sites"); !strings.Contains(string(stored), `"2":{"offset":16}`) {
		t.Errorf("stored %s: %v", stored, err)
	}
	if outcome, warnings := p.exit(); outcome != Recorded || warnings != "" || p.Exporting() {
		t.Errorf("outcome %d, warnings %q", outcome, warnings)
	}
}
