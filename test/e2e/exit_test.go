package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	h "omptel/test/harness"
)

func TestThreadsThatOffloadDuringTheExit(t *testing.T) {
	t.Parallel()
	for _, llvm := range []string{"--llvm=22", "--llvm=19"} {
		program := t.TempDir() + "/exiting"
		h.Must(t, h.Path("."), h.Path("scripts/offload-cc"), llvm, "-g", "-O2", "test/e2e/testdata/exiting.cpp", "-lstdc++", "-o", program)
		for _, how := range [][]string{nil, {"region"}, {"nowait"}, {"routine"}, {"kernel"}} {
			t.Run(llvm+strings.Join(how, ""), func(t *testing.T) {
				t.Parallel()
				slow := collector{intercept: func(int, http.ResponseWriter, *http.Request) bool {
					time.Sleep(time.Duration(len(how)) * 2 * time.Second)
					return false
				}}
				dir := t.TempDir()
				r := h.Run(t, dir, h.Traced(append([]string{endpointIs + slow.url(t, "http"), "OMPTEL_FLUSH_TIMEOUT=1m", program}, how...)...)...)
				h.Contains(t, r.Stderr, "written and exported")
				if r.Status != 7 || strings.Contains(r.Stderr, "came too late") != (how != nil) {
					t.Fatalf("%+v", r)
				}
				checkSameAsLater(t, dir, &slow)
				summarised := -strings.Count(fmt.Sprint(how), "kernel") // that region began, and is unfinished
				for _, s := range h.SpansOf(t, dir) {
					summarised += s.Attributes.Number("omp.regions")
				}
				if p := h.ReportOf(t, dir).Processes[0]; summarised != 3 || !p.Complete || p.Lost != len(how) {
					t.Errorf("the summaries have %d regions: %+v", summarised, p)
				}
			})
		}
	}
}

func TestTheParentSaysWhatItsForksDidNotExport(t *testing.T) {
	t.Parallel()
	program := h.Build(t, "test/e2e/testdata/forking.c")
	for regions, arguments := range map[int][]string{2: nil, 3: {"too"}} {
		var c collector
		dir, endpoint := t.TempDir(), endpointIs+c.url(t, "http")
		said := h.Must(t, dir, h.Traced(append([]string{endpoint, program}, arguments...)...)...).Stderr
		h.Contains(t, said, "2 forked processes was not exported")
		_, command, _ := strings.Cut(said, "to send all: omptel ")
		before := c.count()
		h.Must(t, dir, endpoint, "sh", "-c", h.Omptel+" "+command)
		checkSameAsLater(t, dir, &c)
		if c.count() == before || h.Count(h.SpansOf(t, dir)).Regions != regions {
			t.Errorf("%q sent %d more spans", command, c.count()-before)
		}
		said = h.Must(t, dir, h.Traced(append([]string{program}, arguments...)...)...).Stderr
		if !strings.HasSuffix(said, "/omptel-traces\n") {
			t.Errorf("without an endpoint: %s", said)
		}
	}
}

func TestAShortRunSaysWhyItCannotExport(t *testing.T) {
	t.Parallel()
	var c collector
	r := h.Must(t, t.TempDir(), h.Traced(endpointIs+c.url(t, "http"), "OTEL_EXPORTER_OTLP_HEADERS=bad", h.Build(t, "examples/heat.c"), "4", "2")...)
	h.Contains(t, r.Stderr, "not exporting", "OTEL_EXPORTER_OTLP_HEADERS")
}

func TestRunAsARankExportsAllItsProcesses(t *testing.T) {
	t.Parallel()
	var c collector
	dir, heat := t.TempDir(), h.Build(t, "examples/heat.c")
	for _, rank := range []string{"0", "1"} {
		h.Must(t, dir, endpointIs+c.url(t, "http"), "SLURM_JOB_ID=7", "SLURM_STEP_ID=0", "SLURM_NTASKS=2", "SLURM_PROCID="+rank,
			h.Omptel, "run", "--record", "--", "sh", "-c", heat+" 4 2; true")
	}
	checkSameAsLater(t, dir, &c)
}

func TestARequeuedScriptIsNotAddedUpSilently(t *testing.T) {
	t.Parallel()
	dir, heat := t.TempDir(), h.Build(t, "examples/heat.c")
	for _, attempt := range []string{"0", "1"} {
		h.Must(t, dir, h.Traced("OMPTEL_RUN_ID=job5", "SLURM_JOB_ID=5", "SLURM_PROCID=0", "SLURM_RESTART_COUNT="+attempt, heat, "4", "2")...)
	}
	h.Contains(t, strings.Join(h.ReportOf(t, dir).Warnings, ""), "requeued job 5")
	if r := h.Run(t, dir, h.Omptel, "baseline", "omptel-traces"); r.Status != 2 {
		t.Errorf("%+v", r)
	}
}
