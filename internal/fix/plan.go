package fix

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/model"
	"omptel/internal/source/outline"
)

// A plan keeps an array on the device throughout some statements. The constructs' own clauses stay, and then copy
// nothing. Between any two statements in there, the device has the current values: each place at which the host may
// touch the array has an update from the device before it, and one to the device after it if it may write.
// So the plan holds in whatever order those places run, and not only in the order that the run took.

// attempt is one of the ways to plan an array. If its edits fail the check, the next is tried.
type attempt struct {
	skips      int  // how many of the outermost places for a region to pass over
	isCautious bool // it copies both ways, by all names, and maps the whole allocation
	redoes     bool // it replaces the program's own updates
}

// plan is the edits for one array.
type plan struct {
	edits
	guards []string   // where an update is for code that did not run
	shared []*subject // the arrays that they serve
}

var errNoName = errors.New("no name for it")

// planner plans for the arrays of one run.
type planner struct {
	*sources
	byName map[nameAt][]*subject
	known  map[string]*marks
}

type nameAt struct {
	routine *outline.Statement
	base    string
}

func newPlanner(src *sources, arrays []*subject) *planner {
	p := &planner{src, map[nameAt][]*subject{}, map[string]*marks{}}
	for _, a := range arrays {
		for _, c := range a.constructs {
			for i, call := range c.calls {
				for _, s := range c.bases[i] {
					at := nameAt{call.Routine(), s.Base.String()}
					if known := p.byName[at]; len(known) == 0 || known[len(known)-1] != a {
						p.byName[at] = append(known, a)
					}
				}
			}
		}
	}
	return p
}

// planning is one attempt for one array.
type planning struct {
	*planner
	attempt
	array   *subject
	result  plan
	refusal error // of the outermost place that was no good
}

// plan may return both edits and why there are no better ones.
func (p *planner) plan(a *subject, how attempt) (*plan, error) {
	if !a.isLocated {
		return &plan{}, errors.New("a construct of it is in a file that omptel cannot read, or may not change")
	}
	if a.isJudged {
		return &plan{}, errors.New("it has a mistake that --ignore passes over")
	}
	for path, text := range p.unreadable {
		isNamed := func(k key) bool { return k.routine == nil && strings.Contains(text, strings.ToLower(k.name)) }
		if slices.ContainsFunc(a.keys, isNamed) {
			return &plan{}, fmt.Errorf("%s may use it, and omptel cannot read that file", path)
		}
	}
	t := &planning{planner: p, attempt: how, array: a}
	t.hoist(a.constructs, 0)
	return &t.result, t.refusal
}

// hoist plans for some constructs, whose paths are the same up to an index. It tries the loops around them all from
// the outside in, then the statements from the first of them to the last, and then each of those.
func (t *planning) hoist(group []*construct, from int) {
	path, shared := group[0].path, len(group[0].path)
	var allocations uint64
	for _, c := range group {
		shared = min(shared, len(c.path))
		for i := from; i < shared; i++ {
			if c.path[i] != path[i] {
				shared = i
			}
		}
		allocations += c.allocations
	}
	if allocations <= t.array.instances {
		t.trim(group)
		return
	}
	for _, s := range path[from:shared] {
		if s.Kind == outline.Loop && t.try(group, s, s) {
			return
		}
	}
	if slices.ContainsFunc(group, func(c *construct) bool { return len(c.path) == shared }) {
		t.trim(group)
		return
	}
	parts := splitAt(group, shared)
	if len(parts) > 1 && t.tryAcross(parts, shared) {
		return
	}
	for _, part := range parts {
		t.hoist(part, shared)
	}
}

// splitAt groups constructs by their statement at an index of their paths, in the order of the source.
func splitAt(group []*construct, at int) (parts [][]*construct) {
	index := map[*outline.Statement]int{}
	for _, c := range group {
		if _, isKnown := index[c.path[at]]; !isKnown {
			index[c.path[at]], parts = len(parts), append(parts, nil)
		}
		parts[index[c.path[at]]] = append(parts[index[c.path[at]]], c)
	}
	slices.SortStableFunc(parts, func(a, b []*construct) int { return a[0].path[at].Start - b[0].path[at].Start })
	return parts
}

// tryAcross tries one region around several statements, but for those at its ends that allocate or free the array.
func (t *planning) tryAcross(parts [][]*construct, at int) bool {
	first, last := parts[0][0].path[at], parts[len(parts)-1][0].path[at]
	if slices.ContainsFunc(parts, func(part []*construct) bool { return part[0].path[at].Parent != first.Parent }) {
		caller := parts[0][0].path[max(0, at-1)] // which calls several routines
		return at > 0 && t.try(slices.Concat(parts...), caller, caller)
	}
	m := t.marksFor([]*subject{t.array})
	for _, end := range []int{0, len(parts) - 1} {
		if m.of(parts[end][0].path[at]).all&(allocated|freed) != 0 {
			t.hoist(parts[end], at)
			t.hoist(slices.Concat(slices.Delete(parts, end, end+1)...), at)
			return true
		}
	}
	return t.try(slices.Concat(parts...), first, last)
}

// try plans a region around some statements, in the way that fits best, and reports whether it could.
func (t *planning) try(group []*construct, first, last *outline.Statement) bool {
	first, last = widen(first, last)
	var found *plan
	var err error
	if around := dataRegionAround(first); t.launched[around] && !t.isCautious {
		found, _ = t.region(group, around, around, true)
	}
	if found == nil {
		found, err = t.region(group, first, last, false)
	}
	if errors.Is(err, errNoName) && len(group) == len(t.array.constructs) {
		found = t.lifetime(group, first)
	}
	if found == nil {
		t.refusal = cmp.Or(t.refusal, err)
		return false
	} else if t.skips > 0 {
		t.skips--
		return false
	}
	t.result.merge(found)
	return true
}

func (p *plan) merge(other *plan) {
	p.add(other.edits)
	p.guards = append(p.guards, other.guards...)
	p.shared = append(p.shared, other.shared...)
}

// widen takes in what a region cannot be parted from: a pragma before it, other branches, and the ends of an #if.
func widen(first, last *outline.Statement) (_, _ *outline.Statement) {
	for {
		parent, f := first.Parent, first.File
		isLabel := func(s *outline.Statement) bool { return s.Kind == outline.Label }
		switch {
		case parent.Kind == outline.Routine && first == last && parent.Name != "":
			return first, last
		case parent.Kind == outline.OtherPragma, parent.Kind == outline.Directive && parent.Target() != "data",
			first != last && first.IsSoleBody(),
			parent.Kind != outline.Routine && slices.ContainsFunc(parent.Body[first.Index:last.Index], isLabel):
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

// dataRegionAround is a target data construct of the same routine that could take one more array, or nil.
func dataRegionAround(s *outline.Statement) *outline.Statement {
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

// frameOf is the index of a construct's call that lies in a routine.
func frameOf(c *construct, routine *outline.Statement) int {
	return slices.IndexFunc(c.calls, func(call *outline.Statement) bool { return call.Routine() == routine })
}

// sharers lists the arrays that go by the same names in a routine. An edit there is for them all.
func (t *planning) sharers(names []outline.Section, routine *outline.Statement) []*subject {
	all := []*subject{t.array}
	for _, s := range names {
		all = append(all, t.byName[nameAt{routine, s.Base.String()}]...)
	}
	slices.SortFunc(all, func(a, b *subject) int { return strings.Compare(a.key, b.key) })
	return slices.Compact(all)
}

func (t *planning) marksFor(arrays []*subject) *marks {
	var id strings.Builder
	fmt.Fprint(&id, t.redoes)
	for _, a := range arrays {
		fmt.Fprintf(&id, "%p", a)
	}
	if t.known[id.String()] == nil {
		m := t.newMarks(arrays)
		hasUpdates := slices.ContainsFunc(arrays, (*subject).hasUpdates)
		m.markAll(func(x touch) bool { return x.mapped && hasUpdates && !t.redoes },
			func(c *construct) bool { return t.redoes && c.isUpdate() })
		t.known[id.String()] = m
	}
	return t.known[id.String()]
}

func (c *construct) isUpdate() bool { return c.directive.Target() == "update" && c.copies }

func (a *subject) hasUpdates() bool { return slices.ContainsFunc(a.constructs, (*construct).isUpdate) }

// region plans a target data region around some statements, or one more clause for the one that is there.
func (t *planning) region(group []*construct, first, last *outline.Statement, extends bool) (*plan, error) {
	var spelled spellings
	for _, c := range group {
		spelled.add(c, frameOf(c, first.Routine()))
	}
	names := t.holding(spelled, first, last, t.isCautious)
	if len(names) == 0 {
		return nil, fmt.Errorf("there is %w, with its length, at %s", errNoName, where(first))
	}
	m := t.marksFor(t.sharers(slices.Concat(spelled.bases, names), first.Routine()))
	u, err := t.resident(m, first, last, names)
	if err != nil {
		return nil, err
	}
	r := region{first: first, last: last, extends: extends, waits: u.waits, exits: exitsOf(first, last)}
	r.to, r.from = t.directions(m, first, last, names)
	r.from = r.from || u.needsFrom && m.allOf(r.exits)&anyRead != 0
	r.to = r.to || r.from && len(r.exits) > 0 && t.hadValues(m, first)
	r.isStructured = len(r.exits) == 0 && t.isClosed(first, last)
	for _, s := range names {
		if extends && needsAlias(s) && first.IsSoleBody() {
			return nil, errNoName
		}
		for _, exit := range slices.Concat(r.exits, []*outline.Statement{first, last}) {
			if exit.IsTied || exit.Index < last.Index && !t.program.Holds(s, exit) {
				return nil, fmt.Errorf("no directive for it can go at %s", where(exit))
			}
		}
		if t.mayBeNull(m, s, first, last) {
			s = orNothing(s)
		}
		r.item = t.itemFor(s)
		u.regions = append(u.regions, r)
	}
	return &u.plan, nil
}

func (t *planning) itemFor(s outline.Section) item {
	// LLVM 19 maps a part of the structure with a member's array, and a kernel may then need more of it.
	return item{s, needsAlias(s) || t.isCautious && s.Bounds != nil && !isLocal(s)}
}

func isLocal(s outline.Section) bool {
	v := s.Base[0].Variable
	return len(s.Base) == 1 && (v == nil || !v.IsMember())
}

// resident checks that an array can stay on the device throughout some statements, and plans its updates.
func (t *planning) resident(m *marks, first, last *outline.Statement, names []outline.Section) (*updater, error) {
	within := m.between(first, last)
	for _, a := range m.arrays {
		if a.restoredAt != nil {
			return nil, fmt.Errorf("a kernel changes it, and the copy at %s brings back the host's values, "+
				"which the next one reads", a.restoredAt.innermost())
		} else if len(a.devices) > 1 {
			return nil, errors.New("it is on several devices")
		}
	}
	if s := m.find(within, allocated|freed); s != nil {
		return nil, fmt.Errorf("it is allocated or freed at %s, within the code that repeats it", where(s))
	} else if s := m.find(within, mayEnd); s != nil {
		return nil, fmt.Errorf("%s did not run, and may free it or move it", where(s))
	} else if s := m.find(within, unsafe); s != nil {
		return nil, fmt.Errorf(m.of(s).why, where(s))
	} else if s := m.caughtThrow(first, last); s != nil {
		return nil, fmt.Errorf("%s may throw to code that uses it", where(s))
	}
	u := t.newUpdater(m, first)
	u.needsFrom = m.allOf(within)&kernelWrites != 0
	if err := u.cover(within, names); err != nil {
		return nil, err
	} else if t.array.isSmall() && len(u.lines) > 0 {
		return nil, errors.New("it is small, and the host uses it too")
	}
	for directive, constructs := range m.constructs {
		for _, c := range constructs {
			isWithin := slices.ContainsFunc(c.path, func(s *outline.Statement) bool { return slices.Contains(within, s) })
			if !t.redoes || !c.isUpdate() || !isWithin {
				continue
			} else if t.hasOtherCallers(m, directive.Routine(), c.bases[len(c.calls)-1], 0) {
				return nil, fmt.Errorf("its update at %s may serve other arrays", where(directive))
			}
			u.retypes = append(u.retypes, retype{directive: directive, item: c.item, removes: true})
		}
	}
	return u, nil
}

// caughtThrow returns a statement among some from which an exception may reach code that reads the array.
func (m *marks) caughtThrow(first, last *outline.Statement) *outline.Statement {
	isCaught := false
	for _, c := range m.arrays[0].constructs {
		for _, s := range c.path[:max(0, slices.Index(c.path, first))] {
			isCaught = isCaught || s.Words.At(0) == "try" && m.isUsed(s.Body[0], anyRead|onDevice, 1, map[*outline.Statement]bool{})
		}
	}
	if !isCaught {
		return nil
	}
	for _, s := range m.aliases.throws {
		m.at(s).own |= throws
		m.spread(s, throws, true)
	}
	m.sortChildren()
	return m.find(m.between(first, last), throws)
}

// directions says which copies a mapping around some statements needs, on any path.
func (t *planning) directions(m *marks, first, last *outline.Statement, names []outline.Section) (to, from bool) {
	within := m.between(first, last)
	isOpen := t.isCautious || t.hasOtherCallers(m, first.Routine(), names, 0)
	from = m.allOf(within)&kernelWrites != 0 && (isOpen || m.isUsed(last, anyRead|onDevice, 1, map[*outline.Statement]bool{}))
	isRead := from || m.allOf(within)&anyAccess != 0
	// Kernels have read values that the host does not write in there, wherever it did.
	isSent := m.allOf(within)&anyWrite == 0 && slices.ContainsFunc(t.array.uses, func(u *use) bool { return u.readsCopy })
	return isOpen || (isSent || t.hadValues(m, first)) && !m.isOverwritten(within, isRead, 0), from
}

func (t *planning) hadValues(m *marks, s *outline.Statement) bool {
	isStatic := slices.ContainsFunc(m.arrays, func(a *subject) bool {
		hasValue := func(v *outline.Variable) bool { return len(v.Value) > 0 }
		return !a.isOnHeap && a.automatic == nil || slices.ContainsFunc(a.automatic, hasValue)
	})
	return isStatic || m.isUsed(s, anyWrite|kernelWrites, -1, map[*outline.Statement]bool{})
}

// hasOtherCallers reports whether a call that did not run may give a routine other memory under these names.
func (t *planning) hasOtherCallers(m *marks, routine *outline.Statement, names []outline.Section, depth int) bool {
	isPassed := func(s outline.Section) bool {
		return slices.ContainsFunc(s.Base, func(t outline.Term) bool {
			return t.Variable != nil && !t.IsSelected && (t.Variable.IsPointer && t.Variable.Routine != nil || t.Variable.IsMember())
		})
	}
	isOwn := m.of(routine).all&allocated != 0 && !slices.ContainsFunc(names, func(s outline.Section) bool { return !isLocal(s) })
	if isOwn || depth > 16 || !slices.ContainsFunc(names, isPassed) {
		return false
	}
	return slices.ContainsFunc(t.aliases.callersOf(routine), func(call *outline.Statement) bool {
		leave := func(s outline.Section) []outline.Section { return t.program.Leave(s, routine, call) }
		return !m.of(call).isSeen || t.hasOtherCallers(m, call.Routine(), each(names, leave), depth+1)
	})
}

// isOverwritten reports whether the first that some statements do with the array, on every path, is a kernel that
// writes all of it. If the host will read it, a loop that may run no time is such a path.
func (m *marks) isOverwritten(list []*outline.Statement, isRead bool, depth int) bool {
	list = slices.DeleteFunc(slices.Clone(list), func(s *outline.Statement) bool { return m.of(s).all&(onDevice|anyAccess) == 0 })
	if len(list) == 0 || depth > 64 {
		return false
	}
	s, mark := list[0], m.of(list[0])
	isJump := func(s *outline.Statement) bool { return len(s.Jumps()) > 0 }
	isSkipped := depth > 0 && s.Kind != outline.Routine && slices.ContainsFunc(s.Parent.Body[:s.Index], isJump)
	switch {
	case isSkipped, mark.own&anyAccess != 0, s.Kind == outline.Branch, s.Kind == outline.Loop && (isRead || len(list) > 1):
		return false
	case m.kernelAround(s) == s:
		return m.constructs[s] != nil && !m.writesUnderCondition(s) &&
			!slices.ContainsFunc(m.constructs[s], func(c *construct) bool { return !c.overwrites || c.readsCopy })
	}
	return len(mark.callees) <= 1 && m.isOverwritten(slices.Concat(mark.children, mark.callees), isRead || len(list) > 1, depth+1)
}

// writesUnderCondition reports whether a kernel may write less of the array, or read it first, on other data.
func (m *marks) writesUnderCondition(kernel *outline.Statement) (found bool) {
	kernel.Each(func(s *outline.Statement) {
		isBranch := func(s *outline.Statement) bool { return s.Kind == outline.Branch && kernel.Holds(s) }
		found = found || s.Kind == outline.Simple && len(s.Jumps()) > 0 || s != kernel && m.isUsedBy(s) && slices.ContainsFunc(s.Path(), isBranch)
	})
	return found
}

// mayBeNull reports whether the statements may leave the array alone, and it need not exist then.
func (t *planning) mayBeNull(m *marks, s outline.Section, first, last *outline.Statement) bool {
	v := s.Base[0].Variable
	isOptional := v != nil && v.Parameter > 0
	for allocation := range t.array.allocated {
		isOptional = isOptional || slices.ContainsFunc(t.locate(allocation), func(call *outline.Statement) bool {
			return slices.ContainsFunc(call.Path(), func(s *outline.Statement) bool { return s.Kind == outline.Branch && !s.Holds(first) })
		})
	}
	return isOptional && !needsAlias(s) && !m.alwaysMaps(m.between(first, last), 0)
}

func (m *marks) alwaysMaps(list []*outline.Statement, depth int) bool {
	return depth < 64 && slices.ContainsFunc(list, func(s *outline.Statement) bool {
		mark := m.of(s)
		if s.Kind == outline.Branch {
			return len(s.Body) == 2 && m.alwaysMaps(s.Body[:1], depth+1) && m.alwaysMaps(s.Body[1:], depth+1)
		}
		isLeft := s.Kind != outline.Routine && depth > 0 && slices.ContainsFunc(s.Parent.Body[:s.Index], func(s *outline.Statement) bool {
			return len(s.Jumps()) > 0
		})
		return mark.all&onDevice != 0 && !isLeft && (mark.own&onDevice != 0 || m.alwaysMaps(slices.Concat(mark.children, mark.callees), depth+1))
	})
}

// exitsOf lists the jumps out of some statements.
func exitsOf(first, last *outline.Statement) (exits []*outline.Statement) {
	labels := map[string]bool{}
	for _, s := range first.Parent.Body[first.Index : last.Index+1] {
		exits = append(exits, s.Jumps()...)
	}
	isGoto := func(s *outline.Statement) bool { return strings.HasPrefix(s.Words[0], "go") }
	for _, s := range first.Parent.Body[first.Index : last.Index+1] {
		if slices.ContainsFunc(exits, isGoto) {
			s.Each(func(s *outline.Statement) { labels[s.Label] = true })
		}
	}
	return slices.DeleteFunc(exits, func(s *outline.Statement) bool { return isGoto(s) && labels[s.Words.Last()] })
}

// isClosed reports whether braces can go around some statements: nothing after them uses what they declare.
func (t *planning) isClosed(first, last *outline.Statement) bool {
	var declared []string
	for _, s := range first.Parent.Body[first.Index : last.Index+1] {
		for _, v := range s.Declares {
			if s.Kind == outline.Simple {
				declared = append(declared, v.Name)
			}
			if s.Kind == outline.Simple && !t.program.IsNumber(v) && !v.IsPointer && v.Bounds == nil { // it may have a destructor
				return false
			}
		}
	}
	isUsed := false
	for _, s := range last.Parent.Body[last.Index+1:] {
		if len(declared) > 0 {
			s.Each(func(s *outline.Statement) { isUsed = isUsed || s.Words.Has(declared...) })
		}
	}
	return !isUsed
}

// trim takes from the constructs' own clauses the copies that nothing can read. With redoes, it places the updates
// within a mapping anew.
func (t *planning) trim(group []*construct) {
	for _, c := range group {
		own := c.bases[len(c.calls)-1]
		if !c.copies || own == nil || c.isUpdate() || c.isMember || c.directive.Kind != outline.Directive {
			continue
		}
		m, s := t.marksFor(t.sharers(own, c.directive.Routine())), c.directive
		to, from := t.directions(m, s, s, own)
		switch s.Target() {
		case "enter":
			to = t.isCautious || t.hadValues(m, s) || t.hasOtherCallers(m, s.Routine(), own, 0)
		case "exit":
			from = t.isCautious || m.isUsed(s, anyRead|onDevice, 1, map[*outline.Statement]bool{}) || t.hasOtherCallers(m, s.Routine(), own, 0)
		}
		hasTo, hasFrom := c.types.Has(model.MapTo), c.types.Has(model.MapFrom)
		if (hasTo && !to || hasFrom && !from) && m.of(s).own&unsafe == 0 && isRetypable(s, c.item) {
			t.result.retypes = append(t.result.retypes, retype{directive: s, item: c.item, to: hasTo && to, from: hasFrom && from})
			t.result.shared = append(t.result.shared, m.arrays...)
		}
	}
	if t.redoes {
		t.redo(group)
	}
}

// redo replaces the updates between the first of some constructs and the last.
func (t *planning) redo(group []*construct) {
	first, last := spanOf(group)
	if first == nil {
		return
	}
	m := t.marksFor([]*subject{t.array})
	for _, end := range []**outline.Statement{&first, &last} { // those that map and unmap it stay outside
		for step := map[bool]int{true: 1, false: -1}[end == &first]; first != last && isUnstructured(*end, group); {
			*end = (*end).Parent.Body[(*end).Index+step]
		}
	}
	u, err := t.resident(m, first, last, nil)
	if err != nil {
		t.refusal = cmp.Or(t.refusal, err)
		return
	}
	t.result.merge(&u.plan)
}

func isUnstructured(s *outline.Statement, group []*construct) bool {
	return slices.ContainsFunc(group, func(c *construct) bool {
		return (c.directive.Target() == "enter" || c.directive.Target() == "exit") && slices.Contains(c.path, s)
	})
}

// spanOf returns the statements of one body between which some constructs lie, or nil.
func spanOf(group []*construct) (first, last *outline.Statement) {
	for at := 0; ; at++ {
		parts := splitAt(group, at)
		first, last = parts[0][0].path[at], parts[len(parts)-1][0].path[at]
		if first.Parent != last.Parent {
			return nil, nil
		} else if first != last || slices.ContainsFunc(group, func(c *construct) bool { return len(c.path) == at+1 }) {
			return first, last
		}
	}
}
