package fix

import (
	"cmp"
	"fmt"
	"slices"

	"omptel/internal/source/outline"
)

// longEnough makes sure that a region's sections hold what any construct within it maps, on any input, since the
// runtime aborts otherwise. Two lengths may be equal only in this run, and a construct that did not run may have a
// third. The whole allocation will always do, and so will the longest of the lengths that are known.
func (t *planning) longEnough(m *marks, names []section, spelled spellings, first, last *statement) ([]section, error) {
	unseen := m.find(m.between(first, last), isUnseen, nil)
	isPart := slices.ContainsFunc(m.arrays, func(a *subject) bool { return !a.isWhole })
	wholes := t.holding(spellings{bases: spelled.bases}, first, last, true)
	all := each(spelled.sections, func(s section) []section { return t.program.Across(s, first, last) })
	names = slices.Clone(names)
	for i, name := range names {
		isSame := func(s section) bool { return arrayOf(s.Base, first) == arrayOf(name.Base, first) }
		var lengths []section
		for _, s := range all {
			isEqual := func(other section) bool { return t.expanded(other.Bounds) == t.expanded(s.Bounds) }
			if s.Base.String() == name.Base.String() && t.program.Holds(s, first) && !slices.ContainsFunc(lengths, isEqual) {
				lengths = append(lengths, s)
			}
		}
		isKnownWhole := !isPart && (t.array.isOnHeap || name.Bounds == nil)
		switch whole := slices.IndexFunc(wholes, isSame); {
		case len(lengths) < 2 && (unseen == nil || isKnownWhole):
		case whole >= 0:
			names[i] = wholes[whole]
		case unseen != nil && isPart:
			return nil, fmt.Errorf("only a part of it was mapped, and %s, which did not run, may map more", where(unseen))
		default:
			names[i] = longest(name, lengths)
		}
	}
	return names, nil
}

// expanded spells the numbers that are set only once by their values, so that n and nx*ny compare equal.
func (t *planning) expanded(e outline.Expression) (text string) {
	for i, term := range e {
		v := term.Variable
		switch {
		case t.program.IsNumber(v) && len(v.Value) > 0 && len(t.program.AssignmentsTo(v, v.Routine)) == 1 &&
			!v.Value.Has(v.Name):
			text += t.expanded(t.program.Expression(v.Value, v.Statement))
		case term.Word != "(" && term.Word != ")" && (i != 1 || term.Word != "0"):
			text += term.Word
		}
	}
	return text
}

// longest gives a section the greatest length of those that begin at the same place.
func longest(s section, all []section) section {
	cut := func(s section) (start string, length outline.Expression, rest outline.Expression) {
		inside, next := s.Bounds.Words().Group(0)
		parts := inside.Split(":")
		if len(parts) != 2 {
			return "", nil, nil
		}
		return cmp.Or(parts[0].String(), "0"), s.Bounds[2+len(parts[0]) : next-1], s.Bounds[next-1:]
	}
	start, length, rest := cut(s)
	head, own := s.Bounds[:len(s.Bounds)-len(length)-len(rest)], length.String()
	for _, other := range all {
		otherStart, otherLength, _ := cut(other)
		if len(length) > 0 && len(otherLength) > 0 && otherStart == start && otherLength.String() != own {
			a, b := length.Enclosed(), otherLength.Enclosed()
			length = slices.Concat(a, outline.Plain(">"), b, outline.Plain("?"), a, outline.Plain(":"), b).Enclosed()
		}
	}
	s.Bounds = slices.Concat(head, length, rest)
	return s
}
