package e2e

import (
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
		for _, how := range [][]string{nil, {"region"}, {"nowait"}, {"routine"}} {
			t.Run(llvm+strings.Join(how, ""), func(t *testing.T) {
				t.Parallel()
				slow := collector{intercept: func(int, http.ResponseWriter, *http.Request) bool {
					time.Sleep(time.Duration(len(how)) * 2 * time.Second)
					return false
				}}
				dir := t.TempDir()
				r := h.Run(t, dir, h.Traced(append([]string{endpointIs + slow.url(t, "http"), "OMPTEL_FLUSH_TIMEOUT=1m", program}, how...)...)...)
				if h.Contains(t, r.Stderr, "written and exported"); r.Status != 7 || strings.Contains(r.Stderr, "came too late") != (how != nil) {
					t.Fatalf("%+v", r)
				}
				checkSameAsLater(t, dir, &slow)
				summarised := 0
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
		if checkSameAsLater(t, dir, &c); c.count() == before || h.Count(h.SpansOf(t, dir)).Regions != regions {
			t.Errorf("%q sent %d more spans", command, c.count()-before)
		}
		if said = h.Must(t, dir, h.Traced(append([]string{program}, arguments...)...)...).Stderr; !strings.HasSuffix(said, "/omptel-traces\n") {
			t.Errorf("without an endpoint: %s", said)
		}
	}
}
