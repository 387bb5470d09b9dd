package fix

import (
	"cmp"
	"fmt"
	"slices"

	"omptel/internal/source/outline"
)

// updater puts updates around the places at which the host touches an array that stays on the device.
type updater struct {
	*planning
	plan
	m               *marks
	first           *statement // before which the host's values are current
	needsFrom       bool       // kernels may write it
	isSwapped       bool       // its pointers
	hasDeviceClause bool
	waits           bool // some of them are nowait
	// onlyAsked leaves out the update from the device before a write, for an array whose host may be ahead.
	onlyAsked bool

	isOutside func(routine *statement) bool // the array is not mapped while that runs; may be nil

	brackets  [][]*statement      // the stretches that have an update to the device after them
	closed    map[*statement]bool // the routines that must have no updates within them
	byRoutine map[*statement]*spellings
	anywhere  spellings // by globals and members alone
	done      map[visit]error
}

type visit struct {
	routine *statement
	names   string
	f       flags
}

func (t *planning) newUpdater(m *marks, first *statement) *updater {
	u := &updater{planning: t, m: m, first: first, byRoutine: map[*statement]*spellings{}, done: map[visit]error{}}
	u.closed = map[*statement]bool{}
	u.shared = m.arrays
	for _, a := range m.arrays {
		for _, c := range a.constructs {
			u.waits = u.waits || c.nowait
			u.hasDeviceClause = u.hasDeviceClause || c.directive.Words.Has("device")
			for i, call := range c.calls {
				if u.byRoutine[call.Routine()] == nil {
					u.byRoutine[call.Routine()] = new(spellings)
				}
				u.byRoutine[call.Routine()].add(c, i)
			}
		}
	}
	for routine, spelled := range u.byRoutine {
		global := func(s section) []section {
			return slices.DeleteFunc(t.program.Across(s, routine.Body[0], routine.Body[0]), hasLocal)
		}
		u.anywhere.sections = append(u.anywhere.sections, each(spelled.sections, global)...)
		u.anywhere.bases = append(u.anywhere.bases, each(spelled.bases, global)...)
	}
	u.anywhere = spellings{sorted(u.anywhere.sections), sorted(u.anywhere.bases)}
	return u
}

// namesAt returns those that hold just before a statement. passed are the caller's, in this routine's words.
func (u *updater) namesAt(at *statement, passed []section) []section {
	s := spellings{slices.Concat(passed, u.anywhere.sections), u.anywhere.bases}
	if own := u.byRoutine[at.Routine()]; own != nil {
		s = spellings{slices.Concat(passed, own.sections, s.sections), slices.Concat(own.bases, s.bases)}
	}
	if names := u.holding(s, at, at, u.isCautious); len(names) > 0 {
		return names
	}
	return u.holding(spellings{sections: u.copies()}, at, at, false)
}

// copies lists the globals that are set only once, and then to one of the array's names.
func (u *updater) copies() (list []section) {
	for _, k := range u.m.names.keys {
		all := u.aliases.copies[k]
		if len(all) != 1 || u.byRoutine[all[0].At.Routine()] == nil {
			continue
		}
		x := all[0]
		for _, s := range u.byRoutine[x.At.Routine()].sections {
			if s.Base.String() == x.Value.String() {
				s.Base = u.program.Expression(x.Target, x.At)
				first := x.At.Routine().Body[0]
				list = append(list, u.program.Across(s, first, first)...)
			}
		}
	}
	return list
}

// coverAll is cover, such that no routine has an update from the device while a caller's write has yet to be sent.
func (u *updater) coverAll(list []*statement, names []section) error {
	for {
		u.lines, u.guards, u.brackets = nil, nil, nil
		clear(u.done)
		if err := u.cover(list, names); err != nil {
			return err
		}
		fetches, closed := map[*statement]bool{}, len(u.closed)
		for _, l := range u.lines {
			fetches[l.at.Routine()] = fetches[l.at.Routine()] || l.how == "from"
		}
		for _, stretch := range u.brackets {
			u.m.visitCallees(stretch, map[*statement]bool{}, func(routine *statement) {
				if fetches[routine] {
					u.closed[routine] = true
				}
			})
		}
		if len(u.closed) == closed {
			return nil
		}
	}
}

// cover takes the marked statements of one body. Those without a construct form stretches, which need at most one
// update each way.
func (u *updater) cover(list []*statement, names []section) error {
	var stretch []*statement
	var err error
	flush := func() {
		if u.needsFrom {
			err = cmp.Or(err, u.place(stretch, choose(u.onlyAsked, anyRead, anyAccess), names))
		}
		err = cmp.Or(err, u.place(stretch, anyWrite, names))
		stretch = nil
	}
	for _, s := range list {
		all := u.m.of(s).all
		if len(stretch) > 0 && (all&(onDevice|rebinds) != 0 || isParted(stretch[len(stretch)-1], s)) {
			flush()
		}
		if all&onDevice != 0 {
			err = cmp.Or(err, u.enter(s, names))
		} else if all&anyAccess != 0 {
			stretch = append(stretch, s)
		}
		if all&rebinds != 0 {
			flush()
		}
	}
	flush()
	return err
}

// isParted reports whether the later of two statements of a body can run without the earlier.
func isParted(a, b *statement) bool {
	isLabel := func(s *statement) bool { return s.Label != "" || s.Kind == outline.Label }
	return a.IsSoleBody() || a.File.Condition(a.First) != b.File.Condition(b.Last) ||
		slices.ContainsFunc(span(a, b), isLabel)
}

// enter takes a statement that has constructs in it.
func (u *updater) enter(s *statement, names []section) error {
	mark := u.m.of(s)
	matters := choose(u.needsFrom, anyAccess, anyWrite)
	isCall := s.Kind == outline.Simple && !u.kernels[s]
	switch {
	case mark.all&matters == 0:
		return nil
	case mark.own&anyWrite != 0, mark.own&matters != 0 && mark.own&onDevice != 0 && isCall:
		return fmt.Errorf("the host and a kernel may both use it within the statement at %s", where(s))
	case s.Kind == outline.Directive && s.Target() == "":
		return fmt.Errorf("the host and kernels may use it at once, in the construct at %s", where(s))
	case mark.own&matters != 0:
		if err := u.updateHead(s, names); err != nil {
			return err
		}
	}
	if u.kernels[s] || s.Target() == "kernel" {
		return nil
	}
	return cmp.Or(u.cover(mark.children, names), u.eachCallee(s, names, onDevice, u.cover))
}

// updateHead is for a statement whose own words read the array. A loop's do so after each turn.
func (u *updater) updateHead(s *statement, names []section) error {
	var anchors []anchor
	if s != u.first && s.Name != "do" {
		anchors = append(anchors, anchor{at: s})
	}
	if s.Kind == outline.Loop {
		body := s
		if !s.File.IsFortran() {
			body = s.Body[0]
		}
		if body.Kind == outline.Block || body == s {
			anchors = append(anchors, anchor{at: body.Body[len(body.Body)-1]})
		} else {
			anchors = append(anchors, anchor{body, true})
		}
		for _, child := range s.Body {
			for _, jump := range child.Jumps() {
				if jump.Words.Has("continue", "cycle") {
					anchors = append(anchors, anchor{at: jump})
				}
			}
		}
	}
	return u.put(anchors, "from", u.chosen([]*statement{s}, u.namesAt(s, names)), s)
}

// eachCallee goes on in the routines that a statement calls, once for each set of names.
func (u *updater) eachCallee(
	s *statement, names []section, f flags, then func([]*statement, []section) error,
) error {
	for _, callee := range u.m.of(s).callees {
		if u.isOutside != nil && u.isOutside(callee) || f != onDevice && u.m.of(callee).all&f == 0 {
			continue
		} else if f != onDevice && (u.closed[callee] || u.servesOthers(callee)) {
			return fmt.Errorf("%s may touch it in a routine that other code calls too", where(s))
		}
		passed := each(u.namesAt(s, names), func(n section) []section { return u.program.Enter(n, s, callee) })
		at := visit{callee, fmt.Sprint(passed), f}
		if _, isKnown := u.done[at]; !isKnown {
			u.done[at] = nil // for a routine that calls itself
			u.done[at] = then(u.m.of(callee).children, passed)
		}
		if u.done[at] != nil {
			return u.done[at]
		}
	}
	return nil
}

// servesOthers reports whether a routine gets the array by a parameter, and other calls give it other memory.
// An update in there could undo a write to that.
func (u *updater) servesOthers(routine *statement) bool {
	isOther := func(call *statement) bool { return !slices.Contains(u.m.of(call).callees, routine) }
	return u.m.names.entered[routine] != nil && slices.ContainsFunc(u.aliases.callersOf(routine), isOther)
}

// place gives a stretch its updates one way: from the device for anyRead and anyAccess, and to it for anyWrite.
// They go around all of it if any of its statements surely touches the array, and else into each.
func (u *updater) place(stretch []*statement, f flags, names []section) error {
	stretch = slices.DeleteFunc(slices.Clone(stretch), func(s *statement) bool { return u.m.of(s).all&f == 0 })
	isSure := func(s *statement) bool { return u.isSure(s, f, 0) && (u.m.hasBegun(s) || !u.m.hasBegun(stretch[0])) }
	if len(stretch) > 1 && slices.ContainsFunc(stretch, isSure) && u.around(stretch, f, names) == nil {
		return nil
	}
	for _, s := range stretch {
		if err := u.placeOne(s, f, names); err != nil {
			return err
		}
	}
	return nil
}

func (u *updater) placeOne(s *statement, f flags, names []section) error {
	inside := func(list []*statement, names []section) (err error) {
		for start, end := 0, 1; start < len(list) && err == nil; end++ {
			if end == len(list) || isParted(list[end-1], list[end]) || u.m.allOf(list[end-1:end+1])&rebinds != 0 {
				err, start = u.place(list[start:end], f, names), end
			}
		}
		return err
	}
	within := func() error {
		mark, lines, guards := u.m.of(s), len(u.lines), len(u.guards)
		if mark.own&f != 0 || !u.m.canHoldDirectives(s) {
			return fmt.Errorf("%s may touch it, and there is %w there", where(s), errNoName)
		}
		err := cmp.Or(inside(mark.children, names), u.eachCallee(s, names, f, inside))
		if err != nil {
			u.lines, u.guards = u.lines[:lines], u.guards[:guards]
			clear(u.done)
		}
		return err
	}
	around := func() error { return u.around([]*statement{s}, f, names) }
	first, second := within, around
	if u.isSure(s, f, 0) && s.Kind != outline.Block {
		first, second = around, within
	}
	if first() == nil {
		return nil
	}
	return second()
}

// canHoldDirectives is false for a lambda that ran, since a library's loop may call it.
func (m *marks) canHoldDirectives(s *statement) bool {
	isLambda := func(routine *statement) bool { return routine.Name == "" && m.of(routine).all&(reads|writes) != 0 }
	isConstruct := s.Kind == outline.Directive && s.Target() != "data"
	isArrayStatement := s.Kind == outline.Loop && s.Words.Has("where", "forall", "concurrent")
	return !isConstruct && !isArrayStatement && !slices.ContainsFunc(m.of(s).callees, isLambda)
}

// isSure reports whether an update is best put around a statement: it touches the array whenever it runs, or in
// a loop, or it never ran.
func (u *updater) isSure(s *statement, f flags, depth int) bool {
	mark := u.m.of(s)
	switch {
	case mark.all&f == 0 || depth > deepest:
		return false
	case mark.own&f != 0, s.Kind == outline.Directive:
		return true
	case s.Kind == outline.Branch:
		return false
	case s.Kind == outline.Loop || s.Kind == outline.OtherPragma:
		if mark.all&f&(reads|writes) != 0 || !u.m.hasBegun(s) {
			return true
		}
	case !u.m.hasBegun(s):
		return true
	}
	return slices.ContainsFunc(mark.inner(), func(inner *statement) bool {
		isCompiledOut := s.File.Condition(inner.First) != s.File.Condition(s.First) && inner.Parent == s
		isNotCalled := inner.Kind == outline.Routine && !u.m.hasBegun(inner) // this call has gone elsewhere
		return !inner.IsAfterJump && !isCompiledOut && !isNotCalled && u.isSure(inner, f, depth+1)
	})
}

func (u *updater) around(stretch []*statement, f flags, names []section) error {
	first, last := stretch[0], stretch[len(stretch)-1]
	if u.byElement(stretch, f) {
		u.noteGuard(stretch, f)
		return nil
	} else if s := u.hiddenJump(first, last); s != nil && f == anyWrite {
		return fmt.Errorf("a macro at %s may leave the routine", where(s))
	}
	anchors, direction := []anchor{{at: first}}, "from"
	if f == anyWrite {
		anchors, direction = []anchor{{last, true}}, "to"
		for _, exit := range exitsOf(first, last) {
			anchors = append(anchors, anchor{at: exit})
		}
	}
	err := u.put(anchors, direction, u.chosen(stretch, u.namesAt(first, names)), first)
	if err == nil {
		u.noteGuard(stretch, f)
	}
	if err == nil && f == anyWrite {
		u.brackets = append(u.brackets, stretch)
	}
	return err
}

func (u *updater) noteGuard(stretch []*statement, f flags) {
	if at := where(stretch[0]); u.m.allOf(stretch)&f&(reads|writes) == 0 && !slices.Contains(u.guards, at) {
		u.guards = append(u.guards, at)
	}
}

// chosen picks, where pointers are swapped, those that the statements name.
func (u *updater) chosen(stretch []*statement, names []section) []section {
	isChosen := make([]bool, len(names))
	for _, s := range stretch {
		isNamed := make([]bool, len(names))
		s.Each(func(s *statement) {
			for i, name := range names {
				root := rootOf(name.Base).Words()
				isNamed[i] = isNamed[i] || s.Words.Has(root.At(ownName(root, s.File.IsFortran())))
			}
		})
		isAll := u.isCautious || u.m.of(s).all&rebinds != 0 || !slices.Contains(isNamed, true)
		for i := range names {
			isChosen[i] = isChosen[i] || isNamed[i] || isAll
		}
	}
	var list []section
	for i, name := range names {
		if isChosen[i] {
			list = append(list, name)
		}
	}
	return list
}

func (u *updater) put(anchors []anchor, direction string, names []section, at *statement) error {
	if len(names) == 0 {
		return fmt.Errorf("%s may touch it, and there is %w there", where(at), errNoName)
	}
	var lines []line
	for _, a := range anchors {
		for _, name := range names {
			if a.at.IsTied || a.after && a.at.Kind == outline.End || !u.program.Holds(name, a.at) {
				return fmt.Errorf("no update of it can go at %s", where(a.at))
			}
			lines = append(lines, line{a, update, direction, u.itemFor(name), u.waits})
		}
	}
	u.lines = append(u.lines, lines...)
	return nil
}
