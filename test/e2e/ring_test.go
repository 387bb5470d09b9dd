package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	h "omptel/test/harness"
)

const (
	longJob = "test/e2e/testdata/long_job.c"
	seldom  = 100 // steps for each check, in long_job.c
)

// smallRing also keeps the number of slots from depending on the runtime, and idle threads off the cores.
var smallRing = []string{"OMPTEL_WHEN_FULL=drop-oldest", "OMPTEL_MAX_SIZE=512KiB", "LIBOMP_NUM_HIDDEN_HELPER_THREADS=2", "OMP_WAIT_POLICY=passive"}

type keptReport struct {
	Processes []struct {
		Dropped int64 `json:"dropped_ns"`
	}
	Totals struct {
		LaunchOnly int `json:"kernels_launch_only"`
	}
	Sites []struct {
		Function, Kind string
		Kernels        int
		H2D            h.Copies
	}
	Callers []struct{ Stack []h.Site }
	Ranges  []struct {
		Path    string
		Kernels int
	}
	Unseen, Warnings []string
}

// checkKeptPart holds a report of long_job.c to its source: it must be of the last steps, all of them.
func checkKeptPart(t *testing.T, dir string, steps int) keptReport {
	t.Helper()
	journals, _ := filepath.Glob(filepath.Join(dir, "omptel-traces/*.omptel"))
	if info, err := os.Stat(journals[0]); err != nil || info.Size() > 512<<10 {
		t.Fatalf("the journal is %v: %v", info, err)
	}
	r := h.Decode[keptReport](t, h.Must(t, dir, h.Omptel, "report", "-f", "json", "omptel-traces").Stdout)
	counts, updated := map[string]int{}, 0
	for _, site := range r.Sites {
		counts[site.Function+" "+site.Kind] = site.Kernels
		if site.Kind == "update" {
			counts["step update"], updated = site.H2D.Count, site.H2D.Bytes
		}
	}
	kept, kernels, checks := counts["step update"], counts["step target"], counts["check target"]
	if kept < 2*seldom || kept >= steps || updated != kept*steps-kept*(kept-1)/2 || kernels != kept && kernels != kept+1 {
		t.Errorf("%v, with %d bytes, is not the end of %d steps", counts, updated, steps)
	}
	if want := (kernels + seldom - 1) / seldom; checks != want && (checks != want+1 || kernels%seldom != 0) {
		t.Errorf("the threads' kept parts begin at different times: %v", counts)
	}
	for _, caller := range r.Callers {
		if len(caller.Stack) == 0 || caller.Stack[len(caller.Stack)-1].Function != "main" {
			t.Errorf("a stack has been lost: %+v", caller)
		}
	}
	if got, want := fmt.Sprint(r.Ranges), fmt.Sprintf("[{solve %d} {solve/step %d}]", kernels+checks, kernels); got != want {
		t.Errorf("the ranges have the kernels %s, not %s", got, want)
	}
	if r.Processes[0].Dropped <= 0 || !strings.Contains(r.Unseen[0], "dropped") || !strings.Contains(r.Warnings[0], "were dropped at OMPTEL_MAX_SIZE") {
		t.Errorf("the report does not say what is gone: %+v, %q, %q", r.Processes, r.Unseen, r.Warnings)
	}
	return r
}

func TestFullJournalKeepsItsNewestPart(t *testing.T) {
	t.Parallel()
	const steps = 30000
	program, dir := h.Build(t, longJob), t.TempDir()
	h.Must(t, dir, slices.Concat(smallRing, []string{"OMPTEL_HOST=1", h.Omptel, "run", "--", program, fmt.Sprint(steps)})...)
	if r := checkKeptPart(t, dir, steps); len(r.Warnings) != 1 {
		t.Errorf("warnings: %q", r.Warnings)
	}
	if gate := h.Run(t, dir, h.Omptel, "baseline", "omptel-traces"); gate.Status != 2 || !strings.Contains(gate.Stderr, "the trace is not whole") {
		t.Errorf("a baseline was made of a part of a run: %+v", gate)
	}
	spans := h.SpansOf(t, dir, "--max-spans", "0")
	h.CheckTree(t, spans)
	if h.Count(spans) != h.ReportOf(t, dir).Totals {
		t.Errorf("the spans have the totals %+v", h.Count(spans))
	}
	if !slices.ContainsFunc(spans, func(s h.Span) bool { return s.Kind() == "process" && s.Attributes.Number("omp.dropped_ns") > 0 }) {
		t.Error("the process's span does not say what is gone")
	}
	h.Contains(t, h.Must(t, dir, h.Omptel, "report", "-f", "html", "omptel-traces").Stdout, "were dropped at OMPTEL_MAX_SIZE")
	h.Contains(t, h.Must(t, dir, h.Omptel, "export", "-f", "perfetto", "omptel-traces").Stdout, "were dropped at OMPTEL_MAX_SIZE")

	killed := t.TempDir()
	ran := h.Run(t, killed, slices.Concat(smallRing, h.Traced("OMPTEL_STACKS=1", program, fmt.Sprint(steps), "kill"))...)
	if strings.Count(ran.Stderr, "its oldest events are dropped") != 1 {
		t.Errorf("the dropping is not announced once:\n%s", ran.Stderr)
	}
	checkKeptPart(t, killed, steps)
}

// The 240,000 commands alone take more than the journal's size.
func TestPausesDoNotFillTheRing(t *testing.T) {
	t.Parallel()
	const steps = 30000
	program, dir := h.Build(t, longJob), t.TempDir()
	h.Must(t, dir, slices.Concat(smallRing, h.Traced("OMPTEL_STACKS=1", program, fmt.Sprint(steps), "pause"))...)
	h.Contains(t, strings.Join(checkKeptPart(t, dir, steps).Unseen, "; "), "tracing was paused")
}

func TestNewestPartHasTheDevicesTimes(t *testing.T) {
	t.Parallel()
	const steps = 4000
	program, dir := h.BuildGPU(t, 22, longJob), t.TempDir()
	h.Must(t, dir, slices.Concat(smallRing, []string{
		"LD_LIBRARY_PATH=" + h.MockCUDA + ":" + h.MockCUDA + "/cupti", "MOCK_KERNEL_US=1", h.Omptel, "run", "-q", "--", program, fmt.Sprint(steps),
	})...)
	if r := checkKeptPart(t, dir, steps); r.Totals.LaunchOnly != 0 || len(r.Warnings) != 1 {
		t.Errorf("%d kernels lack their times; warnings: %q", r.Totals.LaunchOnly, r.Warnings)
	}
}

func TestExportGoesOnPastAFullJournal(t *testing.T) {
	t.Parallel()
	const count = 20000 // steps, which go round the ring several times
	program := h.Build(t, metered)
	run := func(t *testing.T, c *collector, settings ...string) (exit func() string) {
		var r receiver
		steps, exit := startMetered(t, t.TempDir(), slices.Concat(smallRing, settings,
			[]string{"LIBOMP_USE_HIDDEN_HELPER_TASK=0", metricsEndpointIs + r.url(t, "http"), "OTEL_EXPORTER_OTLP_ENDPOINT=" + c.url(t, "http"), program})...)
		steps(count)
		r.await(t, 2*count, "omp.kernels")
		r.await(t, 8000, "omp.device.memory.usage") // allocated in the part that is gone
		return exit
	}
	t.Run("a collector that works", func(t *testing.T) {
		var c collector
		h.Contains(t, run(t, &c, "OMPTEL_MAX_SPANS=1000")(), "its oldest events are dropped", "trace written and exported")
		if c.summedKernels != 2*count {
			t.Errorf("the summaries have %d kernels", c.summedKernels)
		}
	})
	t.Run("one that hangs holds up neither the program nor the metrics", func(t *testing.T) {
		back := make(chan struct{})
		c := collector{intercept: func(int, http.ResponseWriter, *http.Request) bool { <-back; return true }}
		exit := run(t, &c, "OMPTEL_MAX_SPANS=0")
		close(back)
		h.Contains(t, exit(), "dropped events before their spans could be sent", "to send the part that is kept")
	})
}
