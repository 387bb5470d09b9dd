package fix

import (
	"slices"

	"omptel/internal/journal"
	"omptel/internal/model"
)

// mend plans the copies that an array's wrong reads lack: an update, or a direction in a clause. It adds no more,
// since the program keeps the array mapped by rules of its own.
func (p *planner) mend(a *subject, how attempt) (*plan, error) {
	if err := p.canEdit(a); err != nil {
		return nil, err
	}
	t := &planning{planner: p, attempt: how, array: a}
	m := p.newMarks([]*subject{a})
	for _, c := range a.constructs {
		m.markCalls(c.calls, onDevice)
	}
	u := t.newUpdater(m, nil)
	u.needsFrom, u.onlyAsked = true, !how.isCautious
	for _, s := range a.slips {
		isOnDevice := s.what == journal.SeenStale && !s.onHost
		isUnsent := s.what == journal.SeenUnset && !s.onHost && s.writtenWhileThere
		switch {
		case s.what == journal.SeenStale && s.onHost:
			m.markStack(s.access, reads)
		case isOnDevice, isUnsent, s.what == journal.SeenLost && s.onHost:
			m.markStack(s.writer, writes)
		case s.what == journal.SeenDropped && !s.onHost && a.isChangedInPlaceAt(s.directive):
			// That kernel may use the host's values as its scratch space, and the next may want them again.
		case s.what == journal.SeenDropped:
			u.widenClause(s.directive, func(c *construct) bool { return c.frees }, model.MapFrom)
		case s.what == journal.SeenUnset:
			u.widenClause(s.directive, func(c *construct) bool { return c.allocations > 0 }, model.MapTo)
		}
	}
	m.sortChildren()
	var roots []*statement
	for _, c := range a.constructs {
		if root := c.calls[0].Routine(); !slices.Contains(roots, root) {
			roots = append(roots, root)
			if err := u.cover(m.of(root).children, nil); err != nil {
				return nil, err
			}
		}
	}
	return &u.plan, nil
}

// widenClause gives a direction to the construct that has mapped the array, or for enter data to its exit data.
func (u *updater) widenClause(mapped *stack, does func(*construct) bool, direction model.MapType) {
	for _, c := range u.array.constructs {
		isThat := c.stack.innermost() == mapped.innermost() && c.directive.Target() != "enter"
		isPaired := c.directive.Target() == choose(direction == model.MapTo, "enter", "exit")
		if (isThat || isPaired) && does(c) && c.item != nil && isRetypable(c.directive, c.item) {
			u.retypes = append(u.retypes, c.with(direction))
		}
	}
}

// with adds a direction to the construct's own.
func (c *construct) with(direction model.MapType) retype {
	types := c.types | direction
	return retype{directive: c.directive, item: c.item, to: types.Has(model.MapTo), from: types.Has(model.MapFrom)}
}

func (a *subject) isChangedInPlaceAt(construct *stack) bool {
	at := construct.innermost()
	return slices.ContainsFunc(a.uses, func(u *use) bool { return u.stack.innermost() == at && u.readsCopy })
}
