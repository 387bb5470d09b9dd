package main

import (
	"fmt"
	"os"
	"path/filepath"
)

func (b *bench) export() {
	const spansOfRegion = 6
	for _, regions := range []int{10000, 100000} {
		b.traced(b.standard, b.work, "loop", fmt.Sprint(regions))
		s, spans := b.run(tool{}, b.current.command, "export", "--max-spans", "0", "--endpoint", b.collector, b.traces()), spansOfRegion*regions
		b.atLeast(fmt.Sprintf("`export` of %d spans, in %.0f MB", spans, s.megabytes), "%.0f a second", single(float64(spans)/s.wall.Seconds()), 50000)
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
