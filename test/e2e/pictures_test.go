package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	h "omptel/test/harness"
)

// openReport makes the page of the traces in a folder, and loads it.
func openReport(t *testing.T, b *h.Browser, dir string, flags ...string) {
	t.Helper()
	page := filepath.Join(dir, "report.html")
	h.Must(t, dir, append([]string{h.Omptel, "report", "-f", "html", "-o", page, "omptel-traces"}, flags...)...)
	b.Open("file://" + page)
	b.Await("timeline.ready")
}

// TestReportPage takes the manual's picture.
func TestReportPage(t *testing.T) {
	t.Parallel()
	b, dir := h.NewBrowser(t), t.TempDir()
	h.Must(t, dir, h.Omptel, "run", "--names", "--hash", h.Build(t, "examples/heat.c"), "700", "6")
	b.Resize(1400, 1000)
	openReport(t, b, dir)
	b.WaitForText("repeated_alloc at step heat.c:10", "The loop at heat.c:17", "omptel fix --build make")
	b.Click("#findings .select")
	b.WaitForText("#pragma omp target teams distribute parallel for", "for (int t = 0; t < steps; t += 2) {")
	b.Screenshot("report.png")
}

func TestPerfetto(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	source := filepath.Join(dir, "chain.c")
	h.Write(t, source, `int main(void) { double a[16] = {0};
		for (int i = 0; i < 3; i++) {
		#pragma omp target nowait depend(inout: a) map(tofrom: a)
		a[0]++; }
		#pragma omp taskwait
		}`)
	h.Must(t, dir, h.Traced(h.Build(t, source))...)
	file := h.Decode[struct {
		TraceEvents []struct {
			Ph, Name, Cat string
			TID           int
			Args          struct {
				Name  string
				Bytes int
			}
		}
	}](t, h.Must(t, dir, h.Omptel, "export", "-f", "perfetto", "omptel-traces").Stdout)
	tracks, counts, peak := map[int]string{}, map[string]int{}, 0
	for _, e := range file.TraceEvents {
		if e.Name == "thread_name" {
			tracks[e.TID], _, _ = strings.Cut(e.Args.Name, " ")
		}
		counts[e.Ph+" "+e.Cat+" "+tracks[e.TID]]++
		peak = max(peak, e.Args.Bytes)
	}
	for key, want := range map[string]int{"X target thread": 3, "X kernel device": 3, "X copy device": 6, "s depend thread": 2, "f depend thread": 2, "C  ": 6} {
		if counts[key] != want || peak != 128 {
			t.Errorf("%q: %d, not %d; the peak is %d", key, counts[key], want, peak)
		}
	}
}
