package baseline

import "omptel/internal/model"

// SectionBytes stands, among the sizes, for those of sections of a mapping that other regions may hold.
const SectionBytes Metric = "section_bytes"

// schedule decides whether a process's copies depend on the schedule. A region
// copies a mapping only when no other holds it, and OMPT shows nothing of a
// mapping that is held. So without the shim's map items the evidence is
// indirect: regions that happened not to overlap allocate the same host memory,
// and regions that overlapped in part differ in what they allocate, or free
// each other's memory. Where one region covered all the others there is none,
// and the comparison has to allow for that.
type schedule struct {
	concurrent map[*model.Key]int // allocations and frees in the first of its regions that may overlap others
	open       map[uint64]*operations
	live       map[uint64]region // who allocated a block, by its id, if other regions may overlap that one
	lastHolder region            // who allocated the newest of those
	// exposed has the sites of the first thread that ran while a thread that is not OpenMP's held memory.
	exposed map[*model.Key]bool
	phases  phases
	sharing sharing
	demand  demand
	last    region

	mayOverlap      bool // two regions were in no known order
	mayOverlapAtAll bool // the same, not counting on depend clauses, which need not order them
	uneven          bool // a site's regions differ in their allocations
	handedOver      bool // a region freed what one in no known order had allocated
	blind           bool // map items are missing, so a region may have used a mapping unseen
}

// operations are the allocations and frees of a region that has not ended.
type operations struct{ allocated, freed []*model.Block }

func (s *schedule) add(span *model.Span) {
	// An update copies whoever holds the mapping, and so does a memory routine.
	if !span.Key.Kind.IsRegion() || span.Key.Kind == model.Update {
		return
	}
	if s.open == nil {
		s.concurrent = map[*model.Key]int{}
		s.exposed = map[*model.Key]bool{}
		s.open = map[uint64]*operations{}
		s.live = map[uint64]region{}
	}
	switch {
	case span.Kind == span.Key.Kind:
		s.endRegion(span)
	case span.Block != nil && span.Region != nil:
		s.addOperation(span)
	}
}

func (s *schedule) addOperation(span *model.Span) {
	ops := s.open[span.Parent]
	if ops == nil {
		ops = &operations{}
		s.open[span.Parent] = ops
	}
	if span.Kind == model.Free {
		ops.freed = append(ops.freed, span.Block)
		return
	}
	ops.allocated = append(ops.allocated, span.Block)
	if span.Has(model.Concurrent) {
		s.lastHolder = region{Order: span.Order, id: span.Parent}
		s.live[span.Block.ID] = s.lastHolder
		s.blind = s.blind || span.MapType == 0 // no item explains it
	}
}

func (s *schedule) endRegion(span *model.Span) {
	this := region{
		Order:   span.Order,
		id:      span.ID,
		phase:   s.phases.of(span.Order),
		nowait:  span.Has(model.Nowait),
		follows: span.Order.Depends && len(span.Links) > 0,
	}
	var ops operations
	if open := s.open[span.ID]; open != nil {
		ops = *open
		delete(s.open, span.ID)
	}
	for _, block := range ops.allocated {
		s.sharing.add(extent{block.Host, block.Bytes}, this, true)
		if _, live := s.live[block.ID]; live {
			s.live[block.ID] = this
		}
	}
	// Had the holder been of a team, a barrier would lie between it and a region of the first thread.
	heldByOtherThread := len(s.live) > 0 && s.lastHolder.Thread != this.Thread
	if !span.Has(model.Concurrent) && heldByOtherThread && s.lastHolder.Barriers == this.Barriers {
		s.exposed[span.Key] = true
	}
	for _, block := range ops.freed {
		// A target region frees its own memory, unless another held it last.
		allocator := s.live[block.ID]
		s.handedOver = s.handedOver || span.Kind == model.Target && block.Region != span.ID ||
			unordered(allocator, this) && (!allocator.Depends || !this.follows)
		delete(s.live, block.ID)
	}
	held := s.demand.add(span, this.phase)
	if span.Has(model.Concurrent) {
		s.addConcurrent(span, this, held, len(ops.allocated)+len(ops.freed))
	}
}

// addConcurrent takes a region that may overlap others. held says which of its
// items a data construct held, and count how many allocations and frees it made.
func (s *schedule) addConcurrent(span *model.Span, this region, held []bool, count int) {
	s.blind = s.blind || span.Items == nil
	for i, item := range span.Items {
		// A kernel inside a data region copies nothing, whichever others overlap it.
		if isMapping(item) && (!held[i] || span.Kind != model.Target) {
			s.sharing.add(extent{item.Host, item.Bytes}, this, false)
		}
	}
	if first, seen := s.concurrent[span.Key]; !seen {
		s.concurrent[span.Key] = count
	} else if first != count {
		s.uneven = true
	}
	ignoringDepend := this
	ignoringDepend.follows = false
	s.mayOverlap = s.mayOverlap || unordered(s.last, this)
	s.mayOverlapAtAll = s.mayOverlapAtAll || unordered(s.last, ignoringDepend)
	s.last = this
}

// decides reports whether the schedule decides a key's copies and allocations.
// Any region that may overlap may be the one that holds the shared mapping.
func (s *schedule) decides(key *model.Key) bool {
	_, concurrent := s.concurrent[key]
	return s.exposed[key] || concurrent && (s.sharing.found || s.handedOver || s.blind && s.uneven && s.mayOverlap)
}

// mayHide reports whether a key's regions may have used a mapping that another held, with nothing to show it.
func (s *schedule) mayHide(key *model.Key) bool {
	_, concurrent := s.concurrent[key]
	return concurrent && (s.blind || len(s.exposed) > 0)
}

// most is Site.Most for a key.
func (s *schedule) most(key *model.Key) Counts {
	if _, concurrent := s.concurrent[key]; !concurrent || s.demand.blind || s.demand.races {
		return nil
	}
	return s.demand.byKey[key]
}
