package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

func (b *bench) reading() {
	b.fresh(b.standard, b.work, "loop", "8400000")
	s := b.run(tool{}, b.omptel, "report", "-f", "json", b.traces())
	var report struct {
		Processes []struct {
			Events  float64
			Journal string
		}
	}
	check(json.Unmarshal([]byte(s.stdout), &report))
	events := report.Processes[0].Events
	b.atMost("Journal, for each event", "%.1f bytes", single(float64(must(os.Stat(report.Processes[0].Journal)).Size())/events), 10)
	b.atLeast(fmt.Sprintf("Report of %.0f million events", events/1e6), "%.1f million a second", single(events/1e6/s.wall.Seconds()), 10)
	b.atMost("Its memory", "%.0f MB", single(s.megabytes), 200)

	for _, regions := range []int{20000, 200000} {
		b.fresh(b.standard, b.work, "loop", fmt.Sprint(regions))
		s = b.run(tool{}, b.omptel, "export", "--max-spans", "0", "--endpoint", b.collector, b.traces())
		b.atLeast(fmt.Sprintf("Export of %d spans", 6*regions), "%.0f a second", single(6*float64(regions)/s.wall.Seconds()), 50000)
		b.atMost("Its memory", "%.0f MB", single(s.megabytes), 0)
	}

}

func (b *bench) journals() {
	check(os.RemoveAll(b.traces()))
	for range 1000 {
		b.run(tool{variables: append([]string{"OMPTEL_RUN_ID=many"}, b.standard.variables...)}, b.work, "loop", "1000")
	}
	b.atMost("Report of 1,000 journals of 1,000 regions", "%.2f s", single(b.run(tool{}, b.omptel, "report", b.traces()).wall.Seconds()), 5)
}

// clock measures how far a region or a kernel lies outside the readings of the
// program's own clock that must enclose it, or lie inside it.
func (b *bench) clock() {
	errors := make([]chan float64, 2)
	for counter := range errors {
		errors[counter] = make(chan float64)
		go func() {
			folder := filepath.Join(b.dir, fmt.Sprint("clock", counter))
			variables := append([]string{"OMPTEL_OUTPUT=" + folder, fmt.Sprint("OMPTEL_CYCLE_COUNTER=", counter)}, b.standard.variables...)
			readings := b.run(tool{variables: variables}, b.work, "clock", "1200").stdout
			errors[counter] <- clockError(readings, b.run(tool{}, b.omptel, "export", "-f", "otlp-json", folder).stdout)
		}()
	}
	b.atMost("Clock error over a minute", "%.2f µs", single(<-errors[1]), 10)
	b.atMost("The same without the cycle counter", "%.2f µs", single(<-errors[0]), 10)
}

func clockError(readings, lines string) (microseconds float64) {
	type span struct {
		Name  string
		Start int64 `json:"startTimeUnixNano,string"`
		End   int64 `json:"endTimeUnixNano,string"`
	}
	spans := map[string][]span{}
	for line := range strings.Lines(lines) {
		var batch struct {
			ResourceSpans []struct{ ScopeSpans []struct{ Spans []span } }
		}
		check(json.Unmarshal([]byte(line), &batch))
		for _, s := range batch.ResourceSpans[0].ScopeSpans[0].Spans {
			kind, _, _ := strings.Cut(s.Name, " ")
			spans[kind] = append(spans[kind], s)
		}
	}
	if len(spans["target"]) != strings.Count(readings, "\n") {
		log.Fatalf("%d regions were exported", len(spans["target"]))
	}
	var worst int64
	for i, line := range strings.Split(strings.TrimSpace(readings), "\n") {
		var before, inside, after int64
		must(fmt.Sscan(line, &before, &inside, &after))
		region, kernel := spans["target"][i], spans["kernel"][i]
		worst = max(worst, before-region.Start, kernel.Start-inside, inside-kernel.End, region.End-after)
	}
	return float64(worst) / 1000
}
