package fix

import (
	"maps"
	"slices"
)

// lifetime is for an array that has no name at its loop, as a private member has none. It maps it at the end of the
// routine that allocates it, and unmaps it in the one that frees it. It returns nil if it cannot.
func (t *planning) lifetime(group []*construct, loop *statement) *plan {
	a := t.array
	if len(a.allocated) != 1 || len(a.freed) > 1 {
		return nil
	}
	arrays := []*subject{a}
	for _, c := range group {
		for i, call := range c.calls {
			arrays = append(arrays, t.sharers(slices.DeleteFunc(slices.Clone(c.bases[i]), hasLocal), call.Routine())...)
		}
	}
	m := t.marksFor(distinct(arrays))
	names := t.newUpdater(m, loop)

	made := t.locate(slices.Collect(maps.Keys(a.allocated))[0])
	before, maker := siblingOn(made, group[0].path)
	if before == nil || before.Index+1 == len(before.Parent.Body) {
		return nil
	}
	first, last := before.Parent.Body[before.Index+1], before.Parent.Body[len(before.Parent.Body)-1]
	enter, entered := names.firstNamed(maker, endOf)
	var exit *statement
	var exited []section
	for stack := range a.freed {
		after, ender := siblingOn(t.locate(stack), group[0].path)
		firstUse := func(s *statement) *statement { return m.of(s.Routine()).children[0] }
		exit, exited = names.firstNamed(ender, firstUse)
		if exit == nil || after.Parent != first.Parent || after.Index <= first.Index {
			return nil
		}
		last = after.Parent.Body[after.Index-1]
	}
	if enter == nil {
		return nil
	}
	u, err := t.resident(m, first, last, nil)
	isReadLater := m.isUsedAfter(last, anyRead)
	if err != nil || u.needsFrom && isReadLater && (exit == nil || len(exitsOf(first, last)) > 0) {
		return nil
	}
	for _, s := range entered {
		how := mapType(m.hadValues(first), false)
		u.lines = append(u.lines, line{anchor{at: enter}, enterData, how, u.mapped(s), false})
	}
	for _, s := range exited {
		how := choose(u.needsFrom && isReadLater, "from", "release")
		u.lines = append(u.lines, line{anchor{at: exit}, exitData, how, u.mapped(s), u.waits})
	}
	return &u.plan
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
	if at := slices.IndexFunc(body, func(s *statement) bool { return s.Words.At(0) == "contains" }); at >= 0 {
		return body[at]
	} else if len(body) > 1 && body[len(body)-2].Words.At(0) == "return" {
		return body[len(body)-2]
	}
	return body[len(body)-1]
}

// firstNamed takes the outermost of some calls in whose routine the array has a name at the chosen statement.
func (u *updater) firstNamed(calls []*statement, pick func(*statement) *statement) (*statement, []section) {
	for _, call := range calls {
		s := pick(call)
		if names := u.namesAt(s, nil); len(names) > 0 && !s.IsTied {
			return s, names
		}
	}
	return nil, nil
}
