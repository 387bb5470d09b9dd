package main

import "fmt"

// A peak differs by up to this factor between runs, with the timing of Go's collector.
const memoryNoise = 1.15

// resident is the solver's memory in megabytes after its last step.
func resident(s sample) float64 {
	var steps, ended, bytes float64
	must(fmt.Sscan(s.stdout, &steps, &ended, &bytes))
	return bytes / 1e6
}

// memory measures what the library adds to the solver's. Its peak comes at the start, before a real program has
// its data, so what it keeps for the rest of the run has a row too.
func (b *bench) memory() {
	const few, many = "500", "5000"
	none := b.traced(b.none, b.solver, few)
	plain := none.megabytes
	runs := b.compare(3, b.standard, b.released().tool(releaseName), b.solver, few, "20")
	kept := func(s sample) float64 { return resident(s) - resident(none) }
	b.atMost("**Memory** that the library keeps, against "+releaseName, "%.2f ×",
		runs.spread(func(now, before sample) float64 { return kept(now) / kept(before) }), 0.75)
	b.atMost("That memory", "%.0f MB", runs.spread(func(now, _ sample) float64 { return kept(now) }), 0)
	b.atMost("What it adds to the peak, against "+releaseName, "%.2f ×",
		runs.spread(func(now, before sample) float64 { return (now.megabytes - plain) / (before.megabytes - plain) }), 0.75)
	for _, t := range []tool{b.standard, b.live, b.metrics} {
		added := b.traced(t, b.solver, few).megabytes - plain
		b.atMost("Added to the peak by "+t.name, "%.0f MB", single(added), 0)
		b.atMost("At ten times the events", "%.0f MB", single(b.traced(t, b.solver, many).megabytes-plain), memoryNoise*added)
	}
}
