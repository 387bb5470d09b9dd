package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	h "omptel/test/harness"
)

// The copies that unified memory hides are no improvement, and their return is no regression.
func TestUnifiedMemoryIsComparedOnlyInWhatItShows(t *testing.T) {
	t.Parallel()
	source := filepath.Join(t.TempDir(), "plain.c")
	trace := func(firstLine string, flags ...string) (folder, baseline string) {
		h.Write(t, source, firstLine+"\n"+h.Read(t, h.Path("test/cuda/programs/plain.c")))
		folder, baseline = t.TempDir(), filepath.Join(t.TempDir(), "offload.json")
		h.Must(t, "", append(append([]string{h.Omptel, "run", "-q", "-o", folder}, flags...), h.Build(t, source))...)
		h.Must(t, "", h.Omptel, "baseline", folder, "-o", baseline)
		return folder, baseline
	}
	const requires = "#pragma omp requires unified_shared_memory"
	copying, copyingFile := trace("")
	unified, unifiedFile := trace(requires)
	unnamed, _ := trace(requires, "--no-names")
	for _, c := range []struct{ base, next, why string }{
		{copyingFile, unified, "this run's device used the host's memory in place"},
		{copyingFile, unifiedFile, "this run's device used the host's memory in place"},
		{copyingFile, unnamed, "its device may have used the host's memory in place"},
		{unifiedFile, copying, "the baseline's device used the host's memory in place"},
		{unifiedFile, unified, "no change of a map clause can be seen"},
	} {
		verdict := h.Must(t, "", h.Omptel, "diff", c.base, c.next).Stdout
		h.Contains(t, verdict, c.why, ": unchanged.")
		if strings.Contains(verdict, "Improvements") || strings.Contains(verdict, "update the baseline:") {
			t.Errorf("%s", verdict)
		}
	}
}
