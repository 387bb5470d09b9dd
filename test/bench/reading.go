package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// record runs a workload, and returns a folder with its trace. That replaces any earlier one of the name.
func (b *bench) record(name string, t tool, workload string, regions int) (folder string, s sample) {
	s, folder = b.traced(t, b.work, workload, fmt.Sprint(regions)), filepath.Join(b.dir, name)
	check(os.RemoveAll(folder))
	check(os.Rename(b.traces(), folder))
	return folder, s
}

// report has each build read its own trace of one program, and then both read the release's.
func (b *bench) report() {
	release := b.released()
	for _, c := range []struct {
		workload              string
		regions               int
		bytes, speed, format1 float64
	}{{"loop", 600000, 2.5, 4, 2}, {"nowait", 100000, 0, 2, 0}, {"global", 200000, 8, 0, 0}} {
		now, _ := b.record("now", b.standard, c.workload, c.regions)
		before, _ := b.record("before", release.tool(releaseName), c.workload, c.regions)
		speedUp := func(folder string) pairs {
			return b.alternate(fewRounds,
				func() sample { return b.run(tool{}, release.command, "report", before) },
				func() sample { return b.run(tool{}, b.current.command, "report", folder) })
		}
		events, bytes := b.journalSize(now)
		b.atMost("**"+titles[c.workload]+"**: journal, for each event", "%.1f bytes", single(bytes/events), c.bytes)
		runs := speedUp(now)
		b.atLeast("`report` against "+releaseName, "%.1f times as fast", runs.spread(wallRatio), c.speed)
		b.atLeast(fmt.Sprintf("`report` of these %.1f million events", events/1e6), "%.1f million a second",
			runs.spread(func(_, s sample) float64 { return events / 1e6 / s.wall.Seconds() }), 0)
		if c.format1 != 0 {
			b.atLeast("`report` of a format 1 journal, against "+releaseName, "%.1f times as fast", speedUp(before).spread(wallRatio), c.format1)
		}
	}
}

func (b *bench) journalSize(folder string) (events, bytes float64) {
	var report struct {
		Processes []struct {
			Events  float64
			Journal string
		}
	}
	check(json.Unmarshal([]byte(b.run(tool{}, b.current.command, "report", "-f", "json", folder).stdout), &report))
	return report.Processes[0].Events, float64(must(os.Stat(report.Processes[0].Journal)).Size())
}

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

func (b *bench) journals() {
	check(os.RemoveAll(b.traces()))
	var writers sync.WaitGroup
	for range 2 {
		writers.Go(func() {
			for range 500 {
				b.run(b.current.tool("omptel", "OMPTEL_RUN_ID=many"), b.work, "loop", "1000")
			}
		})
	}
	writers.Wait()
	b.atMost("`report` of 1,000 journals of 1,000 regions", "%.2f s", single(b.run(tool{}, b.current.command, "report", b.traces()).wall.Seconds()), 5)
}
