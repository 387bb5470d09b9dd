package main

import (
	"encoding/json"
	"fmt"
	"log"
	"path/filepath"
	"strings"
)

// clock measures how far a region or a kernel lies outside the readings of the
// program's own clock that must enclose it, or lie inside it.
func (b *bench) clock() {
	errors := make([]chan float64, 2)
	for counter := range errors {
		errors[counter] = make(chan float64)
		go func() {
			folder := filepath.Join(b.dir, fmt.Sprint("clock", counter))
			omptel := b.current.tool("omptel", "OMPTEL_OUTPUT="+folder, fmt.Sprint("OMPTEL_CYCLE_COUNTER=", counter))
			readings := b.run(omptel, b.work, "clock", "1200").stdout
			errors[counter] <- clockError(readings, b.run(tool{}, b.current.command, "export", "-f", "otlp-json", folder).stdout)
		}()
	}
	b.idle() // which also only waits
	b.atMost("Clock error over a minute", "%.2f µs", single(<-errors[1]), 10)
	b.atMost("The same without the cycle counter", "%.2f µs", single(<-errors[0]), 10)
}

func clockError(readings, lines string) (microseconds float64) {
	type span struct {
		Attributes []struct{ Value struct{ StringValue string } }
		Start      int64 `json:"startTimeUnixNano,string"`
		End        int64 `json:"endTimeUnixNano,string"`
	}
	spans := map[string][]span{}
	for line := range strings.Lines(lines) {
		var batch struct {
			ResourceSpans []struct{ ScopeSpans []struct{ Spans []span } }
		}
		check(json.Unmarshal([]byte(line), &batch))
		for _, s := range batch.ResourceSpans[0].ScopeSpans[0].Spans {
			kind := s.Attributes[0].Value.StringValue // omp.kind comes first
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
