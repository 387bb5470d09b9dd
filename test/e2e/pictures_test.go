package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	h "omptel/test/harness"
)

func openReport(t *testing.T, b *h.Browser, dir string) (size int64) {
	page := filepath.Join(dir, "report.html")
	h.Must(t, dir, h.Omptel, "report", "-f", "html", "-o", page, "omptel-traces")
	b.Open("file://" + page)
	b.WaitForText("Showing ")
	info, _ := os.Stat(page)
	return info.Size()
}

const paintedPixels = `pen.getImageData(GUTTER, AXIS, canvas.width - GUTTER, canvas.height - AXIS).data.filter((v, i) => i % 4 == 3 && v).length > 20000`

func TestReportPage(t *testing.T) {
	t.Parallel()
	b, dir := h.NewBrowser(t), t.TempDir()
	h.Must(t, dir, h.Omptel, "run", "--names", "--hash", h.Build(t, "examples/heat.c"), "700", "6")
	openReport(t, b, dir)
	b.WaitForText("repeated_alloc at step heat.c:10", "map(tofrom: u[0:side*side], next[0:side*side])")
	b.Screenshot("report.png")

	// Ten million events, from a function with a hostile name.
	const name = `</script><img src=x onerror=document.title='owned'>`
	dir = t.TempDir()
	source := filepath.Join(dir, "loop.c")
	h.Write(t, source, `int main(void) { double a[16] = {0};
		#pragma omp target enter data map(to: a[0:1])
		#pragma omp target exit data map(from: a[0:1])
		for (int i = 0; i < 840000; i++) {
		#pragma omp target map(tofrom: a)
		a[0]++; } }`)
	h.Must(t, dir, h.Traced(h.Build(t, source))...)
	sites, _ := filepath.Glob(dir + "/omptel-traces/*.sites")
	h.Write(t, sites[0], strings.ReplaceAll(h.Read(t, sites[0]), `"main"`, `"`+name+`"`))
	if size := openReport(t, b, dir); size > 5e6 {
		t.Errorf("the page has %d bytes", size)
	}
	b.WaitForText(name, "840,000")
	b.Screenshot("report-large.png")
	for expression, want := range map[string]string{
		"document.images.length": "0",
		paintedPixels:            "true",
		`lanes.find((l) => l.name.endsWith("kernels")).boxes.reduce((n, box) => n + box[COUNT], 0)`:                      "840000",
		`(byId("zoom-in").click(), Math.round((whole.to - whole.from) / (view.to - view.from)))`:                         "2",
		`(document.querySelectorAll("#sites button")[1].click(), byId("sites").tBodies[0].rows[0].cells[1].textContent)`: "enter_data",
	} {
		if got := b.Eval(expression); got != want {
			t.Errorf("%s is %s, not %s", expression, got, want)
		}
	}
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
