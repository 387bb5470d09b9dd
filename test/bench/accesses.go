package main

import (
	"fmt"
	"path/filepath"
)

// accesses holds the observer against memcheck's time, and its memory against the bytes that are mapped.
func (b *bench) accesses() {
	const rounds, side, steps, noise = 3, 512, 100, 1.10
	observer := b.current.run("--accesses")
	// The variable is one that the observer sets too: under Valgrind, a thread that spins holds up the others.
	memcheck := tool{name: "memcheck", launcher: []string{"valgrind", "-q", "--fair-sched=yes"}, variables: []string{"KMP_BLOCKTIME=0"}}
	for _, c := range []struct {
		title, source string
		cell          float64 // the bytes that each has in the two arrays
	}{
		{"`heat`, which maps at each step", "examples/heat.c", 16},
		{"`heat_tuned`", "examples/heat_tuned.c", 16},
		{"The game of life, on bytes", "test/bench/testdata/cells.c", 2},
	} {
		// Valgrind 3.19 gives up on some of clang's DWARF 5.
		program := b.build(filepath.Base(c.source)+".observed", "-gdwarf-4", c.source)
		words := func(side, steps int) []string { return []string{program, fmt.Sprint(side), fmt.Sprint(steps)} }
		runs := b.compare(rounds, observer, memcheck, words(side, steps)...)
		b.atMost("`--accesses` against memcheck, start to exit. "+c.title, "%.2f ×", runs.spread(wallRatio), 1.5)
		native := b.traced(b.none, words(side, steps)...).wall.Seconds()
		b.atMost("Against no tool", "%.0f ×", runs.spread(func(with, _ sample) float64 { return with.wall.Seconds() / native }), 0)

		// A run of a few cells has Valgrind's own memory, and one without a tool the program's.
		growth := func(t tool, steps int) float64 {
			return b.traced(t, words(4*side, steps)...).megabytes - b.traced(t, words(8, 2)...).megabytes
		}
		perByte := func(steps int) float64 {
			return (growth(observer, steps) - growth(b.none, steps)) * 1e6 / (c.cell * 16 * side * side)
		}
		few := perByte(2)
		b.atMost("The observer's memory for each mapped byte", "%.1f B", single(few), 10)
		b.atMost("At ten times the steps", "%.1f B", single(perByte(20)), noise*few)
	}
}
