package fix

import (
	"cmp"
	"fmt"
	"slices"

	"omptel/internal/model"
	"omptel/internal/source/outline"
)

// trim takes from the constructs' own clauses the copies that nothing can read. With redoes, it also places the
// updates within their mapping anew.
func (t *planning) trim(group []*construct) {
	for _, c := range group {
		s, own := c.directive, c.bases[len(c.calls)-1]
		if !c.copies || own == nil || c.isUpdate() || s.Kind != outline.Directive || !isRetypable(s, c.item) {
			continue
		}
		m := t.marksFor(t.sharers(own, s.Routine()))
		to, from := t.directions(m, s, s, own)
		switch s.Target() {
		case "enter":
			to = t.isOpen(m, s, own) || m.hadValues(s)
		case "exit":
			from = t.isOpen(m, s, own) || m.isUsedAfter(s, anyRead|onDevice)
		}
		hasTo, hasFrom := c.types.Has(model.MapTo), c.types.Has(model.MapFrom)
		if (hasTo && !to || hasFrom && !from) && m.of(s).own&unsafe == 0 {
			trimmed := retype{directive: s, item: c.item, to: hasTo && to, from: hasFrom && from}
			t.result.merge(&plan{edits: edits{retypes: []retype{trimmed}}, shared: m.arrays})
		}
	}
	if t.redoes {
		t.redo(group)
	}
}

// redo replaces the updates between the constructs that map an array and unmap it.
func (t *planning) redo(group []*construct) {
	at := sharedPath(group, 0)
	if slices.ContainsFunc(group, func(c *construct) bool { return len(c.path) == at }) {
		at-- // a target data construct holds the others
	}
	parts := splitAt(group, at)
	first, last := parts[0][0].path[at], parts[len(parts)-1][0].path[at]
	if first.Parent != last.Parent {
		return
	}
	has := func(part []*construct, kind string) bool {
		return slices.ContainsFunc(part, func(c *construct) bool { return c.directive.Target() == kind })
	}
	if first != last && has(parts[0], "enter") {
		first = first.Parent.Body[first.Index+1]
	}
	if first != last && has(parts[len(parts)-1], "exit") {
		last = last.Parent.Body[last.Index-1]
	}
	isMappedWithin := slices.ContainsFunc(group, func(c *construct) bool { return c.allocations > 0 })
	if loop := slices.IndexFunc(first.Path(), isLoop); loop >= 0 && !isMappedWithin { // it is declare target
		first, last = widen(first.Path()[loop], first.Path()[loop])
	}
	u := t.newUpdater(t.marksFor([]*subject{t.array}), first)
	if err := cmp.Or(u.stay(first, last, nil), u.sendFirstValues(group, first)); err != nil {
		t.refusal = cmp.Or(t.refusal, err)
		return
	}
	// The host's reads after the mapping may have relied on an update that goes.
	if u.needsFrom && u.m.isUsedAfter(last, anyRead) {
		for _, c := range group {
			if c.frees && !c.types.Has(model.MapFrom) && isRetypable(c.directive, c.item) {
				u.retypes = append(u.retypes, c.with(model.MapFrom))
			}
		}
	}
	t.result.merge(&u.plan)
}

func isLoop(s *statement) bool { return s.Kind == outline.Loop }

// sendFirstValues stands in for the first of the updates to the device that go, unless the mapping copies.
func (u *updater) sendFirstValues(group []*construct, first *statement) error {
	sends := func(c *construct) bool { return c.isUpdate() && c.types.Has(model.MapTo) }
	at := slices.IndexFunc(group, func(c *construct) bool { return c.allocations > 0 })
	switch {
	case !slices.ContainsFunc(group, sends) || !u.m.hadValues(first):
		return nil
	case at < 0:
		return u.put([]anchor{{at: first}}, "to", u.namesAt(first, nil), first)
	case !group[at].types.Has(model.MapTo) && isRetypable(group[at].directive, group[at].item):
		u.retypes = append(u.retypes, group[at].with(model.MapTo))
	}
	return nil
}

// removeUpdates takes the array out of the program's own updates between two statements.
func (u *updater) removeUpdates(first, last *statement) error {
	isWithin := func(s *statement) bool {
		return s.Parent == first.Parent && s.Index >= first.Index && s.Index <= last.Index
	}
	for _, a := range u.m.arrays {
		for _, c := range a.constructs {
			if !c.isUpdate() || !slices.ContainsFunc(c.path, isWithin) {
				continue
			}
			if u.hasOtherCallers(u.m, c.directive.Routine(), c.bases[len(c.calls)-1], 0) {
				return fmt.Errorf("its update at %s may serve other arrays", where(c.directive))
			}
			u.retypes = append(u.retypes, retype{directive: c.directive, item: c.item, removes: true})
		}
	}
	return nil
}
