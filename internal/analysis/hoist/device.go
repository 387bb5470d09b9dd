package hoist

import (
	"slices"
)

// direction says which ways an array is copied.
type direction struct{ to, from bool }

var directions = map[string]direction{"alloc": {}, "to": {to: true}, "from": {from: true}, "tofrom": {true, true}}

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
var plainClauses = set("num_teams thread_limit num_threads collapse schedule dist_schedule simdlen safelen order bind proc_bind default shared")

// These give a kernel its own copy of a variable.
var privateClauses = set("private firstprivate lastprivate reduction linear")

func (k *walk) directive(s *statement, in *scope) {
	name := directiveName(s.words)
	if name.at(0) != "target" || standsAlone(s.words) {
		k.cannotFollow(UnknownDirective, name.String(), in, s)
		return
	}
	outer := len(k.held)
	defer func() { k.held = k.held[:outer] }()
	var private []string
	for w := s.words[len(name):]; len(w) > 0; {
		clause, inside, next := w[0], words(nil), 1
		if w.at(1) == "(" {
			inside, next = w.group(1)
		}
		switch w = w.from(next); {
		case clause == ",", clause == "shared", clause == "default":
		case clause == "map":
			k.mapClause(inside, s, in)
		case plainClauses[clause], privateClauses[clause]:
			for _, t := range in.terms(inside) {
				if t.variable == nil {
					continue
				}
				k.uses = append(k.uses, use{t.variable.root(), where(in.file, s.first)})
				if privateClauses[clause] {
					private = append(private, t.word)
				}
				if privateClauses[clause] && clause != "firstprivate" && clause != "private" {
					t.variable.assign()
				}
			}
		default:
			k.cannotFollow(UnknownClause, clause, in, s)
		}
	}
	if name.at(1) == "data" {
		k.body(s, in)
		return
	}
	for _, child := range s.body {
		child.each(func(inner *statement) { k.onDevice(inner, s, in, private) })
	}
}

func (k *walk) mapClause(inside words, s *statement, in *scope) {
	d := directions["tofrom"]
	if parts := inside.split(":"); len(parts) > 1 {
		var known bool
		if d, known = directions[parts[0].String()]; !known {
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

func (k *walk) hold(m *mapping) {
	// One construct may name an array twice, as two parameters or in two clauses.
	if holder := k.holder(m.variable); holder == nil || holder.construct == m.construct {
		k.held, k.mappings = append(k.held, m), append(k.mappings, m)
	}
}

// onDevice notes the arrays that a statement of a kernel maps implicitly, and those that it may write.
func (k *walk) onDevice(s, construct *statement, in *scope, private []string) {
	w, fortran := s.words, in.file.fortran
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
			k.hold(&mapping{direction: direction{true, fortran || !v.constant}, file: in.file, construct: construct, variable: v})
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
	end, subscripts, fortran := start+1, 0, in.file.fortran
	for {
		if next := w.at(end); next == "[" || fortran && next == "(" {
			_, end = w.group(end)
			subscripts++
		} else if !fortran && (next == "." || next == "->") {
			return true // a member may be an array, or a function
		} else {
			break
		}
	}
	if open := w.enclosing(start); w.at(open) == "(" && isName(w.at(open-1)) && !k.isHarmless(w, open-1, in) {
		// An argument may be a reference, unless it is a subscript or a part of an expression.
		callee := in.find(w[open-1])
		if (callee == nil || !callee.array) && (start == open+1 || w.at(start-1) == "," || w.at(start-1) == "=") && (w.at(end) == ")" || w.at(end) == ",") {
			return true
		}
	}
	if fortran {
		return w.at(end) == "=" || w.at(start-1) == "=>"
	}
	return subscripts < max(v.rank, 1) || isChanged(w, start, end)
}
