package emitter

import "omptel/internal/model"

// boundary finds the moments between ranges, at which a trace is best cut.
type boundary struct {
	placed  int
	highest uint64 // of the placed spans' ids
	floor   uint64 // that, when this trace began: a range with no higher id is in two traces anyway
	// open has the ranges that have children in this trace and are still to come,
	// each with how many spans were placed before its first.
	open map[uint64]int
}

// add takes spans that have been placed in the current trace.
func (b *boundary) add(items []item) {
	for i := range items {
		s := &items[i].Span
		b.placed++
		b.highest = max(b.highest, s.ID)
		if s.Range == nil || s.Region != nil {
			continue
		}
		first, ok := b.open[s.ID]
		if !ok {
			first = b.placed
		}
		delete(b.open, s.ID)
		if s.Parent <= b.floor || items[i].followsParent || s.Kind == model.NamedRange && s.Range.Parent == nil {
			continue
		}
		if earlier, ok := b.open[s.Parent]; !ok || first < earlier {
			b.open[s.Parent] = first
		}
	}
}

// awaits reports whether a range that is still to come has children in the current trace.
func (b *boundary) awaits(id uint64) bool {
	_, ok := b.open[id]
	return ok
}

// reached reports whether a cut would now divide only ranges that are too large for one trace.
func (b *boundary) reached() bool {
	for _, first := range b.open {
		if b.placed-first < segmentSpans {
			return false
		}
	}
	return true
}

func (b *boundary) beginTrace() {
	b.floor = b.highest
	clear(b.open)
}
