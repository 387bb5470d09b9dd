package ledger

import (
	"slices"
	"sort"

	"omptel/internal/model"
)

// maxOpenPeriods bounds memory, for a region that outlasts very many of other threads.
const maxOpenPeriods = 1 << 17

// Occupancy is the wall time in which a process had any region open. The zero value is ready.
type Occupancy struct {
	// LowerBound says that a region began among periods that had been summed up, to bound memory.
	LowerBound bool

	total   int64
	periods []period // apart and in order; a later region may still overlap them
}

// period had a region open for all of its length, unless it stands for several.
type period struct{ start, end, open int64 }

// Time is in nanoseconds.
func (o *Occupancy) Time() int64 { return o.total }

// Add takes any span, and counts the selected regions whose time is known, as the totals do.
func (o *Occupancy) Add(s *model.Span, selected bool) {
	if !s.Kind.IsRegion() {
		return
	}
	if s.Gap.After != nil && len(o.periods) > 0 && o.periods[len(o.periods)-1].end <= s.Start {
		o.periods = o.periods[:0] // nothing was open when it began, so no later region reaches back
	}
	if selected && s.Counts() && !s.Has(model.Unfinished|model.Untimed) {
		o.cover(s.Start, s.End)
	}
}

func (o *Occupancy) cover(start, end int64) {
	if len(o.periods) >= maxOpenPeriods {
		o.sumUpOlderHalf()
	}
	if n := len(o.periods); n == 0 || o.periods[n-1].end <= start {
		o.periods = append(o.periods, period{start, end, end - start})
		o.total += end - start
		return
	}
	first := sort.Search(len(o.periods), func(i int) bool { return o.periods[i].end > start })
	merged := period{start, end, end - start}
	after := first
	for ; after < len(o.periods) && o.periods[after].start < end; after++ {
		p := o.periods[after]
		shared := min(p.end, end) - max(p.start, start)
		o.LowerBound = o.LowerBound || p.open < p.end-p.start && shared < p.end-p.start
		merged = period{min(merged.start, p.start), max(merged.end, p.end), merged.open + max(0, p.open-shared)}
		o.total -= p.open
	}
	o.periods = slices.Replace(o.periods, first, after, merged)
	o.total += merged.open
}

func (o *Occupancy) sumUpOlderHalf() {
	older := o.periods[:len(o.periods)/2]
	sum := period{start: older[0].start, end: older[len(older)-1].end}
	for _, p := range older {
		sum.open += p.open
	}
	o.periods = slices.Replace(o.periods, 0, len(older), sum)
}
