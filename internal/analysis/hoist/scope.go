package hoist

import (
	"slices"
)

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

func (s *scope) find(name string) *variable {
	for ; s != nil; s = s.parent {
		if v, found := s.names[name]; found {
			return v
		}
	}
	return nil
}

func (s *scope) terms(w words) []term {
	terms := make([]term, len(w))
	for i, word := range w {
		if terms[i].word = word; w.isVariable(i, s.file.fortran) {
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
		d.file, d.line = f, line
	}
	return list
}

// ownDeclarations are those of a simple statement, or of the head of a loop or an if.
func (f *file) ownDeclarations(s *statement) []declaration {
	if s.kind == simple {
		return f.declarations(s.words, s.first)
	}
	if head, _ := s.words.group(1); !f.fortran && (s.kind == repetition || s.kind == block) {
		// A condition such as dt * u[0] > 1 only looks like a declaration. A true one has an initializer.
		if first := head.split(";")[0].split(":")[0]; s.words.at(0) == "for" || len(first.split("=")) > 1 {
			return f.declarations(first, s.first)
		}
	}
	return nil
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
			d.parameter, d.array, d.ownMemory = true, false, false
		}
		list = append(list, d)
	}
	return list
}

// program is the files of the stacks, with one variable for each of their globals.
type program struct {
	files  []*file
	scopes map[*statement]*scope // of containers, and of the routine with the loop
}

// scopeOf returns the names that a container or a routine declares or uses from modules, as the routines in it see them.
func (p *program) scopeOf(f *file, s *statement) *scope {
	if known := p.scopes[s]; known != nil {
		return known
	}
	names := &scope{file: f, names: map[string]*variable{}}
	if p.scopes[s] = names; s.parent != nil {
		names.parent = p.outside(f, s)
	}
	for _, child := range s.body {
		p.use(names, child)
		for _, d := range f.ownDeclarations(child) {
			if child.kind != simple || d.initial.at(0) == "(" && !child.words.has("=") { // a prototype
				continue
			}
			d.outer, d.global = true, true
			d.ownMemory = d.ownMemory && (f.fortran || d.array) // any file may set a pointer
			if _, twice := names.names[d.name]; twice {         // under #if, or extern before its definition
				names.names[d.name] = nil
			} else {
				names.names[d.name] = d.variable
			}
		}
	}
	return names
}

// outside returns the names around a routine or a container.
func (p *program) outside(f *file, s *statement) *scope {
	// A member may hide any global, and a lambda's captures are not followed.
	if !f.fortran && (s.words.at(slices.Index(s.words, s.name)-1) == "::" || s.parent.kind != container || s.parent.words.has("class", "struct")) {
		return &scope{file: f}
	}
	return p.scopeOf(f, s.parent)
}

// use adds the variables of the module that a use statement names.
func (p *program) use(into *scope, s *statement) {
	if !into.file.fortran || s.words.at(0) != "use" {
		return
	}
	for _, f := range p.files {
		for _, module := range f.top.body {
			if module.kind != container || module.name != s.words.at(1) {
				continue
			}
			restricts := slices.ContainsFunc(module.body, func(s *statement) bool { return s.words.has("private") })
			for name, v := range p.scopeOf(f, module).names {
				if listed := s.words.has(name); s.words.has("=>") || restricts && !listed {
					into.names[name] = nil
				} else if listed || !s.words.has("only") {
					into.names[name] = v
				}
			}
		}
	}
}

// scopeAt returns the names that hold before a statement.
func (p *program) scopeAt(f *file, at *statement) *scope {
	path := append([]*statement{at}, at.around()...)
	r := path[len(path)-1].parent
	if r == nil {
		return &scope{file: f}
	}
	names := p.outside(f, r).inner()
	p.scopes[r] = names
	var parameters []string
	for _, d := range f.parameters(r) {
		if d.variable != nil {
			d.outer, names.names[d.name], parameters = true, d.variable, append(parameters, d.name)
		}
	}
	declare := func(s *statement) {
		for _, d := range f.ownDeclarations(s) {
			d.outer, names.names[d.name] = true, d.variable
			d.parameter = f.fortran && slices.Contains(parameters, d.name)
			// A pointer that is set again, or whose address is taken, may lead anywhere.
			if !f.fortran && !d.array && isSetAgain(r, s, d.name) {
				d.ownMemory = false
			}
		}
	}
	for _, s := range slices.Backward(path) {
		declare(s.parent)
		for _, before := range s.parent.body[:slices.Index(s.parent.body, s)] {
			if p.use(names, before); before.kind == simple {
				declare(before)
			}
		}
	}
	// A parameter that is set again may lead to the function's own memory.
	for _, name := range parameters {
		if v := names.names[name]; v != nil && !f.fortran && isSetAgain(r, nil, name) {
			v.parameter = false
		}
	}
	return names
}

func isSetAgain(r, declared *statement, name string) (found bool) {
	r.each(func(s *statement) {
		for i, word := range s.words {
			found = found || s != declared && s != r && word == name && s.words.at(i+1) != "[" && s.words.at(i-1) != "*" && isChanged(s.words, i, i+1)
			found = found || word == name && s.words.has("swap")
		}
	})
	return found
}

// routine finds the one definition that a call in a file can mean.
func (p *program) routine(from *file, name string) (in *file, found *statement) {
	for _, group := range [][]*file{{from}, p.files} {
		count := 0
		for _, f := range group {
			f.top.each(func(s *statement) {
				if s.kind == routine && s.name == name && !s.parent.words.has("interface") && (f == from || !s.words.has("static")) {
					in, found, count = f, s, count+1
				}
			})
		}
		if count == 1 && in.fortran == from.fortran {
			return in, found
		} else if count > 0 {
			break
		}
	}
	return nil, nil
}
