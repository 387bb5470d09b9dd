package outline

import (
	"slices"
	"strings"
)

// Variable is a declared name, or a macro.
type Variable struct {
	Name      string
	Statement *Statement // that declares it
	Routine   *Statement // whose own it is; nil for a global, a member or a macro
	Owner     *Statement // the class, type or module that has it
	Parameter int        // its place among its routine's, from 1
	Type      Words      // without qualifiers; in Fortran with its attributes
	Bounds    Words
	Rank      int   // how many subscripts lead to a value of its Type
	Value     Words // that it begins with, or a macro's text

	IsPointer   bool // or what else may refer to other memory: a reference, an auto, a dummy argument
	IsReference bool
	IsStatic    bool // it outlasts its routine, or is its file's alone
	IsPrivate   bool
	IsMacro     bool
}

var (
	cNumbers = Set(`int long short unsigned signed size_t ssize_t ptrdiff_t int32_t int64_t uint32_t uint64_t
		double float char bool _Bool void`)
	cQualifiers = Set(`const constexpr static extern register volatile mutable inline restrict __restrict __restrict__
		struct typename thread_local ::`)
	cKeywords = Set(`return goto else delete new throw case using typedef sizeof namespace class enum friend template
		operator co_return co_yield co_await`)
	fortranTypes = Set("integer real double doubleprecision complex logical character type class")
)

// IsMember reports whether it belongs to a class or a type.
func (v *Variable) IsMember() bool { return v.Owner != nil && !v.Owner.isModule() }

func (s *Statement) isModule() bool {
	return s.Kind == Container && strings.HasSuffix(s.Words.At(0), "module")
}

// declare enters what a statement declares into its scope. Its parent and its earlier siblings have been done.
func (s *Statement) declare() {
	holder := s.Parent
	switch w := s.Words; {
	case s.Kind == Preprocessor && w.At(0) == "define" && len(w) > 1:
		s.Declares, holder = []*Variable{{Name: w[1], Value: w[2:], IsMacro: true}}, s.File.Top
	case s.File.IsFortran():
		holder = s.declareFortran()
	case s.Kind == Simple:
		s.Declares = cDeclarations(w, holder.Kind == Container)
	case s.Kind == Loop || s.Kind == Branch:
		inside, _ := w.Group(1)
		s.Declares, holder = cDeclarations(inside.Split(";")[0], false), s
	case s.Kind == Routine:
		s.Declares, holder = cParameters(w), s
	}
	for len(s.Declares) > 0 && holder.Kind == Container && holder.Name == "" && !holder.Words.Has("struct", "interface") &&
		holder.Parent != nil {
		holder = holder.Parent // a namespace's are its file's
	}
	for _, v := range s.Declares {
		holder.enter(v, s)
	}
}

func (s *Statement) enter(v *Variable, declaration *Statement) {
	v.Statement = declaration
	if s.Kind != Container {
		v.Routine = s.Routine()
	} else if s.Parent != nil {
		v.Owner, v.IsPrivate = s, v.IsPrivate || isPrivate(declaration)
	}
	if s.scope == nil {
		s.scope = map[string][]*Variable{}
	}
	s.scope[v.Name] = append(s.scope[v.Name], v)
}

// isPrivate reports whether C++ keeps a member from the code outside its class.
func isPrivate(s *Statement) bool {
	if s.File.IsFortran() {
		return false
	}
	for _, earlier := range slices.Backward(s.Parent.Body[:s.Index]) {
		if earlier.Kind == Label {
			return earlier.Words[0] != "public"
		} else if len(earlier.Declares) > 0 {
			return earlier.Declares[0].IsPrivate
		}
	}
	return s.Parent.Words.At(0) == "class"
}

func cParameters(head Words) (list []*Variable) {
	open := slices.Index(head, "(")
	if head.At(open-1) == "operator" && head.At(open+2) == "(" {
		open += 2
	}
	if open < 0 {
		return nil
	}
	inside, _ := head.Group(open)
	for place := 1; len(inside) > 0; place++ {
		_, end := cType(inside) // whose template arguments may have commas
		end += len(inside[end:].Split(",")[0])
		for _, v := range cDeclarations(inside[:end], false) {
			v.Parameter, v.Value = place, nil
			v.IsPointer = v.IsPointer || len(v.Bounds) > 0
			list = append(list, v)
		}
		inside = inside.From(end + 1)
	}
	return list
}

// cDeclarations understands a type's words followed by declarators such as *p = q and a[n].
// Outside a routine, parentheses after a name make it a function's.
func cDeclarations(w Words, outside bool) (list []*Variable) {
	names, end := cType(w)
	if len(names) == 0 {
		return nil
	}
	for _, declarator := range w.From(end).Split(",") {
		v := &Variable{Type: names, IsStatic: w[:end].Has("static"), IsPointer: names.Has("auto")}
		rest, understood := v.readDeclarator(declarator)
		if !understood || outside && rest.At(0) == "(" {
			break
		}
		v.Value = rest.From(1)
		if rest.Is(0, "(", "{") {
			v.Value, _ = rest.Group(0)
		}
		list = append(list, v)
	}
	return list
}

// cType returns the names in the type that the words begin with, without
// its qualifiers and its template arguments, and the index after the type.
func cType(w Words) (names Words, end int) {
	for ; end < len(w); end++ {
		word := w[end]
		// After a first name, another is the variable's, unless it is as in unsigned int or a::b.
		continuesType := len(names) == 0 || cNumbers[word] || w.At(end-1) == "::"
		switch {
		case word == "<" && len(names) > 0 && w.AfterAngles(end) > end:
			end = w.AfterAngles(end) - 1
		case cQualifiers[word]:
		case cKeywords[word] || !IsName(word) || !continuesType:
			return names, end
		default:
			names = append(names, word)
		}
	}
	return names, end
}

// readDeclarator returns the words of the initializer.
func (v *Variable) readDeclarator(w Words) (rest Words, understood bool) {
	inside, next := w.Group(0)
	if w.At(0) == "(" && inside.At(0) == "*" && w.Is(next, "[", "(") {
		_, next = w.Group(next)
		v.Rank++
		w = slices.Concat(inside, w[next:])
	}
	i := 0
	for ; oneOf(w.At(i), "*", "&", "&&") || cQualifiers[w.At(i)]; i++ {
		v.IsPointer = v.IsPointer || !cQualifiers[w[i]]
		v.IsReference = v.IsReference || w[i][0] == '&'
		if w[i] == "*" {
			v.Rank++
		}
	}
	if !IsName(w.At(i)) || cKeywords[w[i]] {
		return nil, false
	}
	v.Name = w[i]
	end := i + 1
	for w.At(end) == "[" {
		_, end = w.Group(end)
		v.Bounds = w[i+1 : end]
		v.Rank++
	}
	return w.From(end), oneOf(w.At(end), "", "=", "(", "{", ":")
}

// declareFortran returns the scope.
func (s *Statement) declareFortran() *Statement {
	switch w := s.Words; {
	case s.Kind == Simple && w.At(0) == "use" && !w.Assigns():
		s.Parent.uses = append(s.Parent.uses, s)
	case s.Kind == Simple:
		s.Declares = slices.DeleteFunc(fortranDeclarations(w), func(v *Variable) bool {
			// A dummy argument is known already, and an attribute may have a statement of its own.
			known := s.Parent.scope[v.Name]
			if len(known) > 0 {
				k := known[0]
				k.Type = slices.Concat(k.Type, v.Type)
				k.Bounds = slices.Concat(k.Bounds, v.Bounds)
				k.IsPointer = k.IsPointer || v.IsPointer
			}
			return len(known) > 0
		})
	case s.Kind == Routine:
		inside, _ := w.Group(slices.Index(w, s.Name) + 1)
		for i, dummy := range inside.Split(",") {
			s.Declares = append(s.Declares, &Variable{Name: dummy.At(0), Parameter: i + 1, IsPointer: true, IsReference: true})
		}
		return s
	case w.At(0) == "associate":
		inside, _ := w.Group(1)
		for _, name := range inside.Split(",") {
			s.Declares = append(s.Declares, &Variable{Name: name.At(0), Value: name.From(2), IsPointer: true})
		}
		return s
	}
	return s.Parent
}

// fortranDeclarations understands a type and its attributes, followed by entities such as a(n) and n = 4.
func fortranDeclarations(w Words) (list []*Variable) {
	attributes, entities := cutFortranDeclaration(w)
	for _, entity := range entities.Split(",") {
		if !IsName(entity.At(0)) {
			continue
		}
		v := &Variable{Name: entity[0], Type: attributes, IsPointer: attributes.Has("pointer")}
		v.IsStatic = attributes.Has("save") || entity.Assigns()
		v.IsPrivate = attributes.Has("private")
		if entity.At(1) == "(" {
			v.Bounds, _ = entity.Group(1)
		} else if i := slices.Index(attributes, "dimension"); i >= 0 {
			v.Bounds, _ = attributes.Group(i + 1)
		}
		list = append(list, v)
	}
	return list
}

func cutFortranDeclaration(w Words) (attributes, entities Words) {
	end := 1
	switch parts := w.Split("::"); {
	case !fortranTypes[w.At(0)] && !oneOf(w.At(0), "pointer", "dimension", "allocatable", "target"):
		return nil, nil
	case len(parts) == 2:
		return parts[0], parts[1]
	case w.Assigns(), w.Has("=>"):
		return nil, nil
	case w.At(1) == "*": // real*8
		end = min(3, len(w))
	case oneOf(w.At(1), "(", "precision"):
		_, end = w.Group(1)
	}
	return w[:end], w[end:]
}
