package metrics

import (
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	otel "go.opentelemetry.io/otel/trace"

	"omptel/emitter"
	"omptel/internal/model"
)

// configure replaces all OTEL_ variables. A name that begins with _ follows OTEL_EXPORTER_OTLP.
func configure(t *testing.T, assignments ...string) *Config {
	for _, assignment := range os.Environ() {
		if name, _, _ := strings.Cut(assignment, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	for _, assignment := range append(assignments, "OTEL_METRICS_EXPORTER=otlp") {
		if strings.HasPrefix(assignment, "_") {
			assignment = "OTEL_EXPORTER_OTLP" + assignment
		}
		name, value, _ := strings.Cut(assignment, "=")
		t.Setenv(name, value)
	}
	config, err := FromEnvironment()
	if err != nil {
		t.Fatal(err)
	}
	return config
}

// Only the settings are read here: nothing connects to the default endpoint.
func TestSettings(t *testing.T) {
	for _, c := range []struct {
		variable string
		interval time.Duration
		warning  string
	}{
		{"OTEL_METRIC_EXPORT_INTERVAL= 250 ", 250 * time.Millisecond, ""},
		{"OTEL_METRIC_EXPORT_INTERVAL=5s", time.Minute, "INTERVAL=5s is not a number of milliseconds above 0; using 60000"},
		{"OTEL_METRIC_EXPORT_INTERVAL=0", time.Minute, "INTERVAL=0 is not"},
		{"OTEL_METRIC_EXPORT_INTERVAL=99999999999999999", time.Minute, "is not"},
		{"OTEL_METRIC_EXPORT_TIMEOUT=-1", time.Minute, "TIMEOUT=-1 is not a number of milliseconds above 0; using 30000"},
		{"OTEL_METRIC_EXPORT_TIMEOUT=0", time.Minute, ""},
		{"_METRICS_TEMPORALITY_PREFERENCE=Cumulative", time.Minute, ""},
		{"_METRICS_TEMPORALITY_PREFERENCE=delta", time.Minute, "=delta is ignored; omptel always uses cumulative"},
		{"_METRICS_COMPRESSION=zstd", time.Minute, "METRICS_COMPRESSION=zstd is not"},
	} {
		config := configure(t, c.variable)
		if got := strings.Join(config.Warnings, ""); config.Interval != c.interval || !strings.Contains(got, c.warning) || (got == "") != (c.warning == "") {
			t.Errorf("%s: got %v, %q", c.variable, config.Interval, got)
		}
	}
	if !configure(t).Exemplars || configure(t, "OTEL_METRICS_EXEMPLAR_FILTER=always_off").Exemplars {
		t.Error("OTEL_METRICS_EXEMPLAR_FILTER does not decide on exemplars")
	}
}

// exportOnce sends a meter's last values to a handler, and returns the warnings.
func exportOnce(t *testing.T, m *Meter, handler http.HandlerFunc, path string, variables ...string) (sent bool, warnings string) {
	server := httptest.NewServer(handler)
	defer server.Close()
	e, err := Start(configure(t, append(variables, "_ENDPOINT="+server.URL+path)...), m, func(w string) { warnings += w })
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	e.first.Stop()
	e.receiver.answered = true // so that a slow machine has its time
	sent = e.Finish(t.Context())
	return sent, warnings
}

func TestTheRequestFollowsTheSettings(t *testing.T) {
	m, key := newMeter(), keyAt("f", 1)
	m.Add(span(model.Target, key, 0, 0, 5e8))
	ids := otel.NewSpanContext(otel.SpanContextConfig{TraceID: otel.TraceID{0xab}, SpanID: otel.SpanID{0xcd}})
	m.candidates[origin{key: key}] = exemplar{emitter.Region{Key: key, End: 5e8, Duration: 5e8}, ids}
	var request atomic.Value
	sent, warnings := exportOnce(t, m, func(_ http.ResponseWriter, r *http.Request) {
		if unpacked, err := gzip.NewReader(r.Body); err == nil {
			body, _ := io.ReadAll(unpacked)
			request.Store(r.URL.Path + " " + r.Header.Get("Key") + " " + string(body))
		}
	}, "/base/v1/traces", "_METRICS_PROTOCOL=http/json", "_METRICS_COMPRESSION=gzip", "_HEADERS=key=general", "_METRICS_HEADERS=key=own")
	got, _ := request.Load().(string)
	for _, want := range []string{
		`/base/v1/metrics own {"resourceMetrics"`, `"name":"omp.region.duration"`, `"unit":"s"`, `"aggregationTemporality":2`, `"startTimeUnixNano":"1700000000000000000"`,
		`"count":"1","sum":0.5,"scale":2,"positive":{"offset":-5,"bucketCounts":["1"]}`, `"spanId":"cd00000000000000"`, `"traceId":"ab000000000000000000000000000000"`,
	} {
		if !strings.Contains(got, want) || !sent || warnings != "" {
			t.Fatalf("sent: %t, warnings %q; want %s in %s", sent, warnings, want, got)
		}
	}
}

func TestOnlyAcceptedValuesCountAsSent(t *testing.T) {
	for _, c := range []struct {
		status, times int
		body, warning string
	}{
		{http.StatusServiceUnavailable, 2, "", ""},
		{http.StatusServiceUnavailable, 3, "", "it is overloaded"},
		{http.StatusBadRequest, 1, "out of order sample", "400 Bad Request: out of order sample"},
		{http.StatusOK, 1, "<html></html>", "a web page, and takes no metrics"},
		{http.StatusOK, 1, `{"partialSuccess":{"rejectedDataPoints":"2","errorMessage":"too old"}}`, "rejected 2 data points: too old"},
	} {
		var requests atomic.Int64
		sent, warnings := exportOnce(t, newMeter(), func(w http.ResponseWriter, _ *http.Request) {
			if requests.Add(1) <= int64(c.times) {
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			}
		}, "")
		if sent != (c.warning == "") || sent != (warnings == "") || !strings.Contains(warnings, c.warning) {
			t.Errorf("%+v: sent: %t, warnings %q", c, sent, warnings)
		}
	}
}

func TestTheExitWaitsByWhatIsKnownOfTheReceiver(t *testing.T) {
	var r receiver
	expect := func(when string, want time.Duration, knownToUser bool) {
		t.Helper()
		if got, limited := r.patienceAtExit(); got != want || limited != (want > 0) || r.isKnownToUser() != knownToUser {
			t.Errorf("%s: it waits %v, and the user knows: %t", when, got, r.isKnownToUser())
		}
	}
	export := func(err error) (warns bool) {
		r.begin()
		return r.end(err)
	}
	down := errors.New("down")
	expect("before any export", patienceWithStranger, false)
	if !export(down) || export(down) {
		t.Error("not just the first failure is warned of")
	}
	expect("while it is down", patienceWithFailing, true)
	export(nil)
	expect("when it is back", 0, false)
	r.began = time.Now().Add(-time.Hour)
	expect("when it has begun to hang", patienceWithFailing, false)
	if export(down) {
		t.Error("the second outage is warned of before the exit")
	}
	expect("in the second outage", patienceWithFailing, false)
}
