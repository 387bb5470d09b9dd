package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"omptel/test/harness"
)

// redraws gives the milliseconds that the plot takes to draw and paint, at each zoom and in several places.
const redraws = `JSON.stringify([1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5].map((share) => Array.from({length: 11}, (_, i) => {
	const {plot} = timeline, length = plot.whole.to - plot.whole.from;
	plot.show(plot.whole.from + length * i / 11, length * share);
	const began = performance.now();
	plot.draw();
	plot.pen.getImageData(0, 0, 1, 1); // waits for the painting
	return performance.now() - began;
})))`

// page measures the report page of a million spans, with random sites and sizes on four threads.
func (b *bench) page() {
	const spansOfRegion = 6
	b.traced(b.standard, b.work, "heap", fmt.Sprint(1_000_000/spansOfRegion), "4")
	page := filepath.Join(b.dir, "report.html")
	s := b.run(tool{}, b.current.command, "report", "-f", "html", "-o", page, b.traces())
	b.atMost(fmt.Sprintf("**The page** of a million spans, written in %.1f s and %.0f MB", s.wall.Seconds(), s.megabytes), "%.1f MB", single(float64(must(os.Stat(page)).Size())/1e6), 8)

	t := new(outsideTest)
	defer t.cleanUp()
	browser := harness.NewBrowser(t)
	browser.Open("about:blank")
	began := time.Now()
	browser.Open("file://" + page)
	browser.WaitForText("spans in all")
	b.atMost("Opening it", "%.1f s", single(time.Since(began).Seconds()), 0)
	if browser.Eval("data.timelines[0].merged") != "false" {
		log.Fatal("the page has merged some spans")
	}
	var zooms [][]float64
	check(json.Unmarshal([]byte(browser.Eval(redraws)), &zooms))
	var slowest spread
	for _, times := range zooms {
		if s := spreadOf(times); s.median > slowest.median {
			slowest = s
		}
	}
	b.atMost("A redraw at its slowest zoom, without a GPU", "%.0f ms", slowest, 50)
}

// outsideTest is as much of a test as the harness's browser needs.
type outsideTest struct {
	testing.TB
	cleanups []func()
}

func (t *outsideTest) Helper()          {}
func (t *outsideTest) Cleanup(f func()) { t.cleanups = append(t.cleanups, f) }

func (t *outsideTest) Fatalf(format string, values ...any) { t.Fatal(fmt.Sprintf(format, values...)) }

func (t *outsideTest) Fatal(values ...any) {
	t.cleanUp()
	log.Fatal(values...)
}

func (t *outsideTest) cleanUp() {
	for _, f := range slices.Backward(t.cleanups) {
		f()
	}
}
