package ledger

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
)

// BusySoFar yields, by device number, the busy time of the spans added so far. Unlike
// Devices it may be called between spans. It never decreases, and ends at Usage.Busy.
func (a *Activity) BusySoFar() iter.Seq2[int32, int64] {
	return func(yield func(int32, int64) bool) {
		for _, number := range slices.Sorted(maps.Keys(a.devices)) {
			if !yield(number, a.devices[number].busy()) {
				return
			}
		}
	}
}

// busy settles nothing, since later work may still overlap what is pending.
func (h *history) busy() int64 {
	var all stretch
	slices.SortFunc(h.pending, func(a, b interval) int { return cmp.Compare(a.start, b.start) })
	all.take(h.pending, math.MaxInt64)
	for _, s := range h.stretches {
		all.busy += s.busy
	}
	return all.busy
}
