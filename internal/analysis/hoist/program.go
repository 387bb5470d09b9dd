package hoist

import "slices"

// program is the files of the stacks, with one variable for each of their globals.
type program struct {
	files  []*file
	scopes map[*statement]*scope // of containers, and of the routine with the loop
}

func newProgram(files []*file) *program {
	return &program{files: files, scopes: map[*statement]*scope{}}
}

// scopeOf returns the names that a container or a routine declares or uses from modules,
// as the routines in it see them.
func (p *program) scopeOf(f *file, s *statement) *scope {
	if known := p.scopes[s]; known != nil {
		return known
	}
	names := &scope{file: f, names: map[string]*variable{}}
	p.scopes[s] = names
	if s.parent != nil {
		names.parent = p.outside(f, s)
	}
	for _, child := range s.body {
		p.useModule(names, child)
		for _, d := range f.ownDeclarations(child) {
			if child.kind != simple || d.initial.at(0) == "(" && !child.words.has("=") { // a prototype
				continue
			}
			d.outer = true
			d.global = true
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
	isMember := s.words.at(slices.Index(s.words, s.name)-1) == "::" || s.parent.words.has("class", "struct")
	isLambda := s.parent.kind != container
	if !f.fortran && (isMember || isLambda) {
		return &scope{file: f}
	}
	return p.scopeOf(f, s.parent)
}

// useModule adds the variables of the module that a use statement names.
func (p *program) useModule(into *scope, s *statement) {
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
	path := at.path()
	r := path[len(path)-1].parent
	if r == nil {
		return &scope{file: f}
	}
	names := p.outside(f, r).inner()
	p.scopes[r] = names
	var parameters []string
	for _, d := range f.parameters(r) {
		if d.variable != nil {
			d.outer = true
			names.names[d.name] = d.variable
			parameters = append(parameters, d.name)
		}
	}
	declare := func(s *statement) {
		for _, d := range f.ownDeclarations(s) {
			d.outer = true
			d.parameter = f.fortran && slices.Contains(parameters, d.name)
			// A pointer that is set again, or whose address is taken, may lead anywhere.
			if !f.fortran && !d.array && isSetAgain(r, s, d.name) {
				d.ownMemory = false
			}
			names.names[d.name] = d.variable
		}
	}
	for _, s := range slices.Backward(path) {
		declare(s.parent)
		for _, before := range s.earlier() {
			p.useModule(names, before)
			if before.kind == simple {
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

// isSetAgain reports whether any statement within another, apart from its declaration, may change a pointer of C.
func isSetAgain(within, declared *statement, name string) (found bool) {
	within.each(func(s *statement) {
		for i, word := range s.words {
			if word != name {
				continue
			}
			isElement := s.words.at(i+1) == "[" || s.words.at(i-1) == "*"
			changed := s != declared && s != within && !isElement && isChanged(s.words, i, i+1)
			found = found || changed || s.words.has("swap")
		}
	})
	return found
}

// routine finds the one definition that a call in a file can mean. It prefers that file's own.
func (p *program) routine(from *file, name string) (in *file, found *statement) {
	for _, group := range [][]*file{{from}, p.files} {
		count := 0
		for _, f := range group {
			f.top.each(func(s *statement) {
				defines := s.kind == routine && s.name == name && !s.parent.words.has("interface")
				if defines && (f == from || !s.words.has("static")) {
					in = f
					found = s
					count++
				}
			})
		}
		if count == 1 && in.fortran == from.fortran {
			return in, found
		}
		if count > 0 {
			break
		}
	}
	return nil, nil
}
