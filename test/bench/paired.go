package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The workloads of testdata/workloads.h, as the table calls them.
var titles = map[string]string{
	"loop": "One pragma", "global": "48 pragmas, slices of a global", "heap": "48 pragmas, slices of the heap",
}

// entrant is a tool, and the ratio that it must keep to. A target of 0 is none.
type entrant struct {
	tool
	target float64
}

// paired prints the rows of testdata/paired.c, in which the tools take turns inside one process.
func (b *bench) paired() {
	program := b.build("paired", "-rdynamic", "test/bench/testdata/paired.c", "-ldl")
	control, floor := entrant{tool: b.empty}, entrant{tool: b.emptyTool("only the cycle counter", "floor.so", "-DREAD_COUNTER")}
	control.name = "control, also empty"
	// The shim stays for all later tools, so this one comes last.
	shim := filepath.Join(filepath.Dir(b.current.library), "libomptel-names.so")
	defaults := b.current.tool("`omptel run`'s defaults: stacks and names", "OMPTEL_STACKS=1", "SHIM="+shim)

	one := b.takeTurns(program, "loop", 1, []entrant{
		{b.standard, 1.05}, control, floor,
		{tool: b.current.tool("no cycle counter", "OMPTEL_CYCLE_COUNTER=0")},
		{tool: b.current.tool("hashes", "OMPTEL_HASH=1")},
		{tool: b.released().tool(releaseName)},
		{defaults, 1.12},
	})
	b.takeTurns(program, "global", 1, []entrant{
		{b.standard, 1.10}, control, floor, {tool: b.released().tool(releaseName)}, {defaults, 1.18},
	})
	b.takeTurns(program, "heap", 1, []entrant{{b.standard, 1.10}})
	// Several threads are to cost what one does, as far as the method can tell.
	const resolution = 0.01
	for _, threads := range []int{2, 8} {
		b.takeTurns(program, "loop", threads, []entrant{{b.standard, one[b.standard.name] + resolution}, control, floor})
	}
}

// takeTurns prints a row for each entrant, and returns their ratios by name.
func (b *bench) takeTurns(program, workload string, threads int, entrants []entrant) map[string]float64 {
	ratios := map[string]float64{}
	words := []string{program, "-w", workload, "-t", fmt.Sprint(threads), "-n", fmt.Sprint(b.rounds)}
	var copies, undo []string
	for _, e := range entrants {
		// The loader would take a file that it has already for the same tool.
		folder := must(os.MkdirTemp(b.dir, "tool"))
		defer func() { check(os.RemoveAll(folder)) }()
		library := filepath.Join(folder, filepath.Base(e.library))
		b.run(tool{}, "cp", e.library, library)
		words = slices.Concat(words, undo, e.variables, []string{"OMPTEL_OUTPUT=" + folder, library})
		copies, undo = append(copies, library), nil
		for _, variable := range e.variables {
			name, _, _ := strings.Cut(variable, "=")
			undo = append(undo, name+"=") // an empty variable counts as not set
		}
	}
	s := b.run(tool{}, words...)
	checkNoWarning(s)
	lines := strings.Split(s.stdout, "\n") // a tool may print too
	for i, e := range entrants {
		at := slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, copies[i]) })
		if at < 0 {
			log.Fatalf("paired has no result for %s: %s", e.name, s.stdout)
		}
		var ratio spread
		var nanoseconds float64
		must(fmt.Sscan(lines[at], &ratio.median, &ratio.low, &ratio.high, &nanoseconds))
		measure := e.name
		ratios[e.name] = ratio.median
		if i == 0 {
			measure = fmt.Sprintf("**%s, paired**, %.1f µs a region: %s", title(workload, threads), nanoseconds/1000, e.name)
		}
		b.atMost(measure, "%.3f ×", ratio, e.target)
	}
	return ratios
}

func title(workload string, threads int) string {
	if threads == 1 {
		return titles[workload]
	}
	return fmt.Sprintf("%s, %d threads", titles[workload], threads)
}
