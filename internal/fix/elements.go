package fix

import (
	"slices"

	"omptel/internal/source/outline"
)

// byElement updates single elements, if the statements touch only such, as printf("%g", u[k]) does. Each is named
// as its statement names it, so the update does nothing where that turns out to be another array.
func (u *updater) byElement(stretch []*statement, f flags) bool {
	var lines []line
	for _, s := range stretch {
		elements := u.elementsOf(s)
		if elements == nil || f == anyWrite && len(s.Jumps()) > 0 {
			return false
		}
		for _, element := range elements {
			direction := choose(f == anyWrite, "to", "from")
			isReplaced := len(elements) == 1 && slices.Equal(s.Words.Split("=")[0], element.spelled)
			if f == anyWrite && element.mayBeWritten || f != anyWrite && !isReplaced {
				lines = append(lines, line{anchor{s, f == anyWrite}, update, direction, u.itemFor(element.section), u.waits})
			}
		}
	}
	u.lines = append(u.lines, lines...)
	return true
}

type element struct {
	section
	spelled      outline.Words
	mayBeWritten bool
}

// elementsOf returns nil unless each use of the array in a statement is a path that ends in a plain subscript.
func (u *updater) elementsOf(s *statement) (elements []element) {
	const most = 4
	w, mark := s.Words, u.m.of(s)
	if s.Kind != outline.Simple || s.File.IsFortran() || u.isCautious || u.hasDeviceClause || len(mark.callees) > 0 ||
		len(s.Assignments()) > 1 || s.IsTied {
		return nil
	}
	for i, word := range w {
		if !outline.IsName(word) {
			continue
		}
		k, v := u.aliases.keyAt(w, i, s)
		if v != nil && v.IsMacro && slices.ContainsFunc(v.Value, outline.IsName) {
			return nil
		} else if !u.m.names.has[k] {
			continue
		}
		p := pathAt(w, i, false)
		spelled := w[p.start:p.end]
		open := spelled.Enclosing(len(spelled) - 1)
		mayBeNull := w.Has("?", "&&", "||") && spelled.Has("->")
		isSubscripted := v != nil && v.Rank > 0 && p.isElement && spelled.Last() == "]" && open > 0
		if !isSubscripted || mayBeNull || len(elements) == most ||
			spelled[open+1:].Has("[", "?") || !u.program.IsRepeatable(spelled, s) || !u.aliases.isValue(p, v) {
			return nil
		}
		index := u.program.Expression(spelled[open:len(spelled)-1], s)
		one := section{Base: u.program.Expression(spelled[:open], s), Bounds: append(index, outline.Plain(":", "1", "]")...)}
		if !u.program.Holds(one, s) {
			return nil
		}
		elements = append(elements, element{one, spelled, u.aliases.usage(s, i, v)&mayWrite != 0})
	}
	isWritten := slices.ContainsFunc(elements, func(e element) bool { return e.mayBeWritten })
	if len(elements) != u.m.mentioned[s] || mark.own&writes != 0 && !isWritten {
		return nil
	}
	return elements
}
