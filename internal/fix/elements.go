package fix

import (
	"slices"

	"omptel/internal/source/outline"
)

// byElement updates single elements, if the statements touch only such, as printf("%g", u[k]) does.
func (u *updater) byElement(stretch []*statement, f flags, names []section) bool {
	var lines []line
	for _, s := range stretch {
		elements := u.elementsOf(s, names)
		if elements == nil || f == anyWrite && len(s.Jumps()) > 0 {
			return false
		}
		if f != anyWrite && u.m.of(s).own&reads == 0 && len(elements) == 1 && s.Words.Assigns() {
			continue // it replaces the element
		}
		for _, element := range elements {
			direction := choose(f == anyWrite, "to", "from")
			lines = append(lines, line{anchor{s, f == anyWrite}, update, direction, u.itemFor(element), u.waits})
		}
	}
	u.lines = append(u.lines, lines...)
	return true
}

// elementsOf returns nil unless each use of the array in a statement that ran is a name with one plain subscript.
func (u *updater) elementsOf(s *statement, names []section) (elements []section) {
	const most = 4
	if mark := u.m.of(s); s.Kind != outline.Simple || s.File.IsFortran() || u.isCautious || len(mark.callees) > 0 ||
		mark.own&(reads|writes) == 0 || len(s.Assignments()) > 1 {
		return nil
	}
	for i, word := range s.Words {
		if !outline.IsName(word) {
			continue
		}
		k, v := u.aliases.keyAt(s.Words, i, s)
		if v != nil && v.IsMacro && slices.ContainsFunc(v.Value, outline.IsName) {
			return nil
		} else if !u.m.names.has[k] {
			continue
		}
		p := pathAt(s.Words, i, false)
		at := slices.IndexFunc(names, func(n section) bool { return slices.Equal(n.Base.Words(), s.Words[p.start:i+1]) })
		index, next := s.Words.Group(i + 1)
		if at < 0 || !p.isElement || s.Words.At(i+1) != "[" || next != p.end || index.Has("(", "[", "++", "--", "=", "?") {
			return nil
		}
		element := names[at]
		element.Bounds = slices.Concat(outline.Plain("["), u.program.Expression(index, s), outline.Plain(":", "1", "]"))
		if !u.program.Holds(element, s) || len(elements) == most {
			return nil
		}
		elements = append(elements, element)
	}
	return elements
}
