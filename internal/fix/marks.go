package fix

import (
	"slices"

	"omptel/internal/source/outline"
)

// flags say what a statement has to do with an array.
type flags uint64

const (
	// What the run has shown of the host.
	reads flags = 1 << iota
	writes
	served // it has touched the array, and the program's own updates are there for that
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
	isUnseen // a construct, or a call that leads to one, which the run has not shown with the array
	unsafe   // a construct that would not do the same if the array stayed mapped

	// Two more sets of these flags count only under a call that did not run, which may give the statement this array:
	// what it could do, since it ran with another, and what it was seen to do to the member of some object.
	couldShift, memberShift = 16, 32
	sure                    = flags(1)<<couldShift - 1

	anyRead   = reads | mayRead
	anyWrite  = writes | mayWrite
	anyAccess = anyRead | anyWrite
)

// mark is a statement, or a routine, that has to do with the array.
type mark struct {
	own, all flags // all includes the statements within it, and its callees
	children []*statement
	callees  []*statement
	callers  []*statement
	spread   [2]flags // of a routine: what has been passed to the calls that give it the array, and to all its calls
	isSeen   bool     // it is on a stack that the run has shown for the array
	why      string   // it is unsafe, in words that go on from its place
}

// marks is all that the program does, or may do, with some arrays. It holds only the statements concerned.
type marks struct {
	*sources
	arrays     []*subject
	names      *closure
	by         map[*statement]*mark
	constructs map[*statement][]*construct
	uses       map[*statement]flags // of each that names it
	mentioned  map[*statement]int   // and how often
	opens      map[*statement]bool  // the routines that reach it other than by a parameter
	isStray    bool                 // the host touches it from outside main, as at the exit
}

// inner lists the marked statements within it, and the routines that it calls.
func (m *mark) inner() []*statement { return slices.Concat(m.children, m.callees) }

var unmarked mark

// of is for reading.
func (m *marks) of(s *statement) *mark {
	if known := m.by[s]; known != nil {
		return known
	}
	return &unmarked
}

func (m *marks) at(s *statement) *mark {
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
		sources: src, arrays: arrays, by: map[*statement]*mark{},
		constructs: map[*statement][]*construct{}, uses: map[*statement]flags{}, mentioned: map[*statement]int{},
	}
	var known []key
	for _, a := range arrays {
		known = append(known, a.keys...)
		for _, c := range a.constructs {
			m.constructs[c.directive] = append(m.constructs[c.directive], c)
		}
	}
	m.names = src.aliases.of(known)
	m.opens = m.names.opens
	for _, k := range m.names.keys {
		for _, x := range src.aliases.mentions[k] {
			m.uses[x.at] |= x.may
			m.mentioned[x.at]++
			m.opens[x.at.Routine()] = m.opens[x.at.Routine()] || k.routine != x.at.Routine()
		}
	}
	return m
}

// markAll takes the run, and then the text. With redoes it leaves out the program's own updates, and else the touches
// that those serve.
func (m *marks) markAll(redoes bool) {
	hasUpdates := !redoes && slices.ContainsFunc(m.arrays, (*subject).hasUpdates)
	for _, a := range m.arrays {
		for _, c := range a.constructs {
			m.markConstruct(c, redoes)
		}
		for t := range a.touches {
			f := choose(t.writes, writes, reads)
			if hasUpdates && t.mapped {
				f = served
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
			m.markMention(x, m.names.isShared[k])
		}
	}
	m.markExits()
	m.sortChildren()
}

func byIndex(a, b *statement) int { return a.Index - b.Index }

func (m *marks) sortChildren() {
	for _, mark := range m.by {
		slices.SortFunc(mark.children, byIndex)
	}
}

func (m *marks) markConstruct(c *construct, redoes bool) {
	if c.directive.Target() == "update" && (redoes || !c.copies) {
		return
	}
	f := onDevice | choose(c.writes, kernelWrites, 0)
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
	naming := slices.DeleteFunc(slices.Clone(onLine), func(s *statement) bool { return !m.isUsedBy(s) })
	if len(naming) == 0 {
		naming = []*statement{last}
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
func (m *marks) comesFromMain(s *statement) bool {
	return s.Routine().Name == "main" || m.roots[s.Routine()]
}

// isUsedBy reports whether a statement's own words may touch the array.
func (m *marks) isUsedBy(s *statement) bool { return m.uses[s] != 0 }

func (m *marks) isNamedBy(s *statement) bool {
	_, isNamed := m.uses[s]
	return isNamed
}

func (m *marks) markCalls(calls []*statement, f flags) {
	for i, s := range calls {
		m.at(s).isSeen = true
		routine := m.climb(s, f)
		if i > 0 {
			m.link(calls[i-1], routine)
		}
	}
}

func (m *marks) link(call, routine *statement) {
	if c := m.at(call); !slices.Contains(c.callees, routine) {
		c.callees = append(c.callees, routine)
		m.at(routine).callers = append(m.at(routine).callers, call)
	}
}

// climb adds flags to all that holds a statement, and returns its routine.
func (m *marks) climb(s *statement, f flags) *statement {
	for m.at(s).all |= f; s.Kind != outline.Routine; m.at(s).all |= f {
		s = s.Parent
	}
	return s
}

// between lists the marked statements from one to another of the same body.
func (m *marks) between(first, last *statement) []*statement {
	return slices.DeleteFunc(slices.Clone(m.of(first.Parent).children), func(s *statement) bool {
		return s.Index < first.Index || s.Index > last.Index
	})
}

func (m *marks) allOf(list []*statement) (f flags) {
	for _, s := range list {
		f |= m.of(s).all
	}
	return f
}

// find returns the first statement in some, or in their callees, that has a flag of its own.
// It leaves out the routines that pass a test, if there is one.
func (m *marks) find(list []*statement, f flags, isLeftOut func(routine *statement) bool) *statement {
	seen := map[*statement]bool{}
	for ; len(list) > 0; list = list[1:] {
		s, mark := list[0], m.of(list[0])
		if isLeftOut != nil && s.Kind == outline.Routine && isLeftOut(s) {
			continue
		} else if mark.own&f != 0 {
			return s
		} else if mark.all&f != 0 && !seen[s] {
			seen[s], list = true, slices.Concat(list[:1], mark.inner(), list[1:])
		}
	}
	return nil
}

// visitCallees visits the marked routines that some statements lead to.
func (m *marks) visitCallees(list []*statement, seen map[*statement]bool, visit func(routine *statement)) {
	for _, s := range list {
		if s.Kind == outline.Routine && !seen[s] {
			visit(s)
		}
		if !seen[s] {
			seen[s] = true
			m.visitCallees(m.of(s).inner(), seen, visit)
		}
	}
}
