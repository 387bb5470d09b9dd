package hoist

import "slices"

// This file has the part of a walk that follows target constructs and the code of their kernels.

// direction says which ways an array is copied.
type direction struct{ to, from bool }

var directions = map[string]direction{"alloc": {}, "to": {to: true}, "from": {from: true}, "tofrom": {true, true}}

// String is the map type.
func (d direction) String() string {
	for name, other := range directions {
		if d == other {
			return name
		}
	}
	return ""
}

func (d direction) or(other direction) direction {
	return direction{d.to || other.to, d.from || other.from}
}

// mapping is an array that a construct in the loop maps, and that no data region in the loop holds already.
type mapping struct {
	direction
	file      *file
	construct *statement
	variable  *variable // as the construct names it
	section   []term    // what follows the name, such as [0:n]
	writtenAt string    // a statement of a kernel that may write it
}

// These clauses of a target construct neither move data nor change when and where it runs.
var plainClauses = set(`num_teams thread_limit num_threads collapse schedule dist_schedule
	simdlen safelen order bind proc_bind`)

// These give a kernel its own copy of a variable.
var privateClauses = set("private firstprivate lastprivate reduction linear")

// directive follows a target or target data construct. Any other directive is an obstacle.
func (k *walk) directive(s *statement, in *scope) {
	name := directiveName(s.words)
	if name.at(0) != "target" || standsAlone(s.words) {
		k.cannotFollow(UnknownDirective, name.String(), in, s)
		return
	}
	outer := len(k.held)
	defer func() { k.held = k.held[:outer] }()
	private := k.clauses(s.words[len(name):], s, in)
	if name.at(1) == "data" {
		k.body(s, in)
		return
	}
	for _, child := range s.body {
		child.each(func(inner *statement) { k.onDevice(inner, s, in, private) })
	}
}

// clauses takes those of a construct, and returns the names of which its kernel has its own copies.
func (k *walk) clauses(w words, s *statement, in *scope) (private []string) {
	for len(w) > 0 {
		clause := w[0]
		var inside words
		next := 1
		if w.at(1) == "(" {
			inside, next = w.group(1)
		}
		w = w.from(next)
		switch {
		case oneOf(clause, ",", "shared", "default"):
		case clause == "map":
			k.mapClause(inside, s, in)
		case plainClauses[clause], privateClauses[clause]:
			private = append(private, k.hostClause(clause, inside, s, in)...)
		default:
			k.cannotFollow(UnknownClause, clause, in, s)
		}
	}
	return private
}

// hostClause takes a clause whose variables the host reads or gets back, and returns those that it makes private.
func (k *walk) hostClause(clause string, inside words, s *statement, in *scope) (private []string) {
	for _, t := range in.terms(inside) {
		if t.variable == nil {
			continue
		}
		k.noteUse(t.variable, s, in)
		if privateClauses[clause] {
			private = append(private, t.word)
		}
		if oneOf(clause, "lastprivate", "reduction", "linear") {
			t.variable.assign()
		}
	}
	return private
}

// mapClause takes what is between the parentheses of a map clause.
func (k *walk) mapClause(inside words, s *statement, in *scope) {
	d := directions["tofrom"]
	if parts := inside.split(":"); len(parts) > 1 {
		var known bool
		d, known = directions[parts[0].String()]
		if !known {
			k.cannotFollow(UnknownMapType, parts[0].String(), in, s)
		}
		inside = inside.from(len(parts[0]) + 1)
	}
	for _, item := range inside.split(",") {
		v := in.find(item.at(0))
		switch {
		case v == nil || item.has(".", "->", "%") && item.at(1) != "[":
			k.cannotFollow(UnknownCode, item.String(), in, s)
		case v.scalar:
			if d.from {
				v.assign()
			}
		default:
			k.hold(&mapping{direction: d, file: in.file, construct: s, variable: v, section: in.terms(item[1:])})
		}
	}
}

// holder returns the mapping that has an array on the device now, if there is one.
func (k *walk) holder(v *variable) *mapping {
	if i := slices.IndexFunc(k.held, func(m *mapping) bool { return m.variable.root() == v.root() }); i >= 0 {
		return k.held[i]
	}
	return nil
}

// hold notes a mapping, unless a data region around it has the array on the device already.
func (k *walk) hold(m *mapping) {
	// One construct may name an array twice, as two parameters or in two clauses.
	if holder := k.holder(m.variable); holder == nil || holder.construct == m.construct {
		k.held = append(k.held, m)
		k.mappings = append(k.mappings, m)
	}
}

// onDevice notes the arrays that a statement of a kernel maps implicitly, and those that it may write.
func (k *walk) onDevice(s, construct *statement, in *scope, private []string) {
	w := s.words
	fortran := in.file.fortran
	if s.kind == preprocessor {
		k.cannotFollow(UnknownCode, "#"+w.at(0), in, s)
	}
	for i, name := range w {
		if !w.isVariable(i, fortran) || s.kind == directive || slices.Contains(private, name) {
			continue
		}
		v := in.find(name)
		m, isMacro := in.file.macros[name]
		if isMacro && !m.isNumber {
			k.cannotFollow(UnknownMacro, name, in, s)
		} else if v == nil && w.at(i+1) == "(" && !k.isHarmless(w, i, in) {
			if _, r := k.routine(in.file, name); r == nil { // it may be a header's macro
				k.cannotFollow(UnknownCode, name, in, s)
			}
		}
		if v == nil || v.scalar {
			continue
		}
		if k.holder(v) == nil && v.array {
			implicit := direction{to: true, from: fortran || !v.constant}
			k.hold(&mapping{direction: implicit, file: in.file, construct: construct, variable: v})
		}
		if holder := k.holder(v); holder == nil {
			k.cannotFollow(UnmappedVariable, name, in, s)
		} else if holder.writtenAt == "" && !v.constant && k.mayWrite(w, i, v, in) {
			holder.writtenAt = where(in.file, s.first)
		}
	}
}

// mayWrite reports whether the array at an index is anything but read.
func (k *walk) mayWrite(w words, start int, v *variable, in *scope) bool {
	fortran := in.file.fortran
	end := start + 1
	subscripts := 0
	for w.at(end) == "[" || fortran && w.at(end) == "(" {
		_, end = w.group(end)
		subscripts++
	}
	switch {
	case k.mayBeReference(w, start, end, in):
		return true
	case fortran:
		return w.at(end) == "=" || w.at(start-1) == "=>"
	case oneOf(w.at(end), ".", "->"): // a member may be an array, or a function
		return true
	}
	return subscripts < max(v.rank, 1) || isChanged(w, start, end)
}

// mayBeReference reports whether the expression from start up to end is a whole argument of a call that could write it.
func (k *walk) mayBeReference(w words, start, end int, in *scope) bool {
	open := w.enclosing(start)
	if w.at(open) != "(" || !isName(w.at(open-1)) || k.isHarmless(w, open-1, in) {
		return false
	}
	if callee := in.find(w[open-1]); callee != nil && callee.array { // so it is a subscript
		return false
	}
	begins := start == open+1 || oneOf(w.at(start-1), ",", "=")
	return begins && oneOf(w.at(end), ")", ",")
}
