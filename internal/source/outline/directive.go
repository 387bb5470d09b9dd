package outline

import "slices"

// This file knows OpenMP's directives, which are alike in all languages.

var standAlone = Set(`barrier taskwait taskyield flush cancel cancellation depobj scan interop
	threadprivate declare requires error nothing`)

// standsAlone reports whether a directive applies to no statement.
func standsAlone(w Words) bool {
	return standAlone[w.At(0)] || w.At(0) == "target" && oneOf(w.At(1), "update", "enter", "exit")
}

// directiveWords may follow the first word of a directive's name.
var directiveWords = Set(`target data enter exit update teams distribute parallel do for simd loop
	task taskloop single master masked workshare workdistribute sections`)

// DirectiveName returns the words before a directive's clauses.
func (s *Statement) DirectiveName() Words {
	if s.Kind != Directive {
		return nil
	}
	n := min(1, len(s.Words))
	for directiveWords[s.Words.At(n)] {
		n++
	}
	return s.Words[:n]
}

// Target says which of the target directives a statement is: kernel, data, enter, exit or update. Else it is "".
func (s *Statement) Target() string {
	switch name := s.DirectiveName(); {
	case name.At(0) != "target":
		return ""
	case oneOf(name.At(1), "data", "enter", "exit", "update"):
		return name[1]
	}
	return "kernel"
}

// Span is some words of a directive, with their offsets in the text.
type Span struct {
	Words       Words
	Start, Stop int
}

// Clause is one of a directive's, such as map(always, to: a[0:n], b).
type Clause struct {
	Span
	Name      string
	Modifiers []Span // before the colon
	Items     []Span
}

// Clauses lists those of a directive.
func (s *Statement) Clauses() (clauses []Clause) {
	span := func(from, to int) Span {
		return Span{s.Words[from:to], s.offsets[from], s.offsets[to-1] + len(s.Words[to-1])}
	}
	spans := func(from int, w Words) (list []Span) {
		for _, part := range w.Split(",") {
			if len(part) > 0 {
				list = append(list, span(from, from+len(part)))
			}
			from += len(part) + 1
		}
		return list
	}
	for i := len(s.DirectiveName()); s.Kind == Directive && i < len(s.Words); i++ {
		if s.Words.At(i+1) != "(" {
			continue
		}
		inside, next := s.Words.Group(i + 1)
		c := Clause{Span: span(i, next), Name: s.Words[i]}
		from := i + 2
		if parts := inside.Split(":"); len(parts) > 1 && !parts[0].Has("?") {
			c.Modifiers = spans(from, parts[0])
			from, inside = from+len(parts[0])+1, inside[len(parts[0])+1:]
		}
		c.Items = spans(from, inside)
		clauses = append(clauses, c)
		i = next - 1
	}
	return clauses
}

// Says reports whether the clause has a modifier or a map type.
func (c Clause) Says(words ...string) bool {
	return slices.ContainsFunc(c.Modifiers, func(m Span) bool { return m.Words.Has(words...) })
}

// CutSection takes an item of a clause apart: u and [0:n] of u[0:n], or s%u and (1:n) of s%u(1:n).
func CutSection(item Words) (base, bounds Words) {
	for i := 1; i < len(item); i++ {
		if nesting(item[i]) <= 0 {
			continue
		}
		inside, next := item.Group(i)
		if len(inside.Split(":")) > 1 {
			return item[:i], item[i:]
		}
		i = next - 1
	}
	return item, nil
}
