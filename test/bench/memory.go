package main

import "fmt"

// memory holds the peak of the program and of report against the release's, and against its own at a tenth of the events.
func (b *bench) memory() {
	const few, many = 80000, 800000
	// A peak differs by up to this factor between runs, with the timing of Go's collector.
	const noise = 1.10
	release := b.released()
	for _, workload := range []string{"loop", "global"} {
		plain := b.traced(b.none, b.work, workload, fmt.Sprint(few)).megabytes
		measure := func(d dist, regions int) map[string]float64 {
			folder, s := b.record("memory", d.tool("omptel"), workload, regions)
			peaks := map[string]float64{"added to the program": s.megabytes - plain, "of `report`": b.run(tool{}, d.command, "report", folder).megabytes}
			if workload == "loop" {
				peaks["added with live export"] = b.traced(b.exporting(d), b.work, workload, fmt.Sprint(regions)).megabytes - plain
			}
			return peaks
		}
		before, small, large := measure(release, few), measure(b.current, few), measure(b.current, many)
		for _, what := range []string{"added to the program", "added with live export", "of `report`"} {
			if _, measured := small[what]; measured {
				b.atMost(fmt.Sprintf("%s, %d regions: memory %s, against %s", titles[workload], few, what, releaseName), "%.1f MB", single(small[what]), before[what])
				b.atMost("At ten times the events", "%.1f MB", single(large[what]), noise*small[what])
			}
		}
		if workload == "loop" {
			withMetrics := func(regions int) float64 {
				return b.traced(b.metrics, b.work, workload, fmt.Sprint(regions)).megabytes - plain
			}
			added := withMetrics(many / 2)
			b.atMost(fmt.Sprintf("%s, %d regions: memory added with metrics alone, against live export", titles[workload], many/2), "%.1f MB", single(added), large["added with live export"])
			b.atMost("At four times the events", "%.1f MB", single(withMetrics(2*many)), noise*added)
		}
	}
}
