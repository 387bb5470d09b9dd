package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func (b *bench) export() {
	for _, steps := range []string{"50", "500"} {
		folder := b.record("export", b.current.run(), b.solver, steps)
		s := b.run(tool{}, b.current.command, "export", "--max-spans", "0", "--endpoint", b.collector, folder)
		var spans float64
		must(fmt.Sscanf(strings.ReplaceAll(s.stderr, ",", ""), "omptel: sent %f spans", &spans))
		b.atLeast(fmt.Sprintf("`export` of the solver's %.0f spans, in %.0f MB", spans, s.megabytes), "%.0f a second",
			single(spans/s.wall.Seconds()), 50000)
	}
}

func (b *bench) tables() {
	const spansOfRegion = 6
	var least float64
	for _, regions := range []int{500000, 2000000} {
		b.traced(b.standard, b.work, "loop", fmt.Sprint(regions))
		file, rows := filepath.Join(b.dir, "spans.parquet"), float64(spansOfRegion*regions)
		s := b.run(tool{}, b.current.command, "export", "--format", "parquet", "-o", file, b.traces())
		measure := fmt.Sprintf("Parquet of %.0f rows", rows)
		b.atLeast(measure, "%.0f a second", single(rows/s.wall.Seconds()), 1e6)
		b.atMost(measure, "%.1f bytes a row", single(float64(must(os.Stat(file)).Size())/rows), 20)
		b.atMost(measure+", memory", "%.0f MB", single(s.megabytes), 1.25*least)
		least = s.megabytes
	}
}
