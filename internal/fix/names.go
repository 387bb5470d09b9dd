package fix

import (
	"cmp"
	"slices"
	"strings"

	"omptel/internal/source"
	"omptel/internal/source/outline"
)

// name spells a construct's array at each of its calls.
func (src *sources) name(c *construct, of *subject) {
	c.sections, c.bases = make([][]section, len(c.calls)), make([][]section, len(c.calls))
	variables := source.Variables(c.variable)
	if len(variables) == 0 {
		return
	}
	c.item = itemOf(c.directive, outline.Lex(variables[0], c.directive.File.IsFortran()))
	own := src.program.Section(c.item, c.directive)
	sections, bases := []section{own}, []section{{Base: own.Base, Device: own.Device}}
	if !c.covers {
		sections = nil
	}
	for i, call := range slices.Backward(c.calls) {
		c.sections[i], c.bases[i] = sections, bases
		if c.isMember { // members that are mapped apart cannot all be added to
			c.sections[i], c.bases[i] = each(bases, structureOf), nil
		}
		for _, s := range slices.Concat(sections, bases, c.sections[i]) {
			src.noteName(s.Base, call, of)
		}
		if i > 0 && slices.ContainsFunc(c.calls[:i], func(s *statement) bool { return s.Routine() == call.Routine() }) {
			sections, bases = nil, nil // its name further out would hold only for this depth of the recursion
		} else if i > 0 {
			leave := func(s section) []section { return src.program.Leave(s, call.Routine(), c.calls[i-1]) }
			sections, bases = each(sections, leave), each(bases, leave)
		}
	}
}

// structureOf is s for s.u, and p[0:1] for p->u.
func structureOf(s section) []section {
	selector := len(s.Base) - 2
	if selector < 1 || !s.Base[selector+1].IsSelected {
		return nil
	} else if s.Base[selector].Word == "->" {
		s.Bounds = outline.Plain("[", "0", ":", "1", "]")
	}
	s.Base = s.Base[:selector]
	return []section{s}
}

func each(list []section, spell func(section) []section) (all []section) {
	for _, s := range list {
		all = append(all, spell(s)...)
	}
	return outline.Distinct(all)
}

// itemOf finds an item in its directive's own words. The compiler's have their macros expanded.
func itemOf(directive *statement, compiled outline.Words) outline.Words {
	for _, c := range directive.Clauses() {
		for _, item := range c.Items {
			if (c.Name == "map" || directive.Target() == "update") && baseOf(item.Words) == baseOf(compiled) {
				return item.Words
			}
		}
	}
	return compiled
}

// baseOf is equal for the items that name one array.
func baseOf(item outline.Words) string {
	if item.At(0) == "this" && item.At(1) == "->" {
		item = item[2:]
	}
	base, _ := outline.CutSection(item)
	return base.String()
}

func (src *sources) noteName(base outline.Expression, at *statement, of *subject) {
	base = rootOf(base)
	own := ownName(base.Words(), at.File.IsFortran())
	if own < 0 {
		return
	}
	k := key{name: base[own].Word}
	if v := base[own].Variable; v != nil {
		k = keyOf(v)
		isAutomatic := v.Routine != nil && !v.IsPointer && !v.IsStatic && v.Parameter == 0 && k.routine != nil
		if isAutomatic && !of.isOnHeap && v.Statement.Kind == outline.Simple && !slices.Contains(of.automatic, v) {
			of.automatic = append(of.automatic, v)
		}
	} else if src.program.Routines(k.name) != nil {
		k.name += "()"
	}
	if slices.Contains(of.keys, k) {
		return
	}
	of.keys = append(of.keys, k)
	// The methods of a mapped object know it by its members.
	if v := base[own].Variable; v != nil && src.program.Class(v.Type.Last()) != nil {
		for _, s := range src.program.Class(v.Type.Last()).Body {
			for _, member := range s.Declares {
				if !member.IsPointer && !isResizable(member) && !slices.Contains(of.keys, keyOf(member)) {
					of.keys = append(of.keys, keyOf(member))
				}
			}
		}
	}
}

// rootOf is the array of an address, without a cast or an offset: u of (double *)&u[k] and of u + k.
func rootOf(e outline.Expression) outline.Expression {
	w := e.Words()
	start := slices.IndexFunc(e, func(t outline.Term) bool { return t.Variable != nil && !t.Variable.IsMacro })
	if start < 0 || e.IsPath() {
		return e
	}
	_, end := w.PathAt(start, false)
	if w.At(start-1) == "&" && w[end-1] == "]" {
		end = w.Enclosing(end - 1)
	}
	return e[start:end]
}

// entire gives a base the bounds of its declaration or of its allocation.
func (src *sources) entire(s section, at *statement) []section {
	s.Base = rootOf(s.Base)
	w := s.Base.Words()
	own := ownName(w, at.File.IsFortran())
	if own < 0 {
		return nil
	}
	v := s.Base[own].Variable
	bounded := func(length ...outline.Expression) []section {
		s.Bounds = slices.Concat(outline.Plain("[", "0", ":"), slices.Concat(length...), outline.Plain("]"))
		return []section{s}
	}
	method := func(name string) outline.Expression {
		return slices.Concat(s.Base[:own+1], outline.Plain("."), outline.Expression{{Word: name, IsSelected: true}},
			outline.Plain("(", ")"))
	}
	switch {
	case at.File.IsFortran(), v != nil && v.Bounds != nil && !v.IsPointer && own == len(w)-1:
		return []section{s}
	case w.At(own+2) == "data" && w.At(own+1) == ".", v != nil && v.Type.Has("vector", "array"):
		length := method("size")
		s.Base = method("data")
		return bounded(length)
	}
	k := key{name: w[own]}
	if v != nil {
		k = keyOf(v)
	}
	made := slices.DeleteFunc(slices.Clone(src.aliases.allocations[k]), func(a outline.Assignment) bool {
		return v == nil && a.Target.String() != w.String()
	})
	if len(made) != 1 || own != len(w)-1 {
		return nil
	}
	count, isBytes := countOf(made[0].Value)
	length := src.program.Expression(count, made[0].At)
	if count == nil || count.Has("=", "++", "--") {
		return nil
	} else if isBytes {
		return bounded(length.Enclosed(), outline.Plain("/", "sizeof", "(", "*"), s.Base, outline.Plain(")"))
	}
	return bounded(length)
}

// countOf returns the number of an allocation's elements, or else that of its bytes.
func countOf(w outline.Words) (count outline.Words, isBytes bool) {
	at := slices.IndexFunc(w, func(word string) bool { return allocators[word] })
	if w[at] == "new" {
		if open := slices.Index(w, "["); open > 0 {
			count, _ = w.Group(open)
		}
		return count, false
	}
	inside, _ := w.Group(at + 1)
	arguments := inside.Split(",")
	size := arguments[len(arguments)-1]
	if w[at] == "calloc" && size.Has("sizeof") && !size.Has("+") && len(size.Split("*")) <= 2 {
		return arguments[0], false
	} else if w[at] == "calloc" {
		return slices.Concat(outline.Words{"("}, arguments[0], outline.Words{")", "*", "("}, size, outline.Words{")"}), true
	}
	for i, word := range size {
		_, next := size.Group(i + 1)
		switch {
		case word != "sizeof" || size.At(i+1) != "(" || len(size.Split("+"))+len(size.Split("-")) > 2:
		case i == 0 && size.At(next) == "*":
			return size[next+1:], false
		case size.At(i-1) == "*" && next == len(size):
			return size[:i-1], false
		}
	}
	return size, true
}

// spellings is what an array may be called in one routine.
type spellings struct{ sections, bases []section }

func (s *spellings) add(c *construct, frame int) {
	s.sections = outline.Distinct(slices.Concat(s.sections, c.sections[frame]))
	s.bases = outline.Distinct(slices.Concat(s.bases, c.bases[frame]))
}

// holding returns the names that hold from one statement to another of the same body, one for each base.
// A clause's own bounds come first, unless the whole allocation is preferred.
func (src *sources) holding(s spellings, first, last *statement, prefersWhole bool) []section {
	across := func(s section) []section { return src.program.Across(s, first, last) }
	whole := func(s section) []section { return src.entire(s, first) }
	byClause, byAllocation := each(s.sections, across), each(each(each(s.bases, across), whole), across)
	var list []section
	seen := map[string]bool{}
	groups := [][]section{slices.DeleteFunc(slices.Clone(byClause), needsAlias), byAllocation, byClause}
	if prefersWhole {
		groups = groups[1:]
	}
	for _, s := range slices.Concat(groups...) {
		if seen[arrayOf(s.Base, first)] || !isMappable(s, first) || !src.program.Holds(s, first) {
			continue
		}
		seen[arrayOf(s.Base, first)], list = true, append(list, s)
		// A pointer that is set only once is the same as what it is set to.
		if v := s.Base[0].Variable; len(s.Base) == 1 && v != nil && len(src.program.AssignmentsTo(v, v.Routine)) == 1 {
			seen[arrayOf(src.program.Expression(v.Value, v.Statement), first)] = true
		}
	}
	return list
}

// arrayOf is equal for the ways to spell one array's address, such as v.data() and &v[0].
func arrayOf(base outline.Expression, at *statement) string {
	root := rootOf(base).Words()
	if root.Last() == "]" {
		return root.String()
	}
	return root[:ownName(root, at.File.IsFortran())+1].String()
}

// needsAlias reports whether a clause cannot have the base as it is, as with v.data().
func needsAlias(s section) bool {
	return s.Bounds != nil && (!s.Base.IsPath() || s.Base.Words().Has("("))
}

func isMappable(s section, at *statement) bool {
	if len(s.Base) == 0 || s.Bounds == nil && !s.Base.IsPath() {
		return false
	}
	v := s.Base[0].Variable
	if v != nil && at.File.IsFortran() != v.Statement.File.IsFortran() {
		return false
	}
	if at.File.IsFortran() {
		return s.Bounds == nil && outline.IsName(s.Base[0].Word) && (v == nil || v.Bounds.Last() != "*")
	}
	hasName := slices.ContainsFunc(s.Base, func(t outline.Term) bool { return outline.IsName(t.Word) })
	isBarePointer := s.Bounds == nil && len(s.Base) == 1 && v != nil && v.IsPointer && !v.IsReference
	return hasName && !isBarePointer && !s.Terms().Words().Has("++", "--", "=", `""`)
}

// orNothing gives a section no elements if its pointer is null.
func orNothing(s section) section {
	inside, next := s.Bounds.Words().Group(0)
	parts := inside.Split(":")
	if len(parts) != 2 || len(parts[1]) == 0 {
		return s
	}
	length := 2 + len(parts[0])
	// clang 22 crashes on a ?: in the length of a target data construct.
	s.Bounds = slices.Concat(s.Bounds[:length], outline.Plain("("), s.Base, outline.Plain("!=", "0", ")", "*"),
		s.Bounds[length:next-1].Enclosed(), s.Bounds[next-1:])
	return s
}

func labelOf(a *subject) string {
	for _, c := range a.constructs {
		for i := range c.calls {
			if names := slices.Concat(c.bases[i], c.sections[i]); len(names) > 0 && len(rootOf(names[0].Base)) > 0 {
				return strings.TrimSuffix(rootOf(names[0].Base).String(), ".data()")
			}
		}
	}
	return cmp.Or(append(slices.Clip(a.names), "(unnamed)")...)
}

func sorted(list []section) []section {
	slices.SortFunc(list, func(a, b section) int { return strings.Compare(a.String(), b.String()) })
	return outline.Distinct(list)
}

// isOfObject reports whether a section is reached through a structure, or is the member of a class.
func isOfObject(s section) bool {
	v := s.Base[0].Variable
	return len(s.Base) > 1 || v != nil && v.IsMember()
}

func hasLocal(s section) bool {
	isLocal := func(t outline.Term) bool { return t.Variable != nil && t.Variable.Routine != nil }
	return slices.ContainsFunc(s.Terms(), isLocal)
}
