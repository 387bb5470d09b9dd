package outline

import (
	"cmp"
	"slices"
)

// Program is some files, in which names can be resolved. The zero value is ready.
type Program struct {
	routines    map[string][]*Statement
	containers  map[string]*Statement // the classes and the modules
	inHeaders   map[string]*Variable
	otherNames  map[string][]string                       // of Fortran's procedures
	typeNames   map[string]string                         // what a typedef, a using or a macro of names alone stands for
	assignments map[*Statement]map[*Variable][]Assignment // by the routine; filled on first use
}

// Add takes a file. What a header declares is taken to be known in all files.
func (p *Program) Add(f *File, isHeader bool) {
	if p.routines == nil {
		p.routines, p.containers = map[string][]*Statement{}, map[string]*Statement{}
		p.inHeaders, p.assignments = map[string]*Variable{}, map[*Statement]map[*Variable][]Assignment{}
		p.typeNames, p.otherNames = map[string]string{}, map[string][]string{}
	}
	f.Top.Each(func(s *Statement) {
		switch w := s.Words; {
		case w.At(0) == "typedef" && s.Kind == Container && s.Index+1 < len(s.Parent.Body):
			p.containers[s.Name], p.typeNames[s.Parent.Body[s.Index+1].Words.At(0)] = s, s.Name
		case w.At(0) == "typedef" && !w.Has("*", "[", "(", "<"):
			p.typeNames[w.Last()] = w.At(len(w) - 2)
		case (w.At(0) == "using" && w.At(2) == "=" || w.At(0) == "define" && len(w) > 2) && !w.Has("*", "[", "(", "<"):
			p.typeNames[w[1]] = w.Last()
		case s.Name == "":
		case s.Kind == Routine && !s.Parent.Words.Has("interface"):
			p.routines[s.Name] = append(p.routines[s.Name], s)
		case s.Kind == Container:
			p.containers[s.Name] = s
		}
	})
	if f.IsFortran() {
		f.Top.Each(p.addGenericNames)
	}
	for name, declared := range f.Top.scope {
		if isHeader {
			p.inHeaders[name] = declared[0]
		}
	}
}

// addGenericNames notes the other names by which Fortran's interfaces and types call a procedure.
func (p *Program) addGenericNames(s *Statement) {
	w := s.Words
	if s.Kind != Simple || s.Parent.Kind != Container || !w.Has("procedure", "generic") {
		return
	}
	name, targets := s.Parent.Words.Last(), w
	if arrow := slices.Index(w, "=>"); arrow > 0 {
		name, targets = w[arrow-1], w[arrow:]
	} else if !s.Parent.Words.Has("interface") {
		return
	}
	for _, target := range targets {
		if target != name {
			p.routines[name] = append(p.routines[name], p.routines[target]...)
			p.otherNames[target] = append(p.otherNames[target], name)
		}
	}
}

// IsNumber reports whether a variable of C is a scalar of a built-in type, by whatever name. It may be nil.
func (p *Program) IsNumber(v *Variable) bool { return v != nil && !v.IsPointer && p.IsNumberAt(v, 0) }

// IsNumberAt is the same for what so many subscripts make of it.
func (p *Program) IsNumberAt(v *Variable, subscripts int) bool {
	const longestChain = 8
	if v == nil || v.Rank != subscripts || v.Statement.File.IsFortran() {
		return false
	}
	name := v.Type.Last()
	for range longestChain {
		name = cmp.Or(p.typeNames[name], name)
	}
	return cNumbers[name]
}

// NamesOf lists those by which a routine can be called.
func (p *Program) NamesOf(routine *Statement) []string {
	const most = 16
	names := []string{routine.Name}
	for i := 0; i < min(len(names), most); i++ {
		names = append(names, p.otherNames[names[i]]...)
	}
	return names
}

// Routines lists those that a call by this name may reach.
func (p *Program) Routines(name string) []*Statement { return p.routines[name] }

// Class returns the class, the structure or the type that has a name, or nil.
func (p *Program) Class(name string) *Statement {
	class := cmp.Or(p.containers[name], p.containers[p.typeNames[name]])
	if class == nil || class.isModule() {
		return nil
	}
	return class
}

// ClassOf is the class that has the routine around a statement, or nil.
func (p *Program) ClassOf(s *Statement) *Statement {
	for ; s != nil; s = s.Parent {
		if s.Class != "" {
			return p.containers[s.Class]
		} else if s.Kind == Container && s.Name != "" && !s.isModule() {
			return s
		}
	}
	return nil
}

// Resolve returns what a name stands for at a statement, or nil if no file declares it.
func (p *Program) Resolve(name string, at *Statement) *Variable {
	for s := at; s != nil; s = s.Parent {
		for _, v := range slices.Backward(s.scope[name]) {
			if v.Statement.Start <= at.Start || v.Owner != nil {
				return v
			}
		}
		if v := p.inherited(name, s, 0); v != nil {
			return v
		}
	}
	return p.inHeaders[name]
}

// inherited finds a name that a scope has from its class, a base class or a module.
func (p *Program) inherited(name string, s *Statement, depth int) *Variable {
	const longestChain = 16
	in := func(other *Statement, name string) *Variable {
		if other == nil || other == s || depth > longestChain {
			return nil
		} else if declared := other.scope[name]; declared != nil {
			return declared[0]
		}
		return p.inherited(name, other, depth+1)
	}
	others := Words{s.Class}
	if colon := slices.Index(s.Words, ":"); s.Kind == Container && colon > 0 {
		others = s.Words[colon:]
	}
	for _, other := range others {
		if v := in(p.containers[other], name); v != nil {
			return v
		}
	}
	for _, use := range s.uses {
		module, original := usedAs(use.Words, name)
		if v := in(p.containers[module], original); v != nil && exports(p.containers[module], original, v) {
			return v
		}
	}
	return nil
}

// usedAs returns the module of a use statement, and its name for what is called so here. That may be "".
func usedAs(w Words, name string) (module, original string) {
	parts := w.From(max(1, slices.Index(w, "::")+1))
	switch at := slices.Index(parts, name); {
	case at > 0 && parts.At(at+1) == "=>":
		return parts.At(0), parts.At(at + 2)
	case at > 0 && parts.At(at-1) != "=>", at < 0 && !parts.Has("only"):
		return parts.At(0), name
	}
	return parts.At(0), ""
}

func exports(module *Statement, name string, v *Variable) bool {
	public := !v.IsPrivate
	for _, s := range module.Body {
		switch first := s.Words.At(0); {
		case s.Kind == Label:
			return public
		case oneOf(first, "public", "private") && s.Words.Has(name):
			return first == "public"
		case first == "private" && len(s.Words) == 1:
			public = v.Owner == module && v.Type.Has("public")
		}
	}
	return public
}

// Same reports whether two declarations are of one variable, as are a definition and an extern. Either may be nil.
func Same(a, b *Variable) bool {
	isShared := func(v *Variable) bool {
		return v != nil && v.Routine == nil && v.Owner == nil && !v.IsStatic && !v.IsMacro
	}
	return a == b || isShared(a) && isShared(b) && a.Name == b.Name
}

// Assignment gives a variable, or a part of one, a value.
type Assignment struct {
	At     *Statement
	Target Words
	Value  Words // nil where it follows from the old one, as in i++
}

var changes = Set("+= -= *= /= %= &= |= ^= <<= >>= ++ --")

// IsAssigned reports whether the words between two indices are given a value.
func (w Words) IsAssigned(start, end int) bool {
	return w.At(end) == "=" || changes[w.At(end)] || oneOf(w.At(start-1), "++", "--")
}

// Assignments lists those in a statement's own words, with its initializers and its swaps.
// In Fortran, they are only those of pointers.
func (s *Statement) Assignments() (list []Assignment) {
	w, fortran := s.Words, s.File.IsFortran()
	for _, v := range s.Declares {
		if len(v.Value) > 0 && !v.IsMacro {
			list = append(list, Assignment{s, Words{v.Name}, v.Value})
		}
	}
	if s.Kind == Directive || s.Kind == Preprocessor || s.Kind == Container {
		return list
	}
	for i, word := range w {
		if !IsName(word) || w.IsSelected(i, fortran) && w.At(i-2) != "std" || s.declares(word) && w.At(i+1) == "=" {
			continue
		}
		start, end := w.PathAt(i, fortran)
		if !fortran && w.At(start-1) == "*" && !w.EndsOperand(start-2) {
			start--
		}
		if (w.At(end) == "=" && !fortran || w.At(end) == "=>") && s.Kind != Routine {
			list = append(list, Assignment{s, w[start:end], w.operand(end + 1)})
		} else if !fortran && s.Kind != Routine && w.IsAssigned(start, end) {
			list = append(list, Assignment{s, w[start:end], nil})
		}
	}
	for _, c := range s.Calls() {
		sides := c.Arguments
		if len(sides) == 1 && c.Object != nil {
			sides = []Words{c.Object, sides[0]}
		}
		switch {
		case oneOf(c.Name, "move_alloc", "c_f_pointer") && len(sides) > 1:
			list = append(list, Assignment{s, sides[1], sides[0]})
		case c.Name == "swap" && len(sides) > 1:
			list = append(list, Assignment{s, sides[0], sides[1]}, Assignment{s, sides[1], sides[0]})
		case s.Kind == Routine && c.Name != s.Name && len(c.Arguments) == 1: // a constructor's u(p)
			list = append(list, Assignment{s, Words{"this", "->", c.Name}, c.Arguments[0]})
		}
	}
	return list
}

func (s *Statement) declares(name string) bool {
	return slices.ContainsFunc(s.Declares, func(v *Variable) bool { return v.Name == name })
}

// operand returns the words from an index up to a comma, a semicolon, or a bracket that closes.
func (w Words) operand(start int) Words {
	depth := 0
	for i := start; i < len(w); i++ {
		depth += nesting(w[i])
		if depth < 0 || depth == 0 && oneOf(w[i], ",", ";") {
			return w[start:i]
		}
	}
	return w.From(start)
}

// AssignmentsTo lists those of a routine that give a whole variable a value.
func (p *Program) AssignmentsTo(v *Variable, routine *Statement) []Assignment {
	if routine == nil {
		return nil
	}
	if p.assignments[routine] == nil {
		byVariable := map[*Variable][]Assignment{}
		routine.Each(func(s *Statement) {
			for _, a := range s.Assignments() {
				if target := p.Expression(a.Target, s); len(target) == 1 && target[0].Variable != nil {
					byVariable[target[0].Variable] = append(byVariable[target[0].Variable], a)
				}
			}
		})
		p.assignments[routine] = byVariable
	}
	return p.assignments[routine][v]
}

// Call is a name with parentheses after it, or the declaration of an object.
type Call struct {
	Name      string
	Object    Words // before a method's name; a pointer has a * before it
	Arguments []Words
}

// Calls lists those in a statement's own words.
func (s *Statement) Calls() (calls []Call) {
	w, fortran := s.Words, s.File.IsFortran()
	for _, v := range s.Declares {
		if !v.IsPointer && !v.IsMacro && v.Parameter == 0 && !fortran && !cNumbers[v.Type.Last()] {
			calls = append(calls, Call{v.Type.Last(), Words{v.Name}, v.Value.Split(",")})
		}
	}
	for i, word := range w {
		open := i + 1
		if !fortran && IsName(word) {
			open = w.AfterAngles(open)
		}
		isBare := fortran && w.At(0) == "call" && i == len(w)-1 // it has no parentheses
		if !IsName(word) || w.At(open) != "(" && !isBare || s.declares(word) {
			continue
		}
		c := Call{Name: word}
		if inside, _ := w.Group(open); len(inside) > 0 && !isBare {
			c.Arguments = inside.Split(",")
		}
		if start, _ := w.PathAt(i, fortran); start < i && w[i-1] != "::" {
			c.Object = w[start : i-1]
		}
		if w.At(i-1) == "->" {
			c.Object = slices.Concat(Words{"*"}, c.Object)
		}
		calls = append(calls, c)
	}
	return calls
}

// Argument returns what the call passes for a parameter, or nil.
func (c Call) Argument(parameter *Variable) Words {
	arguments := c.Arguments
	if parameter.Statement.File.IsFortran() {
		if c.Object != nil {
			arguments = append([]Words{c.Object}, arguments...)
		}
		for i, a := range arguments {
			if a.At(1) == "=" && a[0] == parameter.Name {
				return a[2:]
			} else if a.At(1) == "=" && i+1 == parameter.Parameter {
				arguments = nil
			}
		}
	}
	if parameter.Parameter > len(arguments) {
		return nil
	}
	return arguments[parameter.Parameter-1]
}

// CallsOf lists a statement's calls that may be those of a routine which it is known to call.
func (p *Program) CallsOf(routine, s *Statement) []Call {
	all := s.Calls()
	isOthers := func(c Call) bool { return !slices.Contains(p.routines[c.Name], routine) }
	byName := slices.DeleteFunc(slices.Clone(all), isOthers)
	if len(byName) > 0 {
		return byName
	}
	// It is called through a variable: a pointer to it, or an object with operator().
	all = slices.DeleteFunc(all, func(c Call) bool { return p.Resolve(c.Name, s) == nil })
	for i, c := range all {
		if routine.Name == "operator" {
			all[i].Object = Words{c.Name}
		}
	}
	return all
}
