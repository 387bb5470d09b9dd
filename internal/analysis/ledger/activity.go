package ledger

import (
	"cmp"
	"iter"
	"maps"
	"math"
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
	// Incomplete says that some of the device's work has no times, and counts as idle.
	Incomplete bool `json:"busy_is_lower_bound,omitempty"`
}

// The classes of work.
const (
	kernels = iota
	copies
)

type interval struct {
	start, end int64
	class      int
}

const (
	leastPending = 1 << 12
	maxPending   = 1 << 21
)

// Activity finds each device's Usage from the spans whose times are the device's.
//
// A span comes when it has ended, so a long kernel comes after all that it overlaps.
// The past is therefore kept as one stretch for each piece of work that is still
// running. When that work ends, it covers its own stretch and all later ones.
type Activity struct {
	// Partial counts the spans of which a part came too late to be counted.
	Partial uint64

	devices   map[int32]*history
	untimed   map[int32]bool
	last      *history         // that of the latest span's device; it spares a look-up
	watermark *model.Watermark // the latest; nil before the first
}

// history is one device's: stretches up to the time settled, and intervals after it.
type history struct {
	device    int32
	stretches []stretch
	settled   int64
	pending   []interval
	settleAt  int // a length of pending
}

// Add takes any span.
func (a *Activity) Add(s *model.Span) {
	switch {
	case s.Kind == model.Settled:
		a.watermark = s.Watermark
	case !s.Kind.IsDeviceWork() || !s.Counts():
	case s.OnDevice():
		a.addWork(s)
	default:
		if a.untimed == nil {
			a.untimed = map[int32]bool{}
		}
		a.untimed[s.Device] = true
	}
}

func (a *Activity) addWork(s *model.Span) {
	h := a.historyOf(s.Device)
	work := interval{s.Start, s.End, copies}
	if s.Kind == model.Kernel {
		work.class = kernels
	}
	if work.start < h.settled {
		if !h.cover(work) {
			a.Partial++
		}
		if work.end < h.settled {
			return
		}
		work.start = h.settled
	}
	h.pending = append(h.pending, work)
	if len(h.pending) >= h.settleAt {
		h.shorten(a.watermark, s.End)
	}
}

func (a *Activity) historyOf(device int32) *history {
	if a.last != nil && a.last.device == device {
		return a.last
	}
	if a.devices == nil {
		a.devices = map[int32]*history{}
	}
	if a.devices[device] == nil {
		a.devices[device] = &history{
			device: device, stretches: []stretch{{from: math.MinInt64}}, settled: math.MinInt64, settleAt: leastPending,
		}
	}
	a.last = a.devices[device]
	return a.last
}

// shorten sums up the pending work before a watermark. If too much is left, it sums up all until now,
// so that memory is bounded, and work that comes later than that is counted only in part.
func (h *history) shorten(w *model.Watermark, now int64) {
	var running []int64
	if w != nil {
		running = w.Running
		h.settle(w.Settled, running)
	}
	if len(h.pending) >= maxPending {
		h.settle(now, running)
	}
	h.settleAt = max(leastPending, 2*len(h.pending))
}

// cover adds the settled part of some work, and reports whether it could place all of that.
func (h *history) cover(work interval) (whole bool) {
	if work.end < h.settled {
		return false
	}
	i := len(h.stretches) - 1
	to := h.settled
	for ; h.stretches[i].from >= work.start; i-- {
		h.stretches[i].cover(work.class, to)
		to = h.stretches[i].from
	}
	return to == work.start
}

// settle sums up the time before until. Only work with one of the given starts may still reach into it.
func (h *history) settle(until int64, running []int64) {
	if until <= h.settled {
		return
	}
	kept := h.stretches[:1]
	for _, s := range h.stretches[1:] {
		if _, needed := slices.BinarySearch(running, s.from); needed {
			kept = append(kept, s)
		} else {
			kept[len(kept)-1].join(s)
		}
	}
	h.stretches = kept

	slices.SortFunc(h.pending, func(a, b interval) int { return cmp.Compare(a.start, b.start) })
	rest := h.pending
	for _, start := range running {
		if start >= h.settled && start < until {
			rest = h.stretches[len(h.stretches)-1].take(rest, start)
			h.stretches = append(h.stretches, stretch{from: start})
		}
	}
	rest = h.stretches[len(h.stretches)-1].take(rest, until)
	h.settled = until
	h.pending = h.pending[:copy(h.pending, rest)]
}

// Devices yields the usages by device number, once all spans have been added.
func (a *Activity) Devices() iter.Seq2[int32, *Usage] {
	return func(yield func(int32, *Usage) bool) {
		for _, number := range slices.Sorted(maps.Keys(a.devices)) {
			h := a.devices[number]
			h.settle(math.MaxInt64, nil)
			usage := h.stretches[0].usage()
			usage.Incomplete = a.untimed[number]
			if !yield(number, usage) {
				return
			}
		}
	}
}
