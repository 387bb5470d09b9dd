package fix

import (
	"slices"

	"omptel/internal/source/outline"
)

// lifetime is for an array that has no name at its loop, as a private member has none. It maps it at the end of the
// routine that allocates it, and unmaps it in the one that frees it. That holds for all that those routines serve.
// It returns nil if it cannot.
func (t *planning) lifetime(path []*statement) *plan {
	if len(t.array.allocated) != 1 {
		return nil
	}
	m := t.marksFor(distinct(slices.Clone(t.byAllocation[t.array.allocatedAt()])))
	u := t.newUpdater(m, path[0])
	l, isKnown := u.lifeOn(path)
	if !isKnown {
		return nil
	}
	u.first, u.isOutside = l.first, l.isOutside
	if u.stay(l.first, l.last, nil) != nil {
		return nil
	}
	isReadLater := u.needsFrom && m.isUsedAfter(l.last, anyRead)
	if isReadLater && (l.exit == nil || len(exitsOf(l.first, l.last)) > 0) {
		return nil
	}
	for _, s := range u.namesAt(l.enter, nil) {
		u.lines = append(u.lines, line{anchor{at: l.enter}, enterData, "to", u.mapped(s), false})
	}
	if l.exit == nil { // it is never freed
		return &u.plan
	}
	how := choose(isReadLater || u.needsFrom && m.of(l.exit.Routine()).all&anyRead != 0, "from", "release")
	for _, s := range u.namesAt(l.exit, nil) {
		u.lines = append(u.lines, line{anchor{at: l.exit}, exitData, how, u.mapped(s), u.waits})
	}
	return &u.plan
}

// allocatedAt is the line that allocates an array, or none.
func (a *array) allocatedAt() place {
	for s := range a.allocated {
		return s.innermost()
	}
	return place{}
}

// life is where some arrays begin and end.
type life struct {
	enter, exit *statement // before which the directives go
	first, last *statement // between which the arrays exist, in the routine that has their loop or calls it
}

// isOutside reports whether a routine runs before an array is mapped or after it is unmapped.
func (l *life) isOutside(routine *statement) bool {
	isOfClass := routine.Name == l.enter.Routine().Name && routine.Name != "" // as another constructor is
	return isOfClass || l.exit != nil && routine == l.exit.Routine()
}

// lifeOn finds where the allocations and the frees leave the path to a construct. They must all go the same way.
func (u *updater) lifeOn(path []*statement) (l *life, isKnown bool) {
	l = new(life)
	firstUse := func(s *statement) *statement { return u.m.of(s.Routine()).children[0] }
	for _, a := range u.m.arrays {
		for stack := range a.allocated {
			before, below := siblingOn(u.locate(stack), path)
			enter := u.firstNamed(below, endOf)
			if enter == nil || l.enter != nil && (enter != l.enter || before.Parent != l.first.Parent) {
				return nil, false
			}
			if l.first == nil || before.Index < l.first.Index {
				body := before.Parent.Body
				l.enter, l.first, l.last = enter, body[min(before.Index+1, len(body)-1)], body[len(body)-1]
			}
		}
	}
	for _, a := range u.m.arrays {
		for stack := range a.freed {
			after, below := siblingOn(u.locate(stack), path)
			exit := u.firstNamed(below, firstUse)
			if exit == nil || l.exit != nil && exit != l.exit || after.Parent != l.first.Parent || after.Index <= l.first.Index {
				return nil, false
			}
			if l.exit == nil || after.Index > l.last.Index {
				l.exit, l.last = exit, after.Parent.Body[after.Index-1]
			}
		}
	}
	return l, l.first != nil
}

// siblingOn finds where some calls leave a path. It returns their statement there, and the calls below that.
func siblingOn(calls, path []*statement) (sibling *statement, below []*statement) {
	at := 0
	for i, call := range calls {
		for _, s := range call.Path() {
			if at < len(path) && s != path[at] && s.Parent == path[at].Parent {
				return s, calls[i+1:]
			} else if at >= len(path) || s != path[at] {
				return nil, nil
			}
			at++
		}
	}
	return nil, nil
}

// endOf is the statement before which the routine of another ends.
func endOf(s *statement) *statement {
	body := s.Routine().Body
	isContains := func(s *statement) bool { return s.Kind == outline.Label && s.Words.At(0) == "contains" }
	if at := slices.IndexFunc(body, isContains); at >= 0 {
		return body[at]
	} else if len(body) > 1 && body[len(body)-2].Words.At(0) == "return" {
		return body[len(body)-2]
	}
	return body[len(body)-1]
}

// firstNamed picks a statement in the routine of each of some calls, and returns the first at which the array has a
// name, or nil.
func (u *updater) firstNamed(calls []*statement, pick func(*statement) *statement) *statement {
	for _, call := range calls {
		if s := pick(call); len(u.namesAt(s, nil)) > 0 && !s.IsTied {
			return s
		}
	}
	return nil
}
