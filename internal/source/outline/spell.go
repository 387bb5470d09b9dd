package outline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Term is a word, with what it stands for if that is a variable.
type Term struct {
	Word       string
	Variable   *Variable
	IsSelected bool // it is a member of what comes before it
}

// Expression is words that have been resolved.
type Expression []Term

// Section is an array, or a part of one, as a clause names it.
type Section struct {
	Base   Expression
	Bounds Expression // with their brackets; none for a whole variable, as always in Fortran
	Device Expression // of its construct's device clause, if that has one
}

// Expression resolves some words at a statement.
func (p *Program) Expression(w Words, at *Statement) (e Expression) {
	for i := 0; i < len(w); i++ {
		t := Term{Word: w[i], IsSelected: w.IsSelected(i, at.File.IsFortran())}
		if class := p.ClassOf(at); w[i] == "this" && w.At(i+1) == "->" && class != nil {
			i += 2
			t = Term{Word: w.At(i), Variable: p.Resolve(w.At(i), class)}
		} else if IsName(w[i]) && !t.IsSelected {
			t.Variable = p.Resolve(w[i], at)
		}
		e = append(e, t)
	}
	return e
}

// Section resolves an item of a clause.
func (p *Program) Section(item Words, at *Statement) Section {
	base, bounds := CutSection(item)
	if at.File.IsFortran() {
		bounds = nil
	}
	s := Section{Base: p.Expression(base, at), Bounds: p.Expression(bounds, at)}
	for _, c := range at.Clauses() {
		if c.Name == "device" && len(c.Items) == 1 {
			s.Device = p.Expression(c.Items[0].Words, at)
		}
	}
	return s
}

// Words returns them without their meanings.
func (e Expression) Words() (w Words) {
	for _, t := range e {
		w = append(w, t.Word)
	}
	return w
}

func (e Expression) String() string { return e.Words().String() }

func (s Section) String() string { return s.Base.String() + s.Bounds.String() }

// Terms lists those of all its parts.
func (s Section) Terms() Expression { return slices.Concat(s.Base, s.Bounds, s.Device) }

// IsPath reports whether it is a name with only members, subscripts and calls after it.
func (e Expression) IsPath() bool {
	w := e.Words()
	_, end := w.PathAt(0, w.Has("%"))
	return len(w) == 1 || IsName(w.At(0)) && end == len(w) && (!w.Has("%") || e[0].isFortran())
}

func (t Term) isFortran() bool { return t.Variable != nil && t.Variable.Statement.File.IsFortran() }

// Plain makes an expression of words that are no variables.
func Plain(words ...string) (e Expression) {
	for _, word := range words {
		e = append(e, Term{Word: word})
	}
	return e
}

// Holds reports whether a section's names mean the same just before a statement.
func (p *Program) Holds(s Section, at *Statement) bool {
	return !slices.ContainsFunc(s.Terms(), func(t Term) bool { return !p.termHolds(t, at) })
}

func (p *Program) termHolds(t Term, at *Statement) bool {
	v := t.Variable
	switch {
	case t.Word == "this":
		return false
	case t.IsSelected:
		return v == nil || !v.IsPrivate || p.ClassOf(at) == v.Owner
	case v != nil && v.Routine != nil && v.Statement.Kind != Routine && v.Statement == at:
		return false
	}
	return !IsName(t.Word) || Same(v, p.Resolve(t.Word, at))
}

// values says what to put in a term's place. keep says that the term itself is one of the choices.
type values func(t Term) (choices []Expression, keep bool)

// rewrite returns the spellings that come of replacing terms, again and again if deep is set.
func rewrite(e Expression, of values, deep bool, open []*Variable) []Expression {
	const mostSpellings, longest = 8, 100
	spellings := []Expression{nil}
	for i, t := range e {
		choices, keep := []Expression(nil), true
		if t.Variable != nil && !t.IsSelected {
			choices, keep = of(t)
		}
		var parts []Expression
		if keep {
			parts = append(parts, Expression{t})
		}
		for _, choice := range choices {
			if !deep {
				parts = append(parts, choice)
			} else if !slices.Contains(open, t.Variable) && len(open) < mostSpellings {
				parts = append(parts, rewrite(choice, of, true, append(slices.Clip(open), t.Variable))...)
			}
		}
		var longer []Expression
		for _, start := range spellings {
			for _, part := range parts {
				if len(start)+len(part) < longest && len(longer) < mostSpellings {
					longer = append(longer, slices.Concat(start, enclose(part, e, i)))
				}
			}
		}
		spellings = longer
	}
	for i := range spellings {
		spellings[i] = simplify(spellings[i])
	}
	return spellings
}

// enclose puts parentheses around what takes the place of a term, if it needs them there.
func enclose(part, in Expression, i int) Expression {
	w := in.Words()
	isAlone := oneOf(w.At(i-1), "", "[", ":", "(", ",") && oneOf(w.At(i+1), "", ":", "]", ")", ",")
	if isAlone {
		return part
	}
	return part.Enclosed()
}

// Enclosed has parentheses around it, unless it is a path.
func (e Expression) Enclosed() Expression {
	if e.IsPath() {
		return e
	}
	return slices.Concat(Plain("("), e, Plain(")"))
}

// simplify makes s.u of (&s)->u, and p->u of (*p).u.
func simplify(e Expression) Expression {
	w := e.Words()
	for i := range w {
		if w[i] != "(" || IsName(w.At(i-1)) {
			continue
		}
		_, next := w.Group(i)
		sign, selects := map[string]string{"&->": ".", "*.": "->"}[w.At(i+1)+w.At(next)]
		if selects && e[i+2:next-1].IsPath() {
			return simplify(slices.Concat(e[:i], e[i+2:next-1], Plain(sign), e[next+1:]))
		}
	}
	return e
}

// rewriteSection gives each spelling of the base, with the first of the bounds.
func (p *Program) rewriteSection(s Section, of values, deep bool) (list []Section) {
	single := func(t Term) ([]Expression, bool) {
		choices, keep := of(t)
		if p.IsNumber(t.Variable) && (len(choices) > 1 || keep && len(choices) > 0) {
			return nil, false // a length or an index that changes
		}
		return choices, keep
	}
	bounds, device := rewrite(s.Bounds, single, deep, nil), rewrite(s.Device, single, deep, nil)
	for _, base := range rewrite(s.Base, single, deep, nil) {
		if len(bounds) > 0 && len(device) > 0 {
			list = append(list, Section{base, bounds[0], device[0]})
		}
	}
	return list
}

// Distinct leaves out the sections that are spelled like an earlier one.
func Distinct(list []Section) []Section {
	seen := map[string]bool{}
	return slices.DeleteFunc(list, func(s Section) bool {
		known := seen[s.String()]
		seen[s.String()] = true
		return known
	})
}

var (
	noMemory  = Set("new NULL nullptr")
	accessors = Set("sizeof data size get begin at front min max static_cast reinterpret_cast const_cast")
)

// IsRepeatable reports whether some words can be evaluated once more, with the same value and no effect.
// They may call only functions that do nothing but return such a value.
func (p *Program) IsRepeatable(w Words, at *Statement) bool { return p.isRepeatable(w, at, 0) }

func (p *Program) isRepeatable(w Words, at *Statement, depth int) bool {
	const longestChain = 4
	if at.File.IsFortran() { // where only a name is taken, whose parentheses are subscripts
		return !slices.ContainsFunc(w, func(word string) bool { return p.routines[word] != nil })
	}
	doesMore := func(routine *Statement) bool {
		first := routine.Body[0]
		return first.Words.At(0) != "return" || depth > longestChain || !p.isRepeatable(first.Words[1:], first, depth+1)
	}
	for i, word := range w {
		if noMemory[word] || word == "=" || changes[word] {
			return false
		} else if !IsName(word) || w.At(w.AfterAngles(i+1)) != "(" {
			continue
		}
		v := p.Resolve(word, at)
		isHarmless := accessors[word] || cNumbers[word] || p.typeNames[word] != ""
		isHarmless = isHarmless || v != nil && v.IsMacro && depth < longestChain && p.isRepeatable(v.Value, at, depth+1)
		if !isHarmless && (p.routines[word] == nil || slices.ContainsFunc(p.routines[word], doesMore)) {
			return false
		}
	}
	return true
}

// choices returns an address, or both sides of a ?:, as far as they can be evaluated again.
func (p *Program) choices(value Words, at *Statement) (list []Expression) {
	if parts := value.Split("?"); len(parts) > 1 {
		sides := value[len(parts[0])+1:]
		then := sides.Split(":")[0]
		return slices.Concat(p.choices(then, at), p.choices(sides.From(len(then)+1), at))
	} else if len(value) == 0 || !p.IsRepeatable(value, at) {
		return nil
	}
	return eachElement(p.Expression(value, at))
}

// assigned lists the values that some assignments give.
func (p *Program) assigned(assignments []Assignment) (list []Expression) {
	for _, a := range assignments {
		value, isNumber := a.Value, p.IsNumber(p.Expression(a.Target, a.At)[0].Variable)
		if !isNumber && value != nil {
			list = append(list, p.choices(value, a.At)...)
		} else if value == nil || !p.IsRepeatable(value, a.At) { // only its name will do
			list = append(list, p.Expression(a.Target, a.At))
		} else {
			list = append(list, p.Expression(value, a.At))
		}
	}
	return list
}

// isAlias reports whether a variable stands for the value that it is given: it is a pointer or a number, and no
// array or object of its own.
func (p *Program) isAlias(v *Variable) bool {
	isObject := v.Type.Has("vector", "array", "valarray", "unique_ptr") || p.Class(v.Type.Last()) != nil
	return v.IsPointer || v.Bounds == nil && !v.Statement.File.IsFortran() && !isObject
}

// Leave spells a section of a routine in the names of a statement that calls it. There may be several ways, where
// pointers are swapped, or none.
func (p *Program) Leave(s Section, routine, call *Statement) (list []Section) {
	locals := func(t Term) ([]Expression, bool) {
		v := t.Variable
		if v.Routine != routine {
			return nil, true
		} else if !p.isAlias(v) || v.IsReference && v.Parameter > 0 {
			return nil, v.Parameter > 0
		}
		return p.assigned(p.AssignmentsTo(v, routine)), v.Parameter > 0
	}
	calls := p.CallsOf(routine, call)
	if len(calls) == 0 {
		calls = []Call{{}} // a lambda that a library calls
	}
	for _, c := range calls {
		passed := func(t Term) ([]Expression, bool) {
			switch v := t.Variable; {
			case v.Routine == routine:
				return p.choices(wholeArgument(c.Argument(v), call), call), false
			case v.IsMember() && c.Object != nil && c.Object.Last() != "this" && !call.File.IsFortran():
				if !p.isRepeatable(c.Object, call, 0) {
					return nil, false
				}
				object := p.Expression(c.Object, call)
				member := Term{t.Word, v, true}
				return []Expression{slices.Concat(object.Enclosed(), Plain("."), Expression{member})}, false
			}
			return nil, true
		}
		for _, own := range p.rewriteSection(s, locals, true) {
			list = append(list, p.rewriteSection(own, passed, false)...)
		}
	}
	return Distinct(list)
}

// wholeArgument is in Fortran the array of which a part is passed.
func wholeArgument(w Words, call *Statement) Words {
	if call.File.IsFortran() && w.Last() == ")" && w.Enclosing(len(w)-1) > 0 {
		return w[:w.Enclosing(len(w)-1)]
	}
	return w
}

// Across spells a section as it is just before some statements of one body, and stays throughout them. A pointer
// that they swap stands for each of the others too. The result need not hold there; see Holds.
func (p *Program) Across(s Section, first, last *Statement) []Section {
	routine := first.Routine()
	isWithin := func(a Assignment) bool { return a.At.Start >= first.Start && a.At.Start < last.Stop }
	return Distinct(p.rewriteSection(s, func(t Term) ([]Expression, bool) {
		v := t.Variable
		all := p.AssignmentsTo(v, routine)
		within := slices.DeleteFunc(slices.Clone(all), func(a Assignment) bool { return !isWithin(a) })
		switch {
		case v.IsMacro && !p.termHolds(t, first) && v.Value.At(0) != "":
			return []Expression{p.Expression(v.Value, v.Statement)}, false
		case v.Routine != nil && !p.termHolds(t, first):
			if !p.isAlias(v) {
				return nil, false
			}
			return p.assigned(all), false
		case v.IsReference && v.Parameter == 0 && len(all) > 0 && len(p.assigned(all[:1])) == 1 &&
			p.Holds(Section{Base: p.assigned(all[:1])[0]}, first):
			return p.assigned(all[:1]), false // so that one array has one name
		case len(within) == 0 || !p.isAlias(v) && !slices.ContainsFunc(within, isSwap):
			return nil, true
		}
		isCondition := func(s *Statement) bool { return s.Kind == Branch && s.Start >= first.Start }
		wasSet := v.Routine != routine || v.Parameter > 0 || all[0].At.Start < first.Start
		hasValue := !isSetFirst(within[0], v.Name, first) || wasSet && slices.ContainsFunc(within[0].At.Path(), isCondition)
		if hasValue && p.IsNumber(v) {
			return nil, false
		}
		return p.assigned(within), hasValue
	}, true))
}

// eachElement returns u[0] and u[1] for u[t%2], if u is an array of a few pointers. Any other stays as it is.
func eachElement(e Expression) (list []Expression) {
	const most = 4
	w, v := e.Words(), new(Variable)
	if len(w) > 3 && w[1] == "[" && w.Enclosing(len(w)-1) == 1 && slices.ContainsFunc(w[2:], IsName) {
		v = cmp.Or(e[0].Variable, v)
	}
	count, _ := strconv.Atoi(v.Bounds.At(1))
	if count == 0 || count > most || len(v.Bounds) != 3 || !v.IsPointer {
		return []Expression{e}
	}
	for i := range count {
		list = append(list, slices.Concat(e[:2], Plain(strconv.Itoa(i), "]")))
	}
	return list
}

// isSetFirst reports whether an assignment is the first use of a name from a statement on, as is that of
// the third pointer of a swap. Its value before does not matter then.
func isSetFirst(a Assignment, name string, first *Statement) bool {
	isUsed := a.Value == nil || a.Value.Has(name) || a.At.Words.Has("swap")
	for _, s := range first.Parent.Body[first.Index:] {
		s.Each(func(s *Statement) { isUsed = isUsed || s.Start < a.At.Start && s.Words.Has(name) })
		if s.Stop > a.At.Start {
			break
		}
	}
	return !isUsed
}

func isSwap(a Assignment) bool { return a.At.Words.Has("swap", "move_alloc") }

// Enter spells a section in the names of a routine that a statement calls, if it can.
func (p *Program) Enter(s Section, call, routine *Statement) (list []Section) {
	if len(routine.Body) == 0 {
		return nil
	}
	inside := routine.Body[len(routine.Body)-1]
	// A length such as n = side*side may be passed only by its parts.
	byParts := func(t Term) ([]Expression, bool) {
		if all := p.AssignmentsTo(t.Variable, t.Variable.Routine); p.IsNumber(t.Variable) && len(all) == 1 {
			return p.assigned(all), false
		}
		return nil, true
	}
	for _, c := range p.CallsOf(routine, call) {
		for _, bounds := range slices.Concat([]Expression{s.Bounds}, rewrite(s.Bounds, byParts, false, nil)) {
			entered := Section{p.pass(s.Base, c, routine), p.pass(bounds, c, routine), p.pass(s.Device, c, routine)}
			if p.Holds(entered, inside) {
				list = append(list, entered)
				break
			}
		}
	}
	return Distinct(list)
}

// pass replaces each argument in an expression by its parameter, unless the routine changes that.
func (p *Program) pass(e Expression, c Call, routine *Statement) (passed Expression) {
	w := e.Words()
	for i := 0; i < len(e); i++ {
		part, length := e[i:i+1], 1
		for _, v := range routine.Declares {
			argument := c.Argument(v)
			isAddress := argument.At(0) == "&" || argument.At(0) == "*"
			own := argument
			if isAddress {
				own = argument[1:]
			}
			after := w.At(i + len(own))
			isWhole := len(own) == 1 || oneOf(w.At(i-1), "", ":", "[") && oneOf(after, "", "]", ":", ".", "->")
			if len(own) == 0 || e[i].IsSelected || !isWhole || !slices.Equal(w[i:min(len(w), i+len(own))], own) ||
				!IsName(strings.Join(own, "")) || !v.IsReference && len(p.AssignmentsTo(v, routine)) > 0 {
				continue
			}
			part, length = Expression{{Word: v.Name, Variable: v}}, len(own)
			if isAddress {
				part = slices.Concat(Plain("(", map[string]string{"&": "*", "*": "&"}[argument[0]]), part, Plain(")"))
			}
			break
		}
		passed = append(passed, part...)
		i += length - 1
	}
	return simplify(passed)
}
