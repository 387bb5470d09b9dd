package e2e

import (
	"bytes"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	h "omptel/test/harness"
)

const metered = "test/e2e/testdata/metered.c"

// startMetered runs that program with frequent exports. exit ends it, and returns its stderr.
func startMetered(t *testing.T, dir string, words ...string) (steps func(int), exit func() string) {
	var stderr bytes.Buffer
	cmd := h.Command(t, dir, h.Traced(append([]string{"OTEL_METRIC_EXPORT_INTERVAL=50", "OMPTEL_FLUSH_TIMEOUT=10m"}, words...)...)...)
	stdin, err := cmd.StdinPipe()
	cmd.Stderr = &stderr
	if err != nil || cmd.Start() != nil {
		t.Fatalf("cannot start %s", words)
	}
	return func(n int) { _, _ = fmt.Fprintln(stdin, n) }, func() string {
		_ = stdin.Close()
		if err := cmd.Wait(); err != nil {
			t.Fatalf("%v: %s", err, &stderr)
		}
		return stderr.String()
	}
}

func (r *receiver) await(t *testing.T, want float64, name string, attributes ...string) {
	t.Helper()
	h.Eventually(t, fmt.Sprint(name, attributes, " to be ", want), func() bool { return r.sum(name, attributes...) == want })
}

// checkEqualsReport holds the last values against the report, site by site.
func (r *receiver) checkEqualsReport(t *testing.T, dir string) {
	t.Helper()
	report := h.Decode[struct {
		Sites []struct {
			h.Totals
			File, Kind string
			Line       int
		}
		Devices []struct {
			Device int
			Busy   float64 `json:"busy_ns"`
		}
	}](t, h.Must(t, dir, h.Omptel, "report", "--format", "json", "omptel-traces").Stdout)
	for _, s := range report.Sites {
		check := func(want int, name string, more ...string) {
			site := append(more, "code.file.path="+s.File, fmt.Sprint("code.line.number=", s.Line), "omp.kind="+s.Kind)
			if got := r.sum(name, site...); got != float64(want) {
				t.Errorf("%s%v is %v, and the report has %d", name, site, got, want)
			}
		}
		check(s.Kernels, "omp.kernels")
		check(s.Regions, "omp.region.duration")
		for direction, copies := range map[string]h.Copies{"h2d": s.H2D, "d2h": s.D2H, "d2d": s.D2D} {
			check(copies.Count, "omp.copies", "omp.copy.direction="+direction)
			check(copies.Bytes, "omp.copy.io", "omp.copy.direction="+direction)
		}
	}
	for _, d := range report.Devices {
		if got := math.Round(1e9 * r.sum("omp.device.busy.time", fmt.Sprint("omp.device=", d.Device))); got != d.Busy {
			t.Errorf("device %d was busy for %v ns, and the report has %v", d.Device, got, d.Busy)
		}
	}
}

func TestMetricsRiseAndEndAtTheReport(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		protocol, libraries string
		timed               bool
	}{
		"host plugin":      {"grpc", "", true},
		"GPU with CUPTI":   {"http/protobuf", h.MockCUDA + ":" + h.MockCUDA + "/cupti", true},
		"GPU and no times": {"http/protobuf", h.MockCUDA, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var r receiver
			dir, words := t.TempDir(), []string{metricsEndpointIs + r.url(t, c.protocol), "OTEL_EXPORTER_OTLP_METRICS_PROTOCOL=" + c.protocol}
			if c.libraries == "" {
				words = append(words, h.Build(t, metered))
			} else {
				words = append(words, "LD_LIBRARY_PATH="+c.libraries, fmt.Sprint("OMPTEL_CUPTI=", c.timed), h.BuildGPU(t, 22, metered))
			}
			steps, exit := startMetered(t, dir, words...)
			busy := 0.0
			for _, sum := range []float64{3, 6} {
				steps(3)
				r.await(t, 2*sum+1, "omp.region.duration")
				r.await(t, sum, "omp.kernels", "omp.device=1")
				r.await(t, 80*sum, "omp.copy.io", "omp.copy.direction=d2h", "omp.kind=target")
				r.await(t, 8000, "omp.device.memory.usage")
				h.Eventually(t, "a rise of the busy time, if it is known", func() bool { return r.sum("omp.device.busy.time") > busy == c.timed })
				busy = r.sum("omp.device.busy.time")
			}
			idleSince := r.count()
			h.Eventually(t, "exports while the device is idle", func() bool { return r.count() > idleSince+1 })
			r.await(t, 12, "omp.kernels")

			if said := exit(); !strings.HasPrefix(said, "omptel: trace written; metrics sent; next") {
				t.Error(said)
			}
			r.checkEqualsReport(t, dir)
			// The host plugin copies between devices by way of the host, so the direction differs.
			if r.sum("omp.device.memory.usage") != 0 || r.sum("omp.copy.io", "omp.kind=copy", "omp.device=1") != 80 || len(r.exemplars()) > 0 {
				t.Errorf("the last export is %v", r.last)
			}
		})
	}
}

func TestExemplarsAreOfAcceptedSpans(t *testing.T) {
	t.Parallel()
	refuse := func(_ int, w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusBadRequest)
		return true
	}
	for name, c := range map[string]struct {
		traces    *collector
		variable  string
		exemplars int
		says      string
	}{
		"both":         {&collector{}, "OMPTEL_MAX_SPANS=0", 4, "trace written and exported; metrics sent; the overview"},
		"refused":      {&collector{intercept: refuse}, "OMPTEL_MAX_SPANS=0", 0, "no spans were sent"},
		"over a limit": {&collector{}, "OMPTEL_MAX_SPANS=1", 0, "metrics sent"},
		"traces off":   {&collector{}, "OTEL_TRACES_EXPORTER=none", 0, "trace written; metrics sent"},
		"not sampled":  {&collector{}, "OTEL_TRACES_SAMPLER=always_off", 0, "trace written; metrics sent"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var r receiver
			steps, exit := startMetered(t, t.TempDir(), metricsEndpointIs+r.url(t, "http"), endpointIs+c.traces.url(t, "http"), c.variable, h.Build(t, metered))
			steps(2)
			r.await(t, 4, "omp.kernels")
			h.Contains(t, exit(), c.says)
			if len(r.exemplars()) != c.exemplars {
				t.Errorf("the exemplars are %v", r.exemplars())
			}
			for _, e := range r.exemplars() {
				ids, found := slices.Concat(e.TraceId, []byte("\x12\x08"), e.SpanId), false // as a span's first two fields are encoded
				for span := range c.traces.spans {
					found = found || strings.Contains(span, string(ids))
				}
				if !found {
					t.Errorf("the collector has no span %x in trace %x", e.SpanId, e.TraceId)
				}
			}
		})
	}
}

func TestAFailingReceiverIsToldOfOnceAndPickedUpAgain(t *testing.T) {
	t.Parallel()
	var r receiver
	r.status.Store(http.StatusNotFound)
	dir := t.TempDir()
	steps, exit := startMetered(t, dir, metricsEndpointIs+r.url(t, "http"), h.Build(t, metered))
	steps(5)
	h.Eventually(t, "several failures", func() bool { return r.refused.Load() >= 3 })
	r.status.Store(0)
	h.Eventually(t, "several exports", func() bool { return r.count() >= 2 })
	said := exit()
	h.Contains(t, said, "metrics are not being sent", "404 Not Found", "--web.enable-otlp-receiver", "metrics sent")
	if strings.Count(said, "\n") != 2 {
		t.Error(said)
	}
	r.checkEqualsReport(t, dir)
}

func TestCountersArriveWhereHistogramsAreRefused(t *testing.T) {
	t.Parallel()
	r := receiver{withoutHistograms: true}
	steps, exit := startMetered(t, t.TempDir(), metricsEndpointIs+r.url(t, "http"), "OTEL_METRIC_EXPORT_TIMEOUT=0", h.Build(t, metered))
	steps(2)
	r.await(t, 4, "omp.kernels")
	steps(1)
	said := exit()
	h.Contains(t, said, "native histograms are disabled", "--enable-feature=native-histograms", "metrics sent")
	if r.sum("omp.kernels") != 6 || strings.Count(said, "\n") != 2 {
		t.Errorf("%v kernels; %s", r.sum("omp.kernels"), said)
	}
}

// The flush timeout is ten minutes, so a wait for either receiver would show.
func TestNeitherReceiverHoldsUpTheOther(t *testing.T) {
	t.Parallel()
	t.Run("metrics hang", func(t *testing.T) {
		t.Parallel()
		var r receiver
		var traces collector
		r.status.Store(-1)
		dir := t.TempDir()
		steps, exit := startMetered(t, dir, metricsEndpointIs+r.url(t, "http"), endpointIs+traces.url(t, "http"),
			"OTEL_METRIC_EXPORT_TIMEOUT=10000000", "OTEL_EXPORTER_OTLP_METRICS_TIMEOUT=0", h.Build(t, metered))
		h.Eventually(t, "an export", func() bool { return r.refused.Load() > 0 })
		before := traces.count()
		steps(2)
		h.Eventually(t, "spans", func() bool { return traces.count() > before })
		h.Contains(t, exit(), "the last metrics were not sent", "does not answer", "trace written and exported; the overview")
		checkSameAsLater(t, dir, &traces)
	})
	t.Run("metrics begin to hang", func(t *testing.T) {
		t.Parallel()
		var r receiver
		_, exit := startMetered(t, t.TempDir(), metricsEndpointIs+r.url(t, "http"), "OMPTEL_FLUSH_TIMEOUT=1s", h.Build(t, metered))
		h.Eventually(t, "two exports", func() bool { return r.count() > 1 })
		r.status.Store(-1)
		if said := exit(); strings.Contains(said, "metrics sent") || strings.Contains(said, "https://") {
			t.Errorf("a receiver that only hangs: %s", said)
		}
	})
	t.Run("traces hang", func(t *testing.T) {
		t.Parallel()
		var r receiver
		traces := collector{intercept: func(int, http.ResponseWriter, *http.Request) bool {
			// The last region ends in the exit.
			h.Eventually(t, "the last values", func() bool { return r.sum("omp.region.duration", "omp.kind=exit_data") == 1 })
			return false
		}}
		steps, exit := startMetered(t, t.TempDir(), metricsEndpointIs+r.url(t, "http"), endpointIs+traces.url(t, "http"), h.Build(t, metered))
		steps(2)
		r.await(t, 4, "omp.kernels")
		h.Contains(t, exit(), "trace written and exported; metrics sent")
	})
}

func TestMetricsShowThatRecordingHasStopped(t *testing.T) {
	t.Parallel()
	var r receiver
	dir := t.TempDir()
	steps, exit := startMetered(t, dir, metricsEndpointIs+r.url(t, "http"), "OMPTEL_MAX_SIZE=400k", h.Build(t, "test/e2e/testdata/paced.c"))
	steps(5000)
	h.Eventually(t, "lost events", func() bool { return r.sum("omptel.events.lost") > 0 })
	h.Contains(t, exit(), "recording stopped")
	if got, want := r.sum("omptel.events.lost"), h.ReportOf(t, dir).Processes[0].Lost; got != float64(want) {
		t.Errorf("%v events were lost, and the report has %d", got, want)
	}
	r.checkEqualsReport(t, dir)
}

func TestWhatSendsNoMetricsSaysSoOnce(t *testing.T) {
	t.Parallel()
	var r receiver
	endpoint, forking := metricsEndpointIs+r.url(t, "http"), h.Build(t, "test/e2e/testdata/forking.c")
	for _, c := range []struct {
		words []string
		says  string
		times int
	}{
		{[]string{endpoint, "OMPTEL_MODE=record"}, "no metrics are sent with OMPTEL_MODE=record", 1},
		{[]string{endpoint, "OMPTEL_MODE=record", "OTEL_METRICS_EXPORTER=None"}, "metrics ", 0},
		{[]string{endpoint, "OTEL_SDK_DISABLED=true"}, "metrics ", 0},
		{[]string{endpointIs + strings.TrimSuffix(r.url(t, "http"), "/v1/metrics"), "OTEL_TRACES_EXPORTER=none"}, "metrics ", 0},
		{[]string{endpoint, "OTEL_METRICS_EXPORTER=prometheus"}, "not exporting metrics: OTEL_METRICS_EXPORTER=prometheus is not otlp or none", 1},
	} {
		said := h.Must(t, t.TempDir(), h.Traced(append(c.words, forking, "too")...)...).Stderr
		if strings.Count(said, c.says) != c.times || r.count() > 0 {
			t.Errorf("%s made %d exports, and said: %s", c.words, r.count(), said)
		}
	}
	said := h.Must(t, t.TempDir(), endpoint, h.Omptel, "run", "-q", "--", forking, "too").Stderr
	if said != "omptel: the metrics leave out forked processes, which cannot export; their traces are written\n" || r.sum("omp.kernels") != 1 {
		t.Errorf("%v kernels: %s", r.sum("omp.kernels"), said)
	}
}

func TestDoctorTriesTheEndpointOfMetrics(t *testing.T) {
	t.Parallel()
	var r receiver
	said := h.Run(t, "", metricsEndpointIs+r.url(t, "http"), "OTEL_METRIC_EXPORT_INTERVAL=5s", h.Omptel, "doctor", "--", h.Build(t, "examples/heat.c"), "4", "2").Stdout
	h.Contains(t, said, " takes metrics", "OTEL_METRIC_EXPORT_INTERVAL=5s is not a number of milliseconds")
	if r.count() > 0 {
		t.Error("the trial sent metrics")
	}
	h.Contains(t, h.Run(t, "", metricsEndpointIs+deadURL(t), h.Omptel, "doctor").Stdout, "takes no metrics: the connection was refused")
}
