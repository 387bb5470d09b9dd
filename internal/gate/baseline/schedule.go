package baseline

import (
	"omptel/correlate"
	"omptel/internal/analysis/totals"
)

// schedule decides whether a process's copies depend on the schedule. A region
// copies a mapping only when no other holds it, and OMPT shows nothing of a
// mapping that is held. So the evidence is chosen to appear under any schedule:
// regions that did overlap differ in what they allocate, and regions that
// happened not to overlap allocate the same host address.
type schedule struct {
	concurrent map[*totals.Row]*usage
	open       map[uint64]int    // allocations and frees so far, by region
	mappers    map[uint64]region // who last allocated a host address
	last       region
	mayOverlap bool // two regions were in no known order
	// The same, not counting on depend clauses, which need not order them.
	mayOverlapAtAll bool
	uneven          bool // a site's regions differ in their allocations
	remapped        bool
}

type usage struct {
	changes int
}

type region struct {
	correlate.Order
	id     uint64
	nowait bool
}

func regionOf(s *correlate.Span) region { return region{s.Order, s.ID, s.Has(correlate.Nowait)} }

func unordered(a, b region) bool {
	switch {
	case a.id == 0, a.id == b.id, a.Barriers != b.Barriers:
		return false
	case a.Thread != b.Thread:
		return true
	}
	return (a.nowait || b.nowait) && a.Waits == b.Waits && (!a.Depends || !b.Depends)
}

func (s *schedule) add(span *correlate.Span, row *totals.Row) {
	const mostAddresses = 1 << 16
	// An update copies whoever holds the mapping, and so does a memory routine.
	if !row.Kind.IsRegion() || row.Kind == correlate.Update {
		return
	}
	if s.open == nil {
		s.concurrent, s.open, s.mappers = map[*totals.Row]*usage{}, map[uint64]int{}, map[uint64]region{}
	}
	if span.Kind == correlate.Alloc {
		this := regionOf(span.Region)
		s.remapped = s.remapped || unordered(s.mappers[span.Host], this)
		if len(s.mappers) >= mostAddresses {
			clear(s.mappers)
		}
		s.mappers[span.Host] = this
	}
	if !span.Has(correlate.Concurrent) {
		return
	}
	switch span.Kind {
	case correlate.Alloc:
		s.open[span.Parent]++
	case correlate.Free:
		s.open[span.Parent]++
		// A target region frees its own memory, unless another held it last.
		s.uneven = s.uneven || row.Kind == correlate.Target && span.Block != nil && span.Block.Region != span.Parent
	case row.Kind:
		u := s.concurrent[row]
		if u == nil {
			u = &usage{changes: s.open[span.ID]}
			s.concurrent[row] = u
		}
		s.uneven = s.uneven || u.changes != s.open[span.ID]
		delete(s.open, span.ID)
		this := regionOf(span)
		free := this
		free.Depends = false
		s.mayOverlap, s.mayOverlapAtAll = s.mayOverlap || unordered(s.last, this), s.mayOverlapAtAll || unordered(s.last, free)
		s.last = this
	}
}

// decides reports whether the schedule decides a row's copies and allocations.
// Any region that may overlap may be the one that holds the shared mapping.
func (s *schedule) decides(row *totals.Row) bool {
	return (s.remapped || s.uneven && s.mayOverlap) && s.concurrent[row] != nil
}
