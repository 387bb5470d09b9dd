package ledger

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"omptel/internal/model"
)

// Usage is how a device spent the time from its first work to its last, in nanoseconds.
type Usage struct {
	Busy       int64  `json:"busy_ns"`
	Idle       int64  `json:"idle_ns"`
	Gaps       uint64 `json:"gaps"`
	LongestGap int64  `json:"longest_gap_ns"`
	Overlap    int64  `json:"overlap_ns"` // in which a copy and a kernel both ran

	pending []interval
	until   [2]int64 // how far kernels, and copies, have covered
}

type interval struct {
	start, end int64
	class      int
}

// Activity finds each device's Usage from the spans whose times are the device's.
type Activity struct {
	devices map[int32]*Usage
	last    *Usage
	number  int32
}

// Add takes any span.
func (a *Activity) Add(s *model.Span) {
	// Spans come nearly in order, so this many are enough to sort them by.
	const window = 1 << 14
	if !s.OnDevice() {
		return
	}
	if a.last == nil || a.number != s.Device {
		if a.devices == nil {
			a.devices = map[int32]*Usage{}
		}
		a.last, a.number = cmp.Or(a.devices[s.Device], new(Usage)), s.Device
		a.devices[s.Device] = a.last
	}
	work := interval{s.Start, s.End, 1}
	if s.Kind == model.Kernel {
		work.class = 0
	}
	if a.last.pending = append(a.last.pending, work); len(a.last.pending) == 4*window {
		a.last.sweep(3 * window)
	}
}

// sweep counts the n earliest intervals.
func (u *Usage) sweep(n int) {
	slices.SortFunc(u.pending, func(a, b interval) int { return cmp.Compare(a.start, b.start) })
	for _, work := range u.pending[:n] {
		covered := max(u.until[0], u.until[1])
		if gap := work.start - covered; gap > 0 && covered > 0 {
			u.Idle, u.Gaps, u.LongestGap = u.Idle+gap, u.Gaps+1, max(u.LongestGap, gap)
		}
		u.Busy += max(0, work.end-max(work.start, covered))
		u.Overlap += max(0, min(work.end, u.until[1-work.class])-max(work.start, u.until[work.class]))
		u.until[work.class] = max(u.until[work.class], work.end)
	}
	u.pending = slices.Delete(u.pending, 0, n)
}

// Devices yields the usages by device number, once all spans have been added.
func (a *Activity) Devices() iter.Seq2[int32, *Usage] {
	return func(yield func(int32, *Usage) bool) {
		for _, number := range slices.Sorted(maps.Keys(a.devices)) {
			u := a.devices[number]
			u.sweep(len(u.pending))
			if u.pending = nil; !yield(number, u) {
				return
			}
		}
	}
}
