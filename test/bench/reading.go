package main

import (
	"fmt"
	"os"
	"slices"
	"sync"
)

// report has two cores at most, so that its figures hold on a larger machine.
func (b *bench) report(d dist, folder string, flags ...string) sample {
	twoCores := tool{variables: []string{"GOMAXPROCS=2"}}
	return b.run(twoCores, slices.Concat([]string{d.command, "report"}, flags, []string{folder})...)
}

// againstRelease has both builds read the release's trace, so that they do the same work. Each has a copy, in which
// its first reading stores the sites. The release could not use those that this build has stored.
func (b *bench) againstRelease(folder string) pairs {
	reader := func(d dist) func() sample {
		own := must(os.MkdirTemp(b.dir, "copy"))
		check(os.CopyFS(own, os.DirFS(folder)))
		b.report(d, own)
		return func() sample {
			s := b.report(d, own)
			checkNoWarning(s)
			return s
		}
	}
	return b.alternate(b.rounds, reader(b.current), reader(b.released()))
}

// cpuForAnEvent is in nanoseconds.
func (b *bench) cpuForAnEvent(folder string) spread {
	events, times := b.facts(folder).events, make([]float64, min(b.rounds, fewRounds))
	for i := range times {
		times[i] = float64(b.report(b.current, folder).cpu) / events
	}
	return spreadOf(times)
}

func (b *bench) reading() {
	const steps = "1500"
	release := b.released().tool(releaseName, "OMPTEL_STACKS=1")
	runs := b.againstRelease(b.record("host", release, b.solver, steps))
	b.atMost("**`report` of the solver** on the host plugin, against "+releaseName+": CPU time", "%.2f ×",
		runs.spread(cpuRatio), 0.75)
	b.atMost("Wall time, on two cores", "%.2f ×", runs.spread(wallRatio), 0.6)
	onGPU := b.solverOnMockGPU()
	runs = b.againstRelease(b.record("cupti", onMockGPU(release), onGPU, "500"))
	b.atMost("With CUPTI's times: CPU time", "%.2f ×", runs.spread(cpuRatio), 0.55)

	speed := func(measure, folder string) {
		s := b.cpuForAnEvent(folder)
		b.atLeast(measure, "%.1f million events a CPU-second", spread{1e3 / s.high, 1e3 / s.median, 1e3 / s.low}, 0)
	}
	speed("`report` of `omptel run`'s trace, on the host plugin", b.record("host", b.current.run(), b.solver, steps))
	speed("With CUPTI's times", b.record("cupti", onMockGPU(b.current.run()), onGPU, "500"))

	// The observer is slow, so these traces are shorter.
	withMPI := b.solverOn("solver-mpi", append([]string{"-DWITH_MPI"}, b.mpiFlags()...)...)
	plain, full := b.current.run("--no-names"), b.current.run("--accesses", "--mpi")
	plain.variables, full.variables = oneNode, oneNode
	rich, bare := b.record("full", full, withMPI, "150"), b.record("plain", plain, withMPI, "150")
	moreEvents := b.facts(rich).events / b.facts(bare).events
	runs = b.alternate(b.rounds,
		func() sample { return b.report(b.current, rich) }, func() sample { return b.report(b.current, bare) })
	b.atMost("With accesses, names and MPI's calls, against none: CPU time for an event", "%.2f ×",
		runs.spread(func(rich, bare sample) float64 { return cpuRatio(rich, bare) / moreEvents }), 2)
}

// manyRanks records a run of several processes of the solver.
func (b *bench) manyRanks(ranks, steps int) (folder string) {
	check(os.RemoveAll(b.traces()))
	var writers sync.WaitGroup
	for first := range 2 {
		writers.Go(func() {
			for rank := first; rank < ranks; rank += 2 {
				b.run(b.current.tool("omptel", "OMPTEL_RUN_ID=many", "OMPTEL_STACKS=1",
					fmt.Sprint("PMI_RANK=", rank), fmt.Sprint("PMI_SIZE=", ranks)), b.solver, fmt.Sprint(steps))
			}
		})
	}
	writers.Wait()
	return b.traces()
}

func (b *bench) ranks() {
	const ranks, steps = 16, 50
	few := b.report(b.current, b.manyRanks(ranks, steps)).megabytes
	folder := b.manyRanks(ranks, 8*steps)
	onCores := func(cores int) func() sample {
		return func() sample {
			return b.run(tool{variables: []string{fmt.Sprint("GOMAXPROCS=", cores)}}, b.current.command, "report", folder)
		}
	}
	runs := b.alternate(fewRounds, onCores(1), onCores(2))
	b.atLeast("**`report` of 16 ranks**, on two cores against one", "%.2f times as fast", runs.spread(wallRatio), 1.7)
	b.atMost("Its memory", "%.0f MB", single(few), 0)
	b.atMost("At eight times the events", "%.0f MB", single(b.report(b.current, folder).megabytes), memoryNoise*few)
	b.atMost("`report` of 1,000 ranks of one step", "%.2f s",
		single(b.report(b.current, b.manyRanks(1000, 1)).wall.Seconds()), 5)
}
