package baseline

import "omptel/internal/model"

// region is what tells whether a region may overlap another.
type region struct {
	model.Order
	id     uint64
	phase  uint32
	nowait bool
	// follows says that depend clauses made it wait for another region.
	follows bool
}

// unordered reports whether nothing is known to keep a, and b which ended later, from overlapping.
func unordered(a, b region) bool {
	switch {
	case a.id == 0, a.id == b.id, a.phase != b.phase:
		return false
	case a.Thread != b.Thread:
		return true
	}
	return (a.nowait || b.nowait) && a.Waits == b.Waits && (!a.Depends || !b.follows)
}

// phases numbers the stretches between a team's barriers. Order.Barriers cannot
// serve: it rises once for each thread that has offloaded, as that leaves the
// barrier, and by then another thread may have begun its next region.
type phases struct {
	number   uint32
	barriers uint32          // the highest count so far
	late     uint32          // threads that have yet to leave the barrier before this phase
	threads  map[uint32]bool // that have offloaded in this phase
}

// of takes the regions in the order in which they end.
func (p *phases) of(o model.Order) uint32 {
	if o.Barriers > p.barriers {
		left := o.Barriers - p.barriers
		if left > p.late {
			p.number++
			p.late += uint32(len(p.threads))
			clear(p.threads)
		}
		p.barriers = o.Barriers
		p.late -= min(left, p.late)
	}
	if p.threads == nil {
		p.threads = map[uint32]bool{}
	}
	p.threads[o.Thread] = true
	return p.number
}
