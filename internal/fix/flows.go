package fix

import (
	"fmt"
	"slices"

	"omptel/internal/source/outline"
)

// This file finds which names may be given the addresses that others have.

func (a *aliases) connect(from, to key, call *statement, bothWays bool) {
	a.forward[from] = append(a.forward[from], flow{to, call})
	if bothWays {
		a.backward[to] = append(a.backward[to], flow{from, call})
	}
}

func (a *aliases) noteDeclarations(s *statement) {
	for _, v := range s.Declares {
		for _, word := range v.Type {
			a.ofType[word] = append(a.ofType[word], v)
		}
		if !v.IsMember() {
			continue
		}
		a.members[v.Name] = append(a.members[v.Name], v)
		if v.IsPointer || a.program.IsNumber(v) {
			continue
		}
		a.connect(keyOf(v), wholeOf(v.Owner.Name), nil, false)
		for _, word := range v.Type {
			if inner := a.program.Class(word); inner != nil {
				a.connect(wholeOf(inner.Name), wholeOf(v.Owner.Name), nil, false)
			}
		}
	}
}

// ownName is the index of the name that a path stands for: u in s.u[3], and v in v.data().
func ownName(w outline.Words, fortran bool) (at int) {
	at = slices.IndexFunc(w, outline.IsName)
	if at < 0 {
		return -1
	}
	_, end := w.PathAt(at, fortran)
	for i := at + 1; i < end; i++ {
		if w[i] == "(" || w[i] == "[" {
			_, i = w.Group(i)
			i--
		} else if outline.IsName(w[i]) && (w.At(i+1) != "(" || !addressMethods[w[i]] && !elementMethods[w[i]]) {
			at = i
		}
	}
	return at
}

// pour connects the names whose addresses a value may have. takesElement says that an element will do, as a row does.
func (a *aliases) pour(value outline.Words, s *statement, to key, call *statement, takesElement bool) {
	fortran := s.File.IsFortran()
	for i := 0; i < len(value); i++ {
		if value[i] == "[" {
			_, i = value.Group(i)
			i--
		}
		if !outline.IsName(value[i]) {
			continue
		}
		from, v := a.keyAt(value, i, s)
		p := pathAt(value, i, fortran)
		isNumber := a.program.IsNumber(v) && !value.IsSelected(i, fortran)
		if (isNumber && !p.isAddress || p.isElement) && !takesElement || p.isInquiry || v != nil && v.IsMacro {
			continue
		}
		// The value is surely this name's only if that is the main one, and no argument of a call.
		isMain := p.call == "" && p.start+ownName(value[p.start:], fortran) == i && !value.Has("{")
		a.connect(from, to, call, isMain && (v != nil && !a.program.IsNumber(v) || from.isResult()))
	}
}

// pourIntoMembers is for braces that set an object of a class. Any of its pointers may get any of the addresses.
func (a *aliases) pourIntoMembers(value outline.Words, s *statement, class *statement, depth int) {
	const longestChain = 3
	for _, declaration := range class.Body {
		for _, member := range declaration.Declares {
			if member.IsPointer {
				a.pour(value, s, keyOf(member), nil, member.IsReference)
			} else if inner := a.program.Class(member.Type.Last()); inner != nil && depth < longestChain {
				a.pourIntoMembers(value, s, inner, depth+1)
			}
		}
	}
}

func (a *aliases) noteFlows(s *statement) {
	w, fortran, routine := s.Words, s.File.IsFortran(), s.Routine()
	for _, assignment := range s.Assignments() {
		a.noteAssignment(assignment)
	}
	if open := slices.Index(w, "{"); open > 0 && s.Kind == outline.Simple {
		for _, class := range a.classesIn(s, w[:open]) {
			a.pourIntoMembers(w[open:], s, class, 0)
		}
	}
	if fortran && w.Is(0, "equivalence", "namelist") {
		for i := range w {
			k, _ := a.keyAt(w, i, s)
			if outline.IsName(w[i]) && (w[0] == "equivalence" || w.At(i+1) == "/") {
				a.pour(w, s, k, nil, true)
			}
		}
	}
	if routine == nil {
		return
	}
	for _, c := range callsOf(s) {
		if s.Kind != outline.Routine || c.Name != s.Name { // a constructor's head may call that of its base
			a.noteCall(c, s)
		}
	}
	if w.At(0) == "return" && !fortran {
		returnsAddress := routine.Words[:max(0, slices.Index(routine.Words, "("))].Has("*", "&", "auto")
		a.pour(w[1:], s, a.resultOf(routine), nil, returnsAddress)
	}
}

// classesIn lists those that some words name, or that their variables have.
func (a *aliases) classesIn(s *statement, w outline.Words) (classes []*statement) {
	for i, word := range w {
		names := outline.Words{word}
		if _, v := a.keyAt(w, i, s); v != nil {
			names = v.Type
		}
		if class := a.program.Class(names.Last()); class != nil && !slices.Contains(classes, class) {
			classes = append(classes, class)
		}
	}
	return classes
}

// callsOf has the constructor's call for make_unique<Class>(…) and its like.
func callsOf(s *statement) []outline.Call {
	calls := s.Calls()
	for i, c := range calls {
		if c.Name == "make_unique" || c.Name == "make_shared" {
			calls[i].Name = s.Words.At(slices.Index(s.Words, c.Name) + 2)
		}
	}
	return calls
}

// resultOf is the name of what a routine returns. That of an operator is its class's.
func (a *aliases) resultOf(routine *statement) key {
	if class := a.program.ClassOf(routine); class != nil && routine.Name == "operator" {
		return key{name: class.Name + "::operator()"}
	}
	return key{name: routine.Name + "()"}
}

func (a *aliases) noteAssignment(x outline.Assignment) {
	s := x.At
	at := ownName(x.Target, s.File.IsFortran())
	if at < 0 {
		return
	}
	to, v := a.keyAt(x.Target, at, s)
	isPointer := v != nil && v.IsPointer && x.Target.Last() == v.Name && x.Target[0] != "*"
	if isPointer && to.routine == nil {
		a.copies[to] = append(a.copies[to], x)
	}
	isCopy := v != nil && isResizable(v) && !v.IsReference && !s.Words.Has("swap", "move", "move_alloc")
	switch {
	case a.program.IsNumber(v), isCopy:
	case allocates(x.Value):
		a.allocations[to] = append(a.allocations[to], x)
	default:
		a.pour(x.Value, s, to, nil, isPointer || s.File.IsFortran())
		if v != nil && v.Parameter > 0 && (v.IsReference || x.Target[0] == "*") { // the caller gets it
			a.pour(x.Value, s, key{v.Routine, "&" + v.Name}, nil, false)
		}
	}
}

func (a *aliases) noteCall(c outline.Call, s *statement) {
	fortran := s.File.IsFortran()
	routines := a.program.Routines(c.Name)
	if at := ownName(c.Object, fortran); routines == nil && at >= 0 && !fortran && s.Declares == nil {
		to, _ := a.keyAt(c.Object, at, s) // a container that may keep a pointer
		for _, argument := range c.Arguments {
			a.pour(argument, s, to, nil, false)
		}
	}
	if class := a.program.Class(c.Name); class != nil && routines == nil { // it has no constructor of its own
		for _, argument := range c.Arguments {
			a.pourIntoMembers(argument, s, class, 0)
		}
	}
	for _, routine := range routines {
		for _, parameter := range routine.Declares {
			argument := c.Argument(parameter)
			at := ownName(argument, fortran)
			if at < 0 || a.program.IsNumber(parameter) {
				continue
			}
			a.pour(argument, s, keyOf(parameter), s, parameter.IsPointer)
			passed, _ := a.keyAt(argument, at, s)
			a.connect(key{routine, "&" + parameter.Name}, passed, nil, false)
		}
	}
}

// commonBlocks has, for each of Fortran's, the variables of each statement that declares it.
type commonBlocks map[string][]commonList

type commonList struct {
	at        *statement
	variables []outline.Words
}

func (c commonBlocks) note(s *statement) {
	if !s.File.IsFortran() || s.Words.At(0) != "common" || s.Words.Assigns() {
		return
	}
	parts := s.Words[1:].Split("/") // the names of blocks, between their lists
	for i := 0; i < len(parts); i += 2 {
		name := ""
		if i > 0 {
			name = parts[i-1].String()
		}
		if len(parts[i]) > 0 {
			c[name] = append(c[name], commonList{s, parts[i].Split(",")})
		}
	}
}

// connect joins the variables at the same place of a block, or all of them if it is not cut alike everywhere.
func (c commonBlocks) connect(a *aliases) {
	for name, lists := range c {
		isAlike := !slices.ContainsFunc(lists, func(l commonList) bool { return len(l.variables) != len(lists[0].variables) })
		for _, list := range lists {
			for i, variable := range list.variables {
				if len(variable) > 0 {
					own, _ := a.keyAt(variable, 0, list.at)
					place := key{name: fmt.Sprint("/", name, "/", choose(isAlike, i, 0))}
					a.connect(own, place, nil, false)
					a.connect(place, own, nil, false)
				}
			}
		}
	}
}
