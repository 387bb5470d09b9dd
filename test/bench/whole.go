package main

import "fmt"

// whole prints the rows in which each tool has a process to itself.
func (b *bench) whole() {
	profile := tool{name: "`LIBOMPTARGET_PROFILE`", variables: []string{"LIBOMPTARGET_PROFILE=" + b.dir + "/profile.json", "LIBOMPTARGET_PROFILE_GRANULARITY=0"}}
	omptel, others := []entrant{{tool: b.standard}}, []entrant{{tool: b.standard}, {tool: profile}}
	for _, peer := range b.peers {
		others = append(others, entrant{tool: peer})
	}
	modes := []entrant{{tool: b.none}, {tool: b.current.tool("host constructs", "OMPTEL_HOST=1")}}
	b.wholeRuns(title("loop", 1), append(others, modes...), "loop", "30000")
	b.wholeRuns(title("global", 1), others, "global", "30000")
	b.wholeRuns(title("nowait", 1), omptel, "nowait", "10000")
	for _, threads := range []int{2, 8} {
		b.wholeRuns(title("loop", threads), omptel, "loop", "30000", fmt.Sprint(threads))
	}
	b.wholeRuns("Kernels of 100 µs", []entrant{{b.standard, 1.01}}, "kernels", "2000")
	b.wholeRuns("A million host tasks", []entrant{{b.standard, 1.05}}, "tasks", "1000000")
}

func (b *bench) wholeRuns(what string, entrants []entrant, arguments ...string) {
	for i, e := range entrants {
		measure := e.name
		if i == 0 {
			measure = "**" + what + ", whole runs**: " + e.name
		}
		b.atMost(measure, "%.3f ×", b.compare(b.rounds, e.tool, b.empty, append([]string{b.work}, arguments...)...).spread(workRatio), e.target)
	}
}

// liveExport times the process from its start to its end, so the wait for the collector counts.
// That and the spans up to the limit cost the same in any run, so the target is for a long one.
func (b *bench) liveExport() {
	for _, c := range []struct {
		workload        string
		regions, rounds int
		target          float64
	}{{"loop", 800000, b.rounds, 1.10}, {"global", 500000, fewRounds, 0}, {"loop", 30000, b.rounds, 0}} {
		runs := b.compare(c.rounds, b.live, b.empty, b.work, c.workload, fmt.Sprint(c.regions))
		seconds := runs.spread(func(_, without sample) float64 { return without.wall.Seconds() }).median
		b.atMost(fmt.Sprintf("Live export, start to exit of a run of %.1f s. %s", seconds, titles[c.workload]), "%.3f ×", runs.spread(wallRatio), c.target)
		runs = b.compare(c.rounds, b.metrics, b.live, b.work, c.workload, fmt.Sprint(c.regions))
		b.atMost("Metrics alone, sent every second, against that live export", "%.3f ×", runs.spread(wallRatio), 1)
		b.atMost("The same in CPU time", "%.3f ×", runs.spread(func(metrics, live sample) float64 { return metrics.cpu.Seconds() / live.cpu.Seconds() }), 1)
	}
}
