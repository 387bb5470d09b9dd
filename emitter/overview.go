package emitter

// overview tracks the process's first trace, whose spans are sent as they come.
type overview struct {
	members map[uint64]bool
	awaited map[uint64]bool // parents of members, which join it when they end
	needed  map[uint64]bool // parents of members that were sent
}

func (e *Emitter) addToOverview(unit ...[]item) {
	o, size := &e.overview, 0
	for _, items := range unit {
		size += len(items)
	}
	fits := e.budget.allows(size + e.budget.heldSpans)
	for _, items := range unit {
		for i := range items {
			it := &items[i]
			o.members[it.ID] = true
			delete(o.awaited, it.ID)
			// Once segments have begun, a parent not yet seen here may be in one of them.
			if it.Parent != 0 && !o.members[it.Parent] && e.segment == nil && len(o.awaited) < maxLateParents {
				o.awaited[it.Parent] = true
			}
			if fits && it.selected || o.needed[it.ID] {
				o.needed[it.Parent] = true
				e.budget.spent++
				e.sendItem(it, e.ids.overview, idProcess, o.members[it.Parent] || o.awaited[it.Parent])
			}
		}
	}
}
