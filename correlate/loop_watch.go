package correlate

import (
	"slices"

	"omptel/internal/journal"
)

// A window is how many records are watched for a loop at a time.
const (
	leastWindow = 1 << 8
	mostWindow  = 1 << 14
	// leastTurns come as plain spans before any is folded, so that what the
	// analyses remember of earlier turns no longer changes.
	leastTurns = 3
)

// watcher finds loops. It goes by units: a region with its operations, or an operation outside any.
type watcher struct {
	window  int
	resting int // records to let pass unwatched, since watching a program without loops has a cost

	thread  uint32
	records int
	aligned bool // hash began at the beginning of a unit
	hash    uint64
	units   []unit

	expected []unit // once a loop is found: those to the end of the turn that is learned
	period   int    // how many of those the turn has
}

type unit struct {
	hash   uint64
	blocks int // that are allocated after it
}

func (w *watcher) restart(window int) { *w = watcher{window: window, units: w.units[:0]} }

func (w *watcher) lookFurther() {
	if w.window < mostWindow {
		w.restart(2 * w.window)
		return
	}
	w.restart(leastWindow)
	w.resting = 16 * mostWindow
}

// add takes a record that the correlator has had, and reports whether a turn to learn begins with the next.
func (w *watcher) add(r *journal.Record, c *Correlator) bool {
	if w.expected != nil {
		if follows, _ := w.follow(r, c); !follows {
			w.lookFurther()
			return false
		}
		return w.hash == 0 && len(w.expected) == w.period
	}
	w.records++
	if !w.take(r) {
		w.units, w.aligned = w.units[:0], false
	}
	if !c.isAtRest() {
		if w.records > 2*w.window {
			w.lookFurther()
		}
		return false
	}
	if w.aligned {
		w.units = append(w.units, unit{w.hash, c.blocks.count})
	}
	if w.aligned, w.hash = true, 0; w.records < w.window {
		return false
	}
	if !w.findLoop() {
		w.lookFurther()
		return false
	}
	return len(w.expected) == w.period
}

// take adds a record to the unit's hash, and reports whether it can be a part of the same loop as the last.
func (w *watcher) take(r *journal.Record) bool {
	const prime = 0x9e3779b97f4a7c15
	count, region := fieldsOf(r)
	hash := (w.hash + uint64(r.Type)<<8 + uint64(r.Endpoint)) * prime
	for i := 1; i < count; i++ {
		if i != region {
			hash = (hash ^ hash>>32 ^ r.Fields[i]) * prime
		}
	}
	if isItem(r) {
		hash = (hash ^ r.Fields[0]) * prime
	}
	same := w.thread == r.Thread
	w.hash, w.thread = hash|1, r.Thread
	return same && count > 0
}

// follow takes a record after a loop has been found. It reports whether the
// record is the loop's, and whether it ends the turn that is learned.
func (w *watcher) follow(r *journal.Record, c *Correlator) (follows, whole bool) {
	if w.records++; !w.take(r) || w.records > 4*w.window {
		return false, false
	}
	if !c.isAtRest() {
		return true, false
	}
	follows = w.expected[0] == unit{w.hash, c.blocks.count}
	w.hash, w.expected = 0, w.expected[1:]
	return follows, len(w.expected) == 0
}

// findLoop reports whether the units repeat. It lets a turn begin where the
// fewest blocks are allocated, so that the turn frees what it allocates.
func (w *watcher) findLoop() bool {
	period := shortestPeriod(w.units)
	if period == 0 || len(w.units) < leastTurns*period {
		return false
	}
	last := w.units[len(w.units)-period:]
	begin := period
	for i, u := range last {
		if u.blocks < last[begin-1].blocks {
			begin = i + 1
		}
	}
	w.expected, w.period = slices.Concat(last, last[:begin%period]), period
	return true
}

// shortestPeriod goes by the longest prefix that is a suffix too, as Knuth, Morris and Pratt do.
func shortestPeriod(units []unit) int {
	if len(units) == 0 {
		return 0
	}
	border := make([]int, len(units))
	for i := 1; i < len(units); i++ {
		n := border[i-1]
		for n > 0 && units[i] != units[n] {
			n = border[n-1]
		}
		if units[i] == units[n] {
			n++
		}
		border[i] = n
	}
	return len(units) - border[len(units)-1]
}
