package emitter

import "omptel/internal/model"

// overview tracks the process's first trace, whose spans are sent as they come.
type overview struct {
	members map[uint64]bool
	awaited map[uint64]bool  // parents of members, which join it when they end
	needed  map[uint64]bool  // parents of members that were sent
	unsent  map[uint64]*item // ranges that were not, which a late child may yet need

	start, end int64 // of the members
}

func newOverview() overview {
	return overview{
		members: map[uint64]bool{},
		awaited: map[uint64]bool{},
		needed:  map[uint64]bool{},
		unsent:  map[uint64]*item{},
	}
}

func (o *overview) holds(id uint64) bool { return o.members[id] || o.awaited[id] }

// add makes a span a member. Its parent is awaited, if that is still to come and mayAwait allows it.
func (o *overview) add(it *item, mayAwait bool) {
	if len(o.members) == 0 {
		o.start = it.Start
	}
	o.members[it.ID] = true
	o.start, o.end = min(o.start, it.Start), max(o.end, it.End)
	delete(o.awaited, it.ID)
	parentIsToCome := it.Parent != 0 && !o.members[it.Parent] && !it.followsParent
	if parentIsToCome && mayAwait && len(o.awaited) < maxLateParents {
		o.awaited[it.Parent] = true
	}
}

// addToOverview sends all of a unit's selected spans, or none if the limit has no room for them.
func (e *Emitter) addToOverview(unit ...[]item) {
	o := &e.overview
	if len(o.members) == 0 {
		e.sendOpening()
	}
	size := 0
	for _, items := range unit {
		size += len(items)
	}
	fits := e.budget.allows(size + e.budget.heldSpans)
	for _, items := range unit {
		for i := range items {
			it := &items[i]
			// Once segments have begun, a parent not yet seen here may be in one of them.
			o.add(it, e.segment == nil)
			if o.needed[it.ID] || fits && it.selected && e.withinShare(it) {
				e.sendInOverview(it)
			} else if it.Kind == model.NamedRange {
				o.unsent[it.ID] = new(*it)
			}
		}
	}
}

// sendInOverview sends a span, and the ranges around it that were passed over.
func (e *Emitter) sendInOverview(it *item) {
	for o := &e.overview; it != nil; it = o.unsent[it.Parent] {
		delete(o.unsent, it.ID)
		o.needed[it.Parent] = true
		e.budget.spent++
		e.sendItem(it, e.ids.overview, partDetail.id(), o.holds(it.Parent))
	}
}
