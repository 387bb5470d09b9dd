package main

import (
	"fmt"
	"time"
)

// whole measures the cases that the paired method cannot, with a process for each tool.
func (b *bench) whole() {
	for _, c := range []struct {
		title     string
		tool      tool
		arguments []string
		target    float64
	}{
		{"**Whole runs** against empty callbacks. `nowait` chains", b.standard, []string{"nowait", "10000"}, 0},
		{"One pragma, with host constructs", b.current.tool("omptel", "OMPTEL_HOST=1"), []string{"loop", "30000"}, 0},
		{"A million host tasks", b.standard, []string{"tasks", "1000000"}, 1.05},
	} {
		runs := b.compare(b.rounds, c.tool, b.empty, append([]string{b.work}, c.arguments...)...)
		b.atMost(c.title, "%.3f ×", runs.spread(workRatio), c.target)
	}
	runs := b.compare(b.rounds, b.standard, b.none, b.work, "kernels", "2000")
	b.atMost("Kernels of 100 µs, against no tool", "%.3f ×", runs.spread(workRatio), 1.01)
}

// exitWait is the time in milliseconds from the solver's last step to the end of its process.
func exitWait(s sample) float64 {
	var steps, ended int64
	must(fmt.Sscan(s.stdout, &steps, &ended))
	return s.ended.Sub(time.Unix(0, ended)).Seconds() * 1000
}

// liveExport has the default limit of spans, and a collector that discards them. The solver's kernels
// take 20 µs, so that the export keeps up with them.
func (b *bench) liveExport() {
	words := []string{b.solver, "200", "20"}
	runs := b.compare(fewRounds, b.live, b.exporting(b.released()), words...)
	b.atMost("**Live export**: the exit's wait, against "+releaseName, "%.2f ×",
		runs.spread(func(now, before sample) float64 { return exitWait(now) / exitWait(before) }), 0.4)
	b.atMost("That wait", "%.0f ms", runs.spread(func(now, _ sample) float64 { return exitWait(now) }), 0)
	runs = b.compare(fewRounds, b.live, b.standard, words...)
	b.atMost("The solver's steps, against recording alone", "%.3f ×", runs.spread(workRatio), 0)
	runs = b.compare(fewRounds, b.metrics, b.live, words...)
	b.atMost("Metrics alone, sent every second, against live export: CPU time", "%.2f ×", runs.spread(cpuRatio), 1)
}
