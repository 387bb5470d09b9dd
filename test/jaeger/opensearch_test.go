//go:build jaeger && opensearch

package jaeger

import (
	"net/url"
	"strings"
	"testing"

	h "omptel/test/harness"
)

func TestSixteenRanksInOpenSearch(t *testing.T) {
	s, dir := start(t, "scripts/jaeger-opensearch"), t.TempDir()
	job := h.Must(t, dir, h.Traced(append([]string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + s.http, "OMPTEL_FLUSH_TIMEOUT=5m", "OMPTEL_RUN_ID=sixteen"},
		h.MPIRun("16", h.BuildRanks(t))...)...)...)
	if strings.Count(job.Stderr, "omptel: ") != 1 {
		t.Fatalf("not every rank exported:\n%s", job.Stderr)
	}
	sent := h.SpansOf(t, dir)
	stored := s.stored(sent)
	traces := h.CheckTree(t, stored)
	if regions := 100*16*17/2 + 16; len(stored) != len(sent) || h.Count(stored).Regions != regions {
		t.Errorf("%d of %d spans, with %+v", len(stored), len(sent), h.Count(stored))
	}
	found := h.Decode[struct{ Data []struct{ TraceID string } }](t,
		s.get("/api/traces?service=ranks&operation=ranks&limit=100&tags="+url.QueryEscape(`{"omptel.run.id":"sixteen"}`)))
	if len(found.Data) != 16 {
		t.Errorf("a search by the run's id found %d overviews", len(found.Data))
	}
	t.Logf("%d spans in %d traces", len(stored), len(traces))
}
