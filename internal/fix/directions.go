package fix

import (
	"slices"

	"omptel/internal/source/outline"
)

// deepest bounds the walks through statements and calls, since a routine may call itself.
const deepest = 64

// directions says which copies a mapping around some statements needs, on any path.
func (t *planning) directions(m *marks, first, last *statement, names []section) (to, from bool) {
	within := m.between(first, last)
	all := m.allOf(within)
	if t.isOpen(m, first, names) {
		return true, all&kernelWrites != 0
	}
	from = all&kernelWrites != 0 && m.isUsedAfter(last, anyRead|onDevice)
	// Kernels have read values that the host does not write in there, wherever it did.
	isSent := all&anyWrite == 0 && slices.ContainsFunc(t.array.uses, func(u *use) bool { return u.readsCopy })
	return (isSent || m.hadValues(first)) && !m.isOverwritten(within, from || all&anyAccess != 0, 0), from
}

// isOpen reports whether nothing can be assumed of what comes before a statement, or after it.
func (t *planning) isOpen(m *marks, s *statement, names []section) bool {
	return t.isCautious || t.hasOtherCallers(m, s.Routine(), names, 0)
}

// hasOtherCallers reports whether a call that did not run may give a routine other memory under these names.
func (t *planning) hasOtherCallers(m *marks, routine *statement, names []section, depth int) bool {
	mayBePassed := func(t outline.Term) bool {
		v := t.Variable
		return v != nil && !t.IsSelected && (v.IsPointer && v.Routine != nil || v.IsMember())
	}
	isPassed := slices.ContainsFunc(names, func(s section) bool { return slices.ContainsFunc(s.Base, mayBePassed) })
	isOwn := m.of(routine).all&allocated != 0 && !slices.ContainsFunc(names, isOfObject)
	if isOwn || !isPassed || depth > deepest {
		return false
	}
	return slices.ContainsFunc(t.aliases.callersOf(routine), func(call *statement) bool {
		leave := func(s section) []section { return t.program.Leave(s, routine, call) }
		return !m.of(call).isSeen || t.hasOtherCallers(m, call.Routine(), each(names, leave), depth+1)
	})
}

// hadValues reports whether anything may have set the array before a statement.
func (m *marks) hadValues(s *statement) bool {
	hasValue := func(v *outline.Variable) bool { return len(v.Value) > 0 }
	beginsSet := slices.ContainsFunc(m.arrays, func(a *subject) bool {
		return !a.isOnHeap && a.automatic == nil || slices.ContainsFunc(a.automatic, hasValue)
	})
	return beginsSet || m.isUsed(s, anyWrite|kernelWrites, earlier, map[*statement]bool{})
}

// isUsedAfter reports whether a statement with some flags may run after one, while the array exists.
func (m *marks) isUsedAfter(s *statement, f flags) bool {
	return m.isUsed(s, f, later, map[*statement]bool{})
}

const earlier, later = -1, 1

func (m *marks) isUsed(s *statement, f flags, when int, seen map[*statement]bool) bool {
	for ; s.Kind != outline.Routine; s = s.Parent {
		if isUsed, isSettled := m.isUsedBySiblings(s, f, when); isSettled {
			return isUsed
		}
		parent := m.of(s.Parent)
		isRepeated := s.Parent.Kind == outline.Loop && parent.all&allocated == 0
		if isRepeated && parent.all&f != 0 || parent.own&f != 0 {
			return true
		}
	}
	if m.isStray || seen[s] {
		return m.isStray
	}
	seen[s] = true
	return slices.ContainsFunc(m.of(s).callers, func(call *statement) bool {
		return m.of(call).own&f&anyAccess != 0 || m.isUsed(call, f, when, seen)
	})
}

// isUsedBySiblings is settled by a use, and by the array's beginning or its end.
func (m *marks) isUsedBySiblings(s *statement, f flags, when int) (isUsed, isSettled bool) {
	if s.IsSoleBody() && s.Parent.Words.At(0) == "if" {
		return false, false
	}
	siblings, limit := m.of(s.Parent).children, choose(when == later, freed, allocated)
	at, isMarked := slices.BinarySearchFunc(siblings, s, byIndex)
	if isMarked || when == earlier {
		at += when
	}
	for ; at >= 0 && at < len(siblings); at += when {
		all := m.of(siblings[at]).all
		if all&f != 0 || all&limit != 0 && siblings[at].Kind != outline.Branch {
			return all&f != 0, true
		}
	}
	return false, false
}

// isOverwritten reports whether the first that some statements do with the array, on every path, is a kernel that
// writes all of it. If anything will read it then, a loop that may run no time is such a path.
func (m *marks) isOverwritten(list []*statement, isRead bool, depth int) bool {
	list = slices.DeleteFunc(slices.Clone(list), func(s *statement) bool { return m.of(s).all&(onDevice|anyAccess) == 0 })
	if len(list) == 0 || depth > deepest {
		return false
	}
	s, mark := list[0], m.of(list[0])
	isRead = isRead || len(list) > 1
	mayBeSkipped := depth > 0 && s.IsAfterJump || s.Kind == outline.Branch || s.Kind == outline.Loop && isRead
	switch {
	case mayBeSkipped, mark.own&anyAccess != 0, len(mark.callees) > 1:
		return false
	case m.kernelAround(s) == s:
		keepsSome := func(c *construct) bool { return !c.overwrites || c.readsCopy }
		return m.constructs[s] != nil && !slices.ContainsFunc(m.constructs[s], keepsSome) && !m.dependsOnData(s)
	}
	return m.isOverwritten(mark.inner(), isRead, depth+1)
}

// dependsOnData reports whether a kernel may write less of the array, or read it first, on another input.
func (m *marks) dependsOnData(kernel *statement) (found bool) {
	isCondition := func(s *statement) bool { return s.Kind == outline.Branch && kernel.Holds(s) }
	kernel.Each(func(s *statement) {
		isConditional := s.Words.Has("?") || slices.ContainsFunc(s.Path(), isCondition)
		found = found || s != kernel && (len(s.Jumps()) > 0 || isConditional && m.isNamedBy(s))
	})
	return found
}
