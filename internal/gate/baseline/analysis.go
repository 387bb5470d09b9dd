package baseline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis/ledger"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/text"
)

// MostSizes is how many sizes a baseline lists of each kind.
const MostSizes = 32

// Analysis gathers what a baseline needs of one process. The zero value is ready for Add.
type Analysis struct {
	Program Program // is set by the caller

	result *model.Result
	totals totals.Table
	memory ledger.Memory
	// serial is the memory that was allocated where no other region may run.
	serial             ledger.Memory
	schedule           schedule
	sizes              []map[Metric][]uint64 // by the key's index
	singleTeam         []uint64              // launches that asked for one team, by the key's index
	concurrentMemory   bool                  // memory was allocated while other regions may have run
	concurrentRoutines bool                  // some of that memory came from a routine such as omp_target_alloc
}

// Add takes the next span.
func (a *Analysis) Add(s *model.Span) {
	// A reduction's scratch memory is the runtime's choice, and other runtimes report none.
	if s.Has(model.Scratch) || a.totals.Add(s) == nil {
		return
	}
	a.schedule.add(s)
	// What was asked for is the same on every device, and what was granted is not.
	if s.Kind == model.Kernel && s.Teams == 1 {
		*model.Entry(&a.singleTeam, s.Key.Index)++
	}
	if a.memory.Add(s) != nil {
		if s.Block.Flags&model.Concurrent == 0 {
			a.serial.Add(s)
		} else {
			a.concurrentMemory = true
			a.concurrentRoutines = a.concurrentRoutines || s.Region == nil
		}
	}
	switch {
	case s.Direction == model.HostToDevice:
		a.addSize(H2DBytes, s)
	case s.Direction == model.DeviceToHost:
		a.addSize(D2HBytes, s)
	case s.Kind == model.Alloc:
		a.addSize(AllocBytes, s)
	}
}

func (a *Analysis) addSize(metric Metric, s *model.Span) {
	sizes := model.Entry(&a.sizes, s.Key.Index)
	if *sizes == nil {
		*sizes = map[Metric][]uint64{}
	}
	(*sizes)[metric] = withSize((*sizes)[metric], s.Bytes)
}

// sharableSizes has the sizes that the schedule may move from one site to another. Those
// of the first thread's own regions are among them, unless the other threads are known to be its team.
func (a *Analysis) sharableSizes() map[Metric][]uint64 {
	sizes := map[Metric][]uint64{SectionBytes: a.schedule.sharing.parts}
	for _, row := range a.totals.Rows {
		if _, concurrent := a.schedule.concurrent[row.Key]; concurrent || !a.schedule.demand.othersAreItsTeam() {
			mergeSizes(sizes, *model.Entry(&a.sizes, row.Key.Index))
		}
	}
	return sizes
}

// test names the test that the process belongs to.
func (a *Analysis) test() string { return cmp.Or(a.result.Test, a.result.Program) }

// withSize keeps the largest sizes, in order.
func withSize(sizes []uint64, size uint64) []uint64 {
	if i, found := slices.BinarySearch(sizes, size); !found {
		sizes = slices.Insert(sizes, i, size)
	}
	return sizes[max(0, len(sizes)-MostSizes):]
}

func mergeSizes(into, from map[Metric][]uint64) {
	for metric, sizes := range from {
		for _, size := range sizes {
			into[metric] = withSize(into[metric], size)
		}
	}
}

// Finish takes the result of reading, and says why the process's counts cannot
// be relied on, if they cannot. A process that left by _exit with nothing open has nothing missing.
func (a *Analysis) Finish(p *model.Result) error {
	a.result = p
	a.schedule.sharing.findSections()
	a.schedule.demand.findRaces()
	problems := p.Losses()
	if p.FinalizedEarly {
		problems = append(problems, "the runtime shut the tool down before the exit")
	}
	if p.Unfinished > 0 {
		problem := text.Plural(p.Unfinished, "span") + " never ended"
		if len(p.InFlight) > 0 { // it lacks the spans that no output shows
			problem += fmt.Sprintf(", such as the %s at %s", p.InFlight[0].Kind, p.InFlight[0].Site.Label())
		}
		problems = append(problems, problem)
	}
	if len(problems) > 0 {
		return fmt.Errorf("%s: the trace is not whole, so its counts would mislead: %s",
			p.Path, strings.Join(problems, "; "))
	}
	return nil
}
