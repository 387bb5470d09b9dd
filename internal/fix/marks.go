package fix

import (
	"slices"

	"omptel/internal/source/outline"
)

// flags say what a statement has to do with an array.
type flags uint32

const (
	// What the run has shown of the host.
	reads flags = 1 << iota
	writes
	allocated
	freed
	// What its text allows, where the run has not shown otherwise.
	mayRead
	mayWrite
	mayEnd  // free it, or move it
	rebinds // give its names other memory
	throws
	// By either.
	onDevice
	kernelWrites
	unsafe // a construct that would not do the same if the array stayed mapped

	// A statement that ran without touching the array may do so under a call that did not run.
	// These are the flags above, shifted.
	couldShift = 16
	could      = ^flags(0) >> couldShift << couldShift

	anyRead   = reads | mayRead
	anyWrite  = writes | mayWrite
	anyAccess = anyRead | anyWrite
)

// mark is a statement, or a routine, that has to do with the array.
type mark struct {
	own, all flags // all includes the statements within it, and its callees
	children []*outline.Statement
	callees  []*outline.Statement
	callers  []*outline.Statement
	spread   [2]flags // of a routine: what has been passed to the calls that give it the array, and to all its calls
	isSeen   bool     // it is on a stack that the run has shown for the array
	why      string   // it is unsafe
}

// marks is all that the program does, or may do, with some arrays. It holds only the statements concerned.
type marks struct {
	*sources
	arrays     []*subject
	names      *closure
	by         map[*outline.Statement]*mark
	constructs map[*outline.Statement][]*construct
	opens      map[*outline.Statement]bool // the routines that reach it other than by a parameter
	isStray    bool                        // the host touches it from outside main, as at the exit
}

var unmarked mark

// of is for reading.
func (m *marks) of(s *outline.Statement) *mark {
	if known := m.by[s]; known != nil {
		return known
	}
	return &unmarked
}

func (m *marks) at(s *outline.Statement) *mark {
	if m.by[s] == nil {
		m.by[s] = new(mark)
		if s.Kind != outline.Routine && s.Parent != nil {
			parent := m.at(s.Parent)
			parent.children = append(parent.children, s)
		}
	}
	return m.by[s]
}

func (src *sources) newMarks(arrays []*subject) *marks {
	m := &marks{
		sources: src, arrays: arrays, by: map[*outline.Statement]*mark{},
		constructs: map[*outline.Statement][]*construct{}, opens: map[*outline.Statement]bool{},
	}
	var known []key
	for _, a := range arrays {
		known = append(known, a.keys...)
		for _, c := range a.constructs {
			m.constructs[c.directive] = append(m.constructs[c.directive], c)
		}
	}
	m.names = src.aliases.of(known)
	for _, k := range m.names.keys {
		for _, x := range src.aliases.mentions[k] {
			m.opens[x.at.Routine()] = m.opens[x.at.Routine()] || k.routine != x.at.Routine()
		}
	}
	return m
}

// markAll takes the run, and then the text. isManaged picks the touches that the program's own updates serve.
func (m *marks) markAll(isManaged func(touch) bool, isDropped func(*construct) bool) {
	for _, a := range m.arrays {
		for _, c := range a.constructs {
			m.markConstruct(c, isDropped(c))
		}
		for t := range a.touches {
			f := map[bool]flags{false: reads, true: writes}[t.writes]
			if isManaged(t) {
				f = 0
			}
			m.markStack(t.stack, f)
		}
		for s := range a.allocated {
			m.markStack(s, allocated)
		}
		for s := range a.freed {
			m.markStack(s, freed)
		}
		for _, v := range a.automatic {
			m.add(v.Statement, allocated)
			m.add(v.Statement.Parent.Body[len(v.Statement.Parent.Body)-1], freed)
		}
	}
	for _, k := range m.names.keys {
		for _, x := range m.aliases.mentions[k] {
			m.markMention(x)
		}
	}
	m.sortChildren()
}

func (m *marks) sortChildren() {
	for _, mark := range m.by {
		slices.SortFunc(mark.children, func(a, b *outline.Statement) int { return a.Index - b.Index })
	}
}

func (m *marks) markConstruct(c *construct, isDropped bool) {
	f := onDevice
	switch {
	case isDropped, c.directive.Target() == "update" && !c.copies:
		return
	case c.writes:
		f |= kernelWrites
	}
	m.markCalls(c.calls, f)
	m.add(c.directive, f|m.judge(c.directive))
}

// markStack marks what the host has done. Of several statements on its line, it takes those that name the array.
func (m *marks) markStack(s *stack, f flags) {
	calls := m.locate(s)
	if len(calls) == 0 {
		m.isStray = m.isStray || f&anyAccess != 0
		return
	}
	m.isStray = m.isStray || f&anyAccess != 0 && !m.comesFromMain(calls[0])
	last := calls[len(calls)-1]
	onLine := last.File.At(m.lineOf(s, last))
	naming := slices.DeleteFunc(slices.Clone(onLine), func(s *outline.Statement) bool { return !m.isUsedBy(s) })
	if len(naming) == 0 {
		naming = []*outline.Statement{last}
	}
	for _, s := range naming {
		if kernel := m.kernelAround(s); kernel != nil {
			s = kernel
		} else if s.Kind == outline.Label {
			s = s.Parent
		}
		m.markCalls(append(calls[:len(calls)-1:len(calls)-1], s), f)
		m.at(s).own |= f
	}
}

// comesFromMain reports whether a stack's outermost statement has a caller that is known, or needs none.
func (m *marks) comesFromMain(s *outline.Statement) bool {
	return s.Routine().Name == "main" || m.roots[s.Routine()]
}

func (m *marks) isUsedBy(s *outline.Statement) bool {
	for i, word := range s.Words {
		if outline.IsName(word) {
			if k, v := m.aliases.keyAt(s.Words, i, s); m.names.has[k] && m.aliases.usage(s, i, v) != 0 {
				return true
			}
		}
	}
	return false
}

func (m *marks) markCalls(calls []*outline.Statement, f flags) {
	for i, s := range calls {
		m.at(s).isSeen = true
		routine := m.climb(s, f)
		if i > 0 {
			m.link(calls[i-1], routine)
		}
	}
}

func (m *marks) link(call, routine *outline.Statement) {
	if c := m.at(call); !slices.Contains(c.callees, routine) {
		c.callees = append(c.callees, routine)
		m.at(routine).callers = append(m.at(routine).callers, call)
	}
}

// climb adds flags to all that holds a statement, and returns its routine.
func (m *marks) climb(s *outline.Statement, f flags) *outline.Statement {
	for m.at(s).all |= f; s.Kind != outline.Routine; m.at(s).all |= f {
		s = s.Parent
	}
	return s
}

func (m *marks) markMention(x mention) {
	s, seen := x.at, m.of(x.at).own&(reads|writes)
	if s.Kind == outline.Label {
		s = s.Parent
	}
	switch {
	case m.kernelAround(s) != nil || s.Target() != "":
		m.markDirective(s, x.may)
	case s.Kind == outline.Directive, x.may == 0:
	case x.may == rebinds || !m.hasRun(x.at):
		m.add(s, x.may)
	case seen == 0:
		m.spread(s, x.may<<couldShift, false)
	case x.isMember: // its other callers may have other objects
		m.spread(s, seen*mayRead<<couldShift, false)
	default:
		m.spread(s, seen*mayRead, false)
	}
}

// markDirective takes what the text of a construct, or of what it calls, may do.
func (m *marks) markDirective(s *outline.Statement, may flags) {
	directive := s
	if kernel := m.kernelAround(s); kernel != nil {
		directive = kernel
	}
	seen := m.constructs[directive]
	hasCopied := slices.ContainsFunc(seen, func(c *construct) bool { return c.copies })
	f := onDevice | m.judge(directive)
	if directive.Target() == "update" {
		if hasCopied || !m.copies(directive, "to") {
			return
		}
		f = mayRead // it has sent nothing so far, and will now
	}
	if s != directive && may&mayWrite != 0 {
		m.add(directive, kernelWrites)
		hasWritten := slices.ContainsFunc(seen, func(c *construct) bool { return c.writes })
		if !hasWritten && m.copies(directive, "to") && !m.copies(directive, "from", "tofrom") {
			m.at(directive).why = "the kernel at %s may write it without a copy back, and the next one would see that"
			f |= unsafe
		}
	}
	if seen == nil && m.launched[directive] {
		m.spread(directive, f<<couldShift, false)
	} else {
		m.add(directive, f)
	}
}

// naming lists a directive's clauses that may name the array.
func (m *marks) naming(directive *outline.Statement) []outline.Clause {
	return slices.DeleteFunc(directive.Clauses(), func(c outline.Clause) bool {
		return !slices.ContainsFunc(c.Items, func(item outline.Span) bool {
			base, _ := outline.CutSection(item.Words)
			at := ownName(base, directive.File.IsFortran())
			if at < 0 {
				return false
			}
			k, _ := m.aliases.keyAt(base, at, directive)
			return m.names.has[k]
		})
	})
}

// copies reports whether a directive has the array with one of some map types, or in a clause of that name.
func (m *marks) copies(directive *outline.Statement, types ...string) bool {
	return slices.ContainsFunc(m.naming(directive), func(c outline.Clause) bool {
		return c.Says(types...) || slices.Contains(types, c.Name)
	})
}

// judge returns unsafe for a construct that would not do the same if the array stayed mapped.
func (m *marks) judge(directive *outline.Statement) flags {
	mark := m.at(directive)
	isConditional := func(c outline.Clause) bool { return c.Name == "if" && (c.Modifiers == nil || c.Says("target")) }
	isPartlyMapped := slices.ContainsFunc(m.arrays, func(a *subject) bool { return !a.isWhole })
	switch {
	case mark.why != "":
	case slices.ContainsFunc(directive.Clauses(), isConditional):
		mark.why = "the construct at %s has an if clause, and may work on the host's copy"
	case m.copies(directive, "always"):
		mark.why = "the construct at %s copies it with always"
	case m.copies(directive, "delete"):
		mark.why = "the construct at %s unmaps it with delete"
	case m.constructs[directive] == nil && isPartlyMapped && m.copies(directive, "map"):
		mark.why = "only a part of it was mapped, and the construct at %s, which did not get it, may map another"
	default:
		return 0
	}
	return unsafe
}

func (m *marks) add(s *outline.Statement, f flags) {
	m.at(s).own |= f
	m.spread(s, f, false)
}

// spread passes flags on to all that holds a statement, and to the calls that may lead there with the array.
func (m *marks) spread(s *outline.Statement, f flags, isOpen bool) {
	routine := m.climb(s, f)
	calls, done := m.names.entered[routine], &m.at(routine).spread[0]
	isOpen = isOpen || m.opens[routine] || routine.Name == ""
	if isOpen {
		calls, done = m.aliases.callersOf(routine), &m.at(routine).spread[1]
	}
	f &^= *done | allocated | freed
	if f == 0 {
		return
	}
	*done |= f
	for _, call := range calls {
		if m.kernelAround(call) != nil {
			m.markDirective(call, f|f>>couldShift)
			continue
		}
		m.link(call, routine)
		if f&could != 0 && !m.at(call).isSeen && !m.hasRun(call) {
			m.at(call).own |= f >> couldShift
			m.at(call).why = m.whyUnsafe(routine)
			m.spread(call, f&^could|f>>couldShift, isOpen)
		} else {
			m.spread(call, f, isOpen)
		}
	}
}

func (m *marks) whyUnsafe(routine *outline.Statement) string {
	return "the call of " + routine.Name + " at %s did not run, and has a construct that needs it unmapped"
}

// hasRun reports whether all of a statement's own code ran after the array was first mapped.
func (m *marks) hasRun(s *outline.Statement) bool {
	for _, a := range m.arrays {
		for process, since := range a.windows {
			hasCode, isWhole := false, true
			for line := s.HeadFirst; line <= s.HeadLast; line++ {
				lastRan, isCode := process.whole[place{s.File.Path, line}]
				hasCode, isWhole = hasCode || isCode, isWhole && (!isCode || lastRan > since)
			}
			if hasCode && isWhole {
				return true
			}
		}
	}
	return false
}

// hasBegun reports whether any code of a statement ever ran, or of its routine.
func (m *marks) hasBegun(s *outline.Statement) bool {
	for process := range m.arrays[0].windows {
		for line := s.First; line <= s.Last; line++ {
			if process.part[place{s.File.Path, line}] {
				return true
			}
		}
	}
	return m.of(s).isSeen
}

// between lists the marked statements from one to another of the same body.
func (m *marks) between(first, last *outline.Statement) []*outline.Statement {
	return slices.DeleteFunc(slices.Clone(m.of(first.Parent).children), func(s *outline.Statement) bool {
		return s.Index < first.Index || s.Index > last.Index
	})
}

func (m *marks) allOf(list []*outline.Statement) (f flags) {
	for _, s := range list {
		f |= m.of(s).all
	}
	return f
}

// find returns the first statement in some, or in their callees, that has a flag of its own.
func (m *marks) find(list []*outline.Statement, f flags) *outline.Statement {
	seen := map[*outline.Statement]bool{}
	for list = slices.Clone(list); len(list) > 0; list = list[1:] {
		s, mark := list[0], m.of(list[0])
		if mark.own&f != 0 {
			return s
		} else if mark.all&f != 0 && !seen[s] {
			seen[s], list = true, slices.Concat(list[:1], mark.children, mark.callees, list[1:])
		}
	}
	return nil
}

// isUsed reports whether a statement with some flags may run after one (step 1) or before it (step -1),
// while the array exists.
func (m *marks) isUsed(s *outline.Statement, f flags, step int, seen map[*outline.Statement]bool) bool {
	for ; s.Kind != outline.Routine; s = s.Parent {
		siblings, limit := slices.Clone(m.of(s.Parent).children), freed
		if step < 0 {
			slices.Reverse(siblings)
			limit = allocated
		}
		for _, other := range siblings {
			isOtherBranch := s.IsSoleBody() && s.Parent.Words.At(0) == "if"
			if (other.Index-s.Index)*step <= 0 || isOtherBranch {
				continue
			} else if m.of(other).all&f != 0 {
				return true
			} else if m.of(other).all&limit != 0 && other.Kind != outline.Branch {
				return false
			}
		}
		parent := m.of(s.Parent)
		if s.Parent.Kind == outline.Loop && parent.all&allocated == 0 && parent.all&f != 0 || parent.own&f != 0 {
			return true
		}
	}
	isNew := !seen[s]
	seen[s] = true
	return m.isStray || isNew && slices.ContainsFunc(m.of(s).callers, func(call *outline.Statement) bool {
		return m.of(call).own&f&anyAccess != 0 || m.isUsed(call, f, step, seen)
	})
}
