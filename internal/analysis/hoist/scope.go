package hoist

import "slices"

// variable is one declaration. A parameter that is passed by reference is the caller's variable.
type variable struct {
	name string
	file *file
	line int

	scalar, integer bool // of a built-in type, so that it cannot lead to an array
	array           bool // it can be mapped by its name alone
	ownMemory       bool // no other variable with its own memory overlaps it
	rank            int  // how many subscripts give an element
	constant        bool // its elements cannot be written
	parameter       bool
	global          bool
	assumedShape    bool // Fortran's (:), which may have gaps
	unmappable      bool

	outer    bool   // it is declared outside the loop
	value    []term // of one that is not: its initializer, or the argument that it was given
	assigned bool   // in the loop
}

// term is a word of an expression, with the variable that it names, if any.
type term struct {
	word     string
	variable *variable
}

// root follows a pointer back to the variable that it was copied from.
func (v *variable) root() *variable {
	for len(v.value) == 1 && v.value[0].variable != nil {
		v = v.value[0].variable
	}
	return v
}

// mayOverlap reports whether two variables might lead to the same memory.
func (v *variable) mayOverlap(other *variable) bool {
	// What a function has allocated or declared did not exist when it was called.
	newer := func(a, b *variable) bool { return a.ownMemory && !a.global && b.parameter }
	switch {
	case v == other:
		return true
	case v.scalar || other.scalar || newer(v, other) || newer(other, v):
		return false
	}
	return !v.ownMemory || !other.ownMemory || v.parameter && other.global || v.global && other.parameter
}

// scope holds the names of a block. Names are looked up outwards.
type scope struct {
	file   *file
	names  map[string]*variable // nil for a name that hides outer ones and cannot be followed
	parent *scope
}

func (s *scope) inner() *scope { return &scope{s.file, map[string]*variable{}, s} }

// find returns nil for a name that is not declared, or cannot be followed.
func (s *scope) find(name string) *variable {
	for ; s != nil; s = s.parent {
		if v, found := s.names[name]; found {
			return v
		}
	}
	return nil
}

// terms looks up the names in an expression.
func (s *scope) terms(w words) []term {
	terms := make([]term, len(w))
	for i, word := range w {
		terms[i].word = word
		if w.isVariable(i, s.file.fortran) {
			terms[i].variable = s.find(word)
		}
	}
	return terms
}

// declaration is a variable, with the expressions that are evaluated for it.
type declaration struct {
	*variable
	bounds, initial words
	reference       bool
}

// declarations returns nothing for a statement that declares no variable.
func (f *file) declarations(w words, line int) []declaration {
	read := cDeclarations
	if f.fortran {
		read = fortranDeclarations
	}
	list := read(w)
	for _, d := range list {
		d.file = f
		d.line = line
	}
	return list
}

// ownDeclarations are those of a simple statement, or of the head of a loop or an if.
func (f *file) ownDeclarations(s *statement) []declaration {
	if s.kind == simple {
		return f.declarations(s.words, s.first)
	}
	if f.fortran || s.kind != repetition && s.kind != block {
		return nil
	}
	first, _ := cutHead(s)
	// A condition such as dt * u[0] > 1 only looks like a declaration. A true one has an initializer.
	if s.words.at(0) == "for" || first.assigns() {
		return f.declarations(first, s.first)
	}
	return nil
}

// cutHead returns the part of a loop's or an if's parentheses that may declare variables, and the rest.
func cutHead(s *statement) (first, rest words) {
	head, _ := s.words.group(1)
	first = head.split(";")[0].split(":")[0]
	return first, head.from(len(first))
}

// parameters has an entry for each of a routine's, whose variable is nil if it is not understood.
func (f *file) parameters(r *statement) (list []declaration) {
	open := slices.Index(r.words, r.name) + 1
	inside, _ := r.words.group(open)
	if r.words.at(open) != "(" || len(inside) == 0 || inside.String() == "void" {
		return nil
	}
	for _, w := range inside.split(",") {
		var d declaration
		if f.fortran {
			d.variable = &variable{name: w.at(0), file: f}
		} else if found := f.declarations(w, r.first); len(found) == 1 {
			d = found[0]
			d.parameter = true
			d.array = false // whatever its brackets say, it is a pointer
			d.ownMemory = false
		}
		list = append(list, d)
	}
	return list
}
