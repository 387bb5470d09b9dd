package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

func (b *bench) solverOn(name string, flags ...string) string {
	return b.build(name, append(flags, "test/bench/testdata/solver.c")...)
}

func (b *bench) solverOnMockGPU() string { return b.solverOn("solver-gpu", "--llvm=22", "--mock-gpu") }

// onMockGPU gives a tool the mock's driver and CUPTI, whose work takes next to no time.
func onMockGPU(t tool) tool {
	mock := must(filepath.Abs("dist/mock-cuda"))
	t.variables = slices.Concat(t.variables,
		[]string{"LD_LIBRARY_PATH=" + mock + ":" + mock + "/cupti", "MOCK_KERNEL_US=1", "MOCK_MB_PER_S=100000"})
	return t
}

// recording is the headline: what each tool adds to the solver, whose regions do no work.
func (b *bench) recording() {
	const steps = "200"
	profile := tool{name: "`LIBOMPTARGET_PROFILE`", variables: []string{
		"LIBOMPTARGET_PROFILE=" + b.traces() + "/profile.json", "LIBOMPTARGET_PROFILE_GRANULARITY=0",
	}}
	regions := b.facts(b.record("solver", b.standard, b.solver, steps)).regions
	for _, t := range append([]tool{b.standard, b.current.run(), profile}, b.peers...) {
		var bytes float64
		with := func() sample {
			s := b.traced(t, b.solver, steps)
			bytes = sizeOf(b.traces())
			return s
		}
		runs := b.alternate(b.rounds, with, func() sample { return b.traced(b.none, b.solver, steps) })
		b.atMost("**The solver** with "+t.name+": its steps, against no tool", "%.2f ×", runs.spread(workRatio), 0)
		b.atMost("Added to a region", "%.2f µs",
			runs.spread(func(with, without sample) float64 { return (printed(with) - printed(without)) / 1e3 / regions }), 0)
		b.atMost("From start to exit", "%.2f ×", runs.spread(wallRatio), 0)
		b.atMost("Written for a region", "%.0f bytes", single(bytes/regions), 0)
	}
}

// record runs a program, and returns a folder with its trace. That replaces any earlier one of the name.
func (b *bench) record(name string, t tool, words ...string) (folder string) {
	b.traced(t, words...)
	folder = filepath.Join(b.dir, name+".trace")
	check(os.RemoveAll(folder))
	check(os.Rename(b.traces(), folder))
	return folder
}

func sizeOf(folder string) (bytes float64) {
	for _, entry := range must(os.ReadDir(folder)) {
		bytes += float64(must(entry.Info()).Size())
	}
	return bytes
}

type traceFacts struct{ events, regions float64 }

func (b *bench) facts(folder string) (f traceFacts) {
	var report struct {
		Processes []struct{ Events float64 }
		Totals    struct{ Regions float64 }
	}
	check(json.Unmarshal([]byte(b.report(b.current, folder, "-f", "json").stdout), &report))
	for _, p := range report.Processes {
		f.events += p.Events
	}
	f.regions = report.Totals.Regions
	if f.events == 0 || f.regions == 0 {
		check(fmt.Errorf("the trace in %s is empty", folder))
	}
	return f
}
