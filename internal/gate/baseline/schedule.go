package baseline

import "omptel/internal/model"

// schedule decides whether a process's copies depend on the schedule. A region
// copies a mapping only when no other holds it, and OMPT shows nothing of a
// mapping that is held. So the evidence is chosen to appear under any schedule:
// regions that did overlap differ in what they allocate, and regions that
// happened not to overlap allocate the same host address.
type schedule struct {
	concurrent map[*model.Key]int // allocations and frees in the first of its regions that may overlap others
	open       map[uint64]int     // allocations and frees so far, by region
	mappers    map[uint64]region  // who last allocated a host address
	last       region
	mayOverlap bool // two regions were in no known order
	// The same, not counting on depend clauses, which need not order them.
	mayOverlapAtAll bool
	uneven          bool // a site's regions differ in their allocations
	remapped        bool // regions in no known order allocated the same host address
}

type region struct {
	model.Order
	id     uint64
	nowait bool
}

func unordered(a, b region) bool {
	switch {
	case a.id == 0, a.id == b.id, a.Barriers != b.Barriers:
		return false
	case a.Thread != b.Thread:
		return true
	}
	return (a.nowait || b.nowait) && a.Waits == b.Waits && (!a.Depends || !b.Depends)
}

func (s *schedule) add(span *model.Span) {
	const mostAddresses = 1 << 16
	// An update copies whoever holds the mapping, and so does a memory routine.
	if !span.Key.Kind.IsRegion() || span.Key.Kind == model.Update {
		return
	}
	if s.open == nil {
		s.concurrent, s.open, s.mappers = map[*model.Key]int{}, map[uint64]int{}, map[uint64]region{}
	}
	if span.Kind == model.Alloc {
		this := region{span.Region.Order, span.Parent, span.Region.Nowait}
		s.remapped = s.remapped || unordered(s.mappers[span.Host], this)
		if len(s.mappers) >= mostAddresses {
			clear(s.mappers)
		}
		s.mappers[span.Host] = this
	}
	if !span.Has(model.Concurrent) {
		return
	}
	switch span.Kind {
	case model.Alloc:
		s.open[span.Parent]++
	case model.Free:
		s.open[span.Parent]++
		// A target region frees its own memory, unless another held it last.
		s.uneven = s.uneven || span.Key.Kind == model.Target && span.Block != nil && span.Block.Region != span.Parent
	case span.Key.Kind:
		if first, seen := s.concurrent[span.Key]; !seen {
			s.concurrent[span.Key] = s.open[span.ID]
		} else if first != s.open[span.ID] {
			s.uneven = true
		}
		delete(s.open, span.ID)
		this := region{span.Order, span.ID, span.Has(model.Nowait)}
		ignoringDepend := this
		ignoringDepend.Depends = false
		s.mayOverlap, s.mayOverlapAtAll = s.mayOverlap || unordered(s.last, this), s.mayOverlapAtAll || unordered(s.last, ignoringDepend)
		s.last = this
	}
}

// decides reports whether the schedule decides a key's copies and allocations.
// Any region that may overlap may be the one that holds the shared mapping.
func (s *schedule) decides(key *model.Key) bool {
	_, concurrent := s.concurrent[key]
	return (s.remapped || s.uneven && s.mayOverlap) && concurrent
}
