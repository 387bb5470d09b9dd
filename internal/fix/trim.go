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
	u, err := t.resident(t.marksFor([]*subject{t.array}), first, last, nil)
	if err != nil {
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
