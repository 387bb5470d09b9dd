package fix

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/source/outline"
)

// widen takes in what a region cannot be parted from: a pragma before it, other branches, and the ends of an #if.
func widen(first, last *statement) (_, _ *statement) {
	for {
		parent, f := first.Parent, first.File
		isUnderPragma := parent.Kind == outline.OtherPragma || parent.Kind == outline.Directive && parent.Target() != "data"
		isLabel := func(s *statement) bool { return s.Kind == outline.Label }
		isInBranches := first != last && (first.IsSoleBody() || slices.ContainsFunc(span(first, last), isLabel))
		switch {
		case last.Index+1 < len(parent.Body) && isTaskwait(parent.Body[last.Index+1]):
			last = parent.Body[last.Index+1]
		case isUnderPragma, isInBranches && parent.Kind != outline.Routine:
			first, last = parent, parent
		case f.Condition(first.First) > f.Condition(last.Last) && first.Index > 0:
			first = parent.Body[first.Index-1]
		case f.Condition(first.First) < f.Condition(last.Last+1) && last.Index+2 < len(parent.Body):
			last = parent.Body[last.Index+1]
		default:
			return first, last
		}
	}
}

// span lists the statements from one to another of the same body.
func span(first, last *statement) []*statement { return first.Parent.Body[first.Index : last.Index+1] }

// dataRegionAround is a target data construct of the same routine that could take one more array, or nil.
func dataRegionAround(s *statement) *statement {
	for _, around := range slices.Backward(s.Parent.Path()) {
		isPlain := !slices.ContainsFunc(around.Clauses(), func(c outline.Clause) bool { return c.Name != "map" })
		if around.Kind == outline.Loop {
			return nil
		} else if around.Target() == "data" && isPlain {
			return around
		}
	}
	return nil
}

// region plans a target data region around some statements, or one more clause for the one that is there.
func (t *planning) region(group []*construct, first, last *statement, extends bool) (*plan, error) {
	var spelled spellings
	for _, c := range group {
		spelled.add(c, slices.IndexFunc(c.calls, func(call *statement) bool { return call.Routine() == first.Routine() }))
	}
	names := t.holding(spelled, first, last, t.isCautious)
	if len(names) == 0 {
		return nil, fmt.Errorf("there is %w, with its length, at %s", errNoName, where(first))
	}
	m := t.marksFor(t.sharers(slices.Concat(spelled.bases, names), first.Routine()))
	names, err := t.longEnough(m, names, spelled, first, last)
	if err != nil {
		return nil, err
	}
	u := t.newUpdater(m, first)
	if err := u.stay(first, last, names); err != nil {
		return nil, err
	}
	if s := t.hiddenJump(first, last); s != nil {
		return nil, fmt.Errorf("a macro at %s may leave the routine", where(s))
	}
	r := region{first: first, last: last, extends: extends, waits: u.waits, exits: exitsOf(first, last)}
	r.to, r.from = t.directions(m, first, last, names)
	r.from = r.from || u.needsFrom && m.allOf(r.exits)&anyRead != 0
	r.to = r.to || r.from && len(r.exits) > 0 && m.hadValues(first)
	r.isStructured = len(r.exits) == 0 && t.isClosed(first, last)
	for _, s := range names {
		if extends && u.mapped(s).isAliased && (first.IsSoleBody() || first.File.IsFortran()) {
			return nil, errNoName
		}
		for _, at := range slices.Concat(r.exits, []*statement{first, last}) {
			if at.IsTied || !t.program.Holds(s, at) {
				return nil, fmt.Errorf("no directive for it can go at %s", where(at))
			}
		}
		if t.mayBeAbsent(s) && !m.alwaysMaps(m.between(first, last), 0) {
			return nil, fmt.Errorf("%s need not exist at %s, where no kernel gets it", s.Base, where(first))
		} else if t.mayBeNull(m, s, first, last) {
			s = orNothing(s)
		}
		r.item, r.isFixed = u.mapped(s), !u.isSwapped
		u.regions = append(u.regions, r)
	}
	return &u.plan, nil
}

// mayBeAbsent reports whether a section is reached through a subscript, or a pointer that the program tests.
func (t *planning) mayBeAbsent(s section) bool {
	w := s.Terms().Words()
	for i, word := range w {
		if w.At(i+1) == "->" && t.aliases.isTested[word] {
			return true
		}
	}
	return rootOf(s.Base).Words().Has("[")
}

// hiddenJump finds a statement among some with a macro that may leave them.
func (src *sources) hiddenJump(first, last *statement) *statement {
	for _, s := range src.aliases.hiddenJumps[first.Routine()] {
		if s.Start >= first.Start && s.Start < last.Stop {
			return s
		}
	}
	return nil
}

func (t *planning) itemFor(s section) item {
	// LLVM 19 maps a part of the structure with a member's array, and a kernel may then need more of it.
	isAliased := needsAlias(s) || t.isCautious && s.Bounds != nil && isOfObject(s)
	// clang 22 crashes on a length whose code has a branch, as a call that may throw has.
	w := s.Bounds.Words()
	branches := w.Has("?", "&&", "||")
	for i, term := range s.Bounds {
		branches = branches || w.At(i+1) == "(" && t.program.Routines(term.Word) != nil
	}
	return item{s, isAliased, branches}
}

// mapped is the item that keeps an array on the device. When a mapping ends, the runtime sets a Fortran pointer back
// to what it was at the beginning. So one that is swapped is mapped by another name.
func (u *updater) mapped(s section) item {
	x := u.itemFor(s)
	x.isAliased = x.isAliased || u.isSwapped && u.first.File.IsFortran()
	return x
}

// stay checks that an array can stay on the device throughout some statements, and plans its updates.
func (u *updater) stay(first, last *statement, names []section) error {
	if err := u.canStay(first, last); err != nil {
		return err
	}
	within := u.m.between(first, last)
	all := u.m.allOf(within)
	u.needsFrom, u.isSwapped = all&kernelWrites != 0, all&rebinds != 0
	if err := u.coverAll(within, names); err != nil {
		return err
	} else if u.array.isSmall() && len(u.lines) > 0 {
		return errors.New("it is small, and the host uses it too")
	} else if u.redoes {
		return u.removeUpdates(first, last)
	}
	return nil
}

func (u *updater) canStay(first, last *statement) error {
	m := u.m
	for _, a := range m.arrays {
		if a.restoredAt != nil {
			return fmt.Errorf("a kernel changes it, and the copy at %s brings back the host's values, "+
				"which the next one reads", a.restoredAt.innermost())
		} else if len(a.devices) > 1 {
			return errors.New("it is on several devices")
		}
	}
	for _, s := range m.aliases.handlers {
		if m.of(s).all&anyAccess != 0 {
			return fmt.Errorf("the signal handler that is set at %s may use it at any time", where(s))
		}
	}
	within := m.between(first, last)
	if s := m.find(within, allocated|freed, u.isOutside); s != nil {
		return fmt.Errorf("it is allocated or freed at %s, within the code that repeats it", where(s))
	}
	if s := m.find(within, mayEnd, u.isOutside); s != nil {
		return fmt.Errorf("%s may free it or move it", where(s))
	}
	if s := m.find(within, unsafe, nil); s != nil {
		return fmt.Errorf("%s %s", where(s), m.of(s).why)
	}
	if s := m.caughtThrow(first, last); s != nil {
		return fmt.Errorf("%s may throw to code that uses it", where(s))
	}
	return nil
}

// caughtThrow returns a statement among some from which an exception may reach code that reads the array.
func (m *marks) caughtThrow(first, last *statement) *statement {
	catches := func(s *statement) bool { return s.Words.At(0) == "try" && m.isUsedAfter(s.Body[0], anyRead|onDevice) }
	isWithinTry := func(c *construct) bool {
		return slices.ContainsFunc(c.path[:max(0, slices.Index(c.path, first))], catches)
	}
	if !slices.ContainsFunc(m.arrays[0].constructs, isWithinTry) {
		return nil
	}
	for _, s := range m.aliases.throws {
		m.at(s).own |= throws
		m.spread(s, throws, true)
	}
	m.sortChildren()
	return m.find(m.between(first, last), throws, nil)
}

// mayBeNull reports whether the statements may leave the array alone, and it need not exist then.
func (t *planning) mayBeNull(m *marks, s section, first, last *statement) bool {
	v := s.Base[0].Variable
	isOptional := v != nil && v.Parameter > 0
	isCondition := func(s *statement) bool { return s.Kind == outline.Branch && !s.Holds(first) }
	for allocation := range t.array.allocated {
		for _, call := range t.locate(allocation) {
			isOptional = isOptional || slices.ContainsFunc(call.Path(), isCondition)
		}
	}
	return isOptional && !needsAlias(s) && !m.alwaysMaps(m.between(first, last), 0)
}

// alwaysMaps reports whether each way through some statements has a construct of the array, if their loops run.
func (m *marks) alwaysMaps(list []*statement, depth int) bool {
	return depth < deepest && slices.ContainsFunc(list, func(s *statement) bool {
		switch mark := m.of(s); {
		case mark.all&onDevice == 0, depth > 0 && s.IsAfterJump:
			return false
		case s.Kind == outline.Branch:
			return len(s.Body) == 2 && m.alwaysMaps(s.Body[:1], depth+1) && m.alwaysMaps(s.Body[1:], depth+1)
		default:
			return mark.own&onDevice != 0 || m.alwaysMaps(mark.inner(), depth+1)
		}
	})
}

// exitsOf lists the jumps out of some statements.
func exitsOf(first, last *statement) (exits []*statement) {
	for _, s := range span(first, last) {
		exits = append(exits, s.Jumps()...)
	}
	isGoto := func(s *statement) bool { return strings.HasPrefix(s.Words[0], "go") }
	if !slices.ContainsFunc(exits, isGoto) {
		return exits
	}
	labels := map[string]bool{}
	for _, s := range span(first, last) {
		s.Each(func(s *statement) { labels[s.Label] = true })
	}
	return slices.DeleteFunc(exits, func(s *statement) bool { return isGoto(s) && labels[s.Words.Last()] })
}

// isClosed reports whether braces can go around some statements: nothing after them uses what they declare.
func (t *planning) isClosed(first, last *statement) bool {
	for _, s := range span(first, last) {
		for _, v := range s.Declares {
			mayHaveDestructor := !t.program.IsNumber(v) && !v.IsPointer && v.Bounds == nil
			isLater := func(x mention) bool { return x.at.Start >= last.Stop && x.at.Start < last.Parent.Stop }
			isUsedLater := slices.ContainsFunc(t.aliases.mentions[keyOf(v)], isLater)
			if s.Kind == outline.Simple && (mayHaveDestructor || isUsedLater) {
				return false
			}
		}
	}
	return true
}
