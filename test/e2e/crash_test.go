package e2e

import (
	"encoding/binary"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	h "omptel/test/harness"
)

func TestTraceSurvivesDeath(t *testing.T) {
	t.Parallel()
	const source = "test/e2e/testdata/victim.c"
	victim, line := h.Build(t, source), h.LineOf(t, h.Read(t, h.Path(source)), "#pragma omp target")
	random := rand.New(rand.NewPCG(1, 2))
	signals := map[string]syscall.Signal{"kill": syscall.SIGKILL, "term": syscall.SIGTERM}
	for _, how := range append(slices.Repeat([]string{"kill"}, 12), "term", "abort", "fault", "_exit") {
		dir := t.TempDir()
		counts := filepath.Join(dir, "counts")
		h.Write(t, counts, strings.Repeat("\x00", 16))
		finished := func() int {
			data := []byte(h.Read(t, counts))
			return int(binary.NativeEndian.Uint64(data) + binary.NativeEndian.Uint64(data[8:]))
		}
		cmd := h.Command(t, dir, h.Traced(victim, counts, how)...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if signal, ok := signals[how]; ok {
			moment := 1 + random.IntN(20000)
			h.Eventually(t, "regions", func() bool { return finished() >= moment })
			_ = cmd.Process.Signal(signal)
		}
		_ = cmd.Wait()

		// Each of the two threads may be in a region, or have ended one and not yet counted it.
		report := h.ReportOf(t, dir)
		p := report.Processes[0]
		open := len(slices.DeleteFunc(slices.Clone(p.InFlight), func(s h.Site) bool { return s.Kind != "target" }))
		if got := report.Totals.Regions; got-open < finished() || got > finished()+2 || p.Complete || p.Lost != 0 || len(report.Warnings) > 0 {
			t.Errorf("%s after %d regions: %+v", how, finished(), report)
		}
		if how != "fault" {
			continue
		}
		if !slices.ContainsFunc(p.InFlight, func(s h.Site) bool { return s.Kind == "kernel" && s.Line == line }) {
			t.Errorf("in flight: %+v", p.InFlight)
		}
		h.Contains(t, h.Must(t, dir, h.Omptel, "report", "omptel-traces").Stdout, "no clean exit", "No events were lost", "In flight: kernel at main victim.c:")
		if !slices.ContainsFunc(h.SpansOf(t, dir, "--max-spans", "0"), func(s h.Span) bool {
			return s.Kind() == "kernel" && s.Attributes.Text("omp.unfinished") == "true" && s.Status.Code == 2
		}) {
			t.Error("no kernel is marked unfinished")
		}
	}
}
