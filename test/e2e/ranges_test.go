package e2e

import (
	"testing"

	h "omptel/test/harness"
)

func TestLiveAndLaterExportAgreeOnRanges(t *testing.T) {
	t.Parallel()
	var live collector
	dir := t.TempDir()
	h.Must(t, dir, h.Traced(endpointIs+live.url(t, "http"), "OMPTEL_FLUSH_TIMEOUT=2m", "OMPTEL_MAX_SPANS=9000", h.Build(t, "test/e2e/testdata/phases.c"))...)
	checkSameAsLater(t, dir, &live)
	h.CheckPhases(t, h.SpansOf(t, dir))
}
