package profile

import (
	"cmp"
	"slices"

	"omptel/internal/analysis"
	"omptel/internal/analysis/ledger"
	"omptel/internal/model"
	"omptel/internal/source"
)

// Gap is the time between two sites in which nothing was offloaded, in all processes.
type Gap struct {
	After   Source `json:"after"`
	Before  Source `json:"before"`
	Count   uint64 `json:"count"`
	Time    int64  `json:"time_ns"`
	Longest int64  `json:"longest_ns"`
	// UpperBound says that a part of the time may be the device's work for the first site,
	// or the runtime's for the second.
	UpperBound bool      `json:"time_is_upper_bound,omitempty"`
	MPI        []*GapMPI `json:"mpi,omitempty"` // the longest first
	// The context that has most of the time, where stacks or ranges are known.
	*GapContext

	unsure   int64
	moments  []Moment
	blame    blame
	mpi      map[model.KeyID]*GapMPI
	contexts map[[3]string]*GapContext // by the two stacks and the range
}

// GapContext is the callers of a gap's two sites, and its range.
type GapContext struct {
	AfterStack  []Source `json:"after_stack,omitempty"`
	BeforeStack []Source `json:"before_stack,omitempty"`
	Range       string   `json:"range,omitempty"`
	ContextTime int64    `json:"context_time_ns"`
}

func keyOfGap(g *ledger.Gap) [2]source.Frame {
	return [2]source.Frame{g.After.Identity(), g.Before.Identity()}
}

func (r *Profile) addGaps(a *analysis.Analysis, p *Process) {
	known := frameNames{}
	for _, found := range a.Gaps.All {
		key := keyOfGap(found)
		if r.gaps[key] == nil {
			r.gaps[key] = &Gap{After: sourceOf(found.After), Before: sourceOf(found.Before)}
			r.gaps[key].contexts = map[[3]string]*GapContext{}
			r.gaps[key].mpi = map[model.KeyID]*GapMPI{}
			r.Gaps = append(r.Gaps, r.gaps[key])
		}
		r.gaps[key].add(found, known)
		r.gaps[key].addMoment(Moment{p, found.LongestFrom, found.LongestFrom + found.Longest})
	}
}

func (g *Gap) addMoment(m Moment) {
	if n := len(g.moments); n == 0 || g.moments[n-1].Process != m.Process {
		g.moments = append(g.moments, m)
	} else if longerFirst(m, g.moments[n-1]) < 0 {
		g.moments[n-1] = m
	}
}

func longerFirst(a, b Moment) int { return cmp.Compare(b.To-b.From, a.To-a.From) }

func (g *Gap) add(found *ledger.Gap, names frameNames) {
	g.Count += found.Count
	g.Time += found.Time
	g.Longest = max(g.Longest, found.Longest)
	if found.Unsure {
		g.unsure += found.Time
	}
	g.UpperBound = g.unsure > g.Time/10
	for _, call := range found.MPI {
		id := call.Caller.Key.ID()
		if g.mpi[id] == nil {
			g.mpi[id] = &GapMPI{Name: call.Caller.Key.Site.Routine, Source: sourceOf(call.Caller.Key.Site)}
			g.MPI = append(g.MPI, g.mpi[id])
		}
		g.mpi[id].Time += call.Time
	}
	key := [3]string{names.ofCallers(found.After, found.AfterStack), names.ofCallers(found.Before, found.BeforeStack)}
	if found.Range != nil {
		key[2] = found.Range.Path
	}
	if key == [3]string{} {
		return
	}
	if g.contexts[key] == nil {
		g.contexts[key] = &GapContext{
			AfterStack:  stackFrom(found.After, found.AfterStack),
			BeforeStack: stackFrom(found.Before, found.BeforeStack),
			Range:       key[2],
		}
	}
	known := g.contexts[key]
	known.ContextTime += found.Time
	if g.GapContext == nil || known.ContextTime > g.ContextTime {
		g.GapContext = known
	}
}

func (r *Profile) finishGaps() {
	for _, g := range r.Gaps {
		slices.SortStableFunc(g.moments, longerFirst)
		slices.SortStableFunc(g.MPI, func(a, b *GapMPI) int { return cmp.Compare(b.Time, a.Time) })
	}
	slices.SortStableFunc(r.Gaps, func(a, b *Gap) int { return cmp.Compare(b.Time, a.Time) })
}

// leadingGaps returns the gaps that are listed with the findings: the largest, if the certain gaps take a tenth
// of the run and outweigh all the findings. One that comes only once, as at a program's set-up, must take that alone.
func (r *Profile) leadingGaps() (leading []*Gap) {
	const most, least = 3, 1e6 // under a millisecond nothing is worth a headline
	var idle, waste int64
	for _, c := range r.causes {
		waste += c.weight()
	}
	for _, g := range r.Gaps {
		isOneOff := g.Count <= uint64(len(r.Processes))
		if !g.UpperBound && (!isOneOff || g.Time >= r.RunTime()/10) {
			idle += g.Time
			leading = append(leading, g)
		}
	}
	if r.Check != nil || idle <= max(waste, least) || idle < r.RunTime()/10 {
		return nil
	}
	enough := leading[0].Time / 5
	return slices.DeleteFunc(Top(leading, most), func(g *Gap) bool { return g.Time < enough })
}

// NotableGaps is how many gaps are worth showing unasked: those of a
// hundredth of the run, if one has a twentieth or start-up and exit have half.
func (r *Profile) NotableGaps() (n int) {
	const longEnough = 100e6 // a short program's start-up is the runtime's
	if r.Check != nil {
		return 0
	}
	run := r.RunTime()
	for n < len(r.Gaps) && r.Gaps[n].Time >= run/100 {
		n++
	}
	startUp, exit := r.Edges()
	edgesMatter := startUp+exit >= max(run/2, longEnough*int64(len(r.Processes)))
	if edgesMatter || n > 0 && r.Gaps[0].Time >= run/20 {
		return max(n, 1)
	}
	return 0
}

// Edges are the times before the first offload and after the last, summed over all processes.
func (r *Profile) Edges() (startUp, exit int64) {
	for _, p := range r.Processes {
		startUp += p.StartUp
		exit += p.Exit
	}
	return startUp, exit
}
