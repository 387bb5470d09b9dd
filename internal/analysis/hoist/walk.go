package hoist

import (
	"slices"
)

var (
	// These neither keep nor write their arguments, and reach no memory of the program's.
	pureC = set(`if else for while do switch sizeof sqrt sqrtf fabs fabsf abs exp expf log logf pow powf sin sinf cos cosf tan tanh atan atan2
		floor ceil fmin fmax fminf fmaxf fmod min max printf fprintf puts putchar fflush exit abort assert omp_get_wtime clock
		omp_get_team_num omp_get_num_teams omp_get_thread_num omp_get_num_threads static_cast`)
	pureFortran = set(`if elseif while case print write flush sqrt abs exp log sin cos tan tanh atan atan2 min max mod modulo real dble int nint sign merge
		sum maxval minval size lbound ubound omp_get_wtime omp_get_team_num omp_get_num_teams omp_get_thread_num omp_get_num_threads`)
	harmlessC       = set("break continue return true false NULL nullptr stdout stderr std cout cerr endl M_PI const")
	harmlessFortran = set("do then else select default exit cycle continue return stop error call contains implicit none")
)

// use is a statement in which the host names a variable.
type use struct {
	variable *variable
	where    string
}

// walk follows all that one loop runs, through the calls, and notes what the host and the device do there.
type walk struct {
	*program
	loop  *statement
	names *scope // at the loop
	// apart reports whether two parameters of the loop's function are known to be different arrays.
	apart func(a, b string) bool

	uses     []use
	mappings []*mapping
	held     []*mapping // by the data regions around the statement
	obstacle *Refusal   // the first thing that could not be followed
	calls    []*statement
	steps    int
}

func where(f *file, line int) string { return Line{f.name, line}.String() }

func (k *walk) cannotFollow(reason Reason, name string, in *scope, s *statement) {
	if k.obstacle == nil {
		k.obstacle = &Refusal{Reason: reason, Name: name, At: where(in.file, s.first)}
	}
}

func (k *walk) statement(s *statement, in *scope) {
	const mostSteps = 20000
	if k.steps++; k.steps > mostSteps {
		k.cannotFollow(TooMuchCode, "", in, s)
		return
	}
	switch s.kind {
	case preprocessor:
		k.cannotFollow(UnknownCode, "#"+s.words.at(0), in, s)
	case routine, container:
		if !in.file.fortran {
			k.cannotFollow(UnknownLambda, "", in, s)
		}
	case directive:
		k.directive(s, in)
	case simple:
		k.simple(s, in)
		k.body(s, in)
	case otherPragma:
		k.body(s, in)
	default:
		in = in.inner()
		k.simple(s, in)
		k.body(s, in)
	}
}

func (k *walk) body(s *statement, in *scope) {
	for _, child := range s.body {
		k.statement(child, in)
	}
}

// simple takes a statement's own words.
func (k *walk) simple(s *statement, in *scope) {
	w, fortran := s.words, in.file.fortran
	if len(k.calls) == 0 && (w.has("return") || fortran && w.has("exit", "cycle") && !words{w[len(w)-1]}.has("exit", "cycle")) {
		k.cannotFollow(UnknownJump, "", in, s)
	}
	if fortran && (w.at(0) == "use" || w.at(0) == "implicit") {
		k.use(in, s)
		return
	}
	declared := in.file.ownDeclarations(s)
	for _, d := range declared {
		k.declare(d, s, in)
	}
	if len(declared) == 0 {
		k.expression(w, s, in)
	} else if s.kind != simple {
		head, _ := w.group(1)
		k.expression(head.from(len(head.split(";")[0].split(":")[0])), s, in)
	}
}

func (k *walk) declare(d declaration, s *statement, in *scope) {
	if dummy := in.names[d.name]; in.file.fortran && dummy != nil && dummy.parameter && !dummy.outer {
		d.parameter, d.value = true, dummy.value
		*dummy = *d.variable
		return
	}
	if !in.file.fortran {
		k.expression(d.bounds, s, in)
	}
	if d.reference {
		k.cannotFollow(UnknownReference, d.name, in, s)
	}
	if !d.array && !s.words.has("static") {
		d.value = in.terms(d.initial)
	}
	if d.rank == 0 || d.root() == d.variable { // copying a pointer is no use of its array
		k.expression(d.initial, s, in)
	}
	d.ownMemory = d.ownMemory && (d.array || !isSetAgain(s.parent, s, d.name))
	in.names[d.name] = d.variable
}

// expression takes words that the host evaluates.
func (k *walk) expression(w words, s *statement, in *scope) {
	fortran := in.file.fortran
	for i := 0; i < len(w); i++ {
		if !w.isVariable(i, fortran) {
			continue
		}
		name := w[i]
		m, isMacro := in.file.macros[name]
		switch v := in.find(name); {
		case isMacro && !m.isNumber:
			k.cannotFollow(UnknownMacro, name, in, s)
		case isMacro:
		case v != nil && (w.at(i+1) != "(" || fortran && v.array):
			k.uses = append(k.uses, use{v.root(), where(in.file, s.first)})
			if fortran && w.at(i+1) == "=" || !fortran && isChanged(w, i, i+1) {
				v.assign()
			}
		case k.isHarmless(w, i, in):
		case fortran && w.at(i+1) == "=" && w.enclosing(i) >= 0 && !slices.Contains([]string{"err", "end", "eor", "iostat"}, name): // a keyword
		case (v == nil || fortran) && (w.at(i+1) == "(" || w.at(i-1) == "call") && k.call(w, i, s, in):
			if w.at(i+1) == "(" {
				_, next := w.group(i + 1)
				i = next - 1
			}
		default:
			k.cannotFollow(UnknownCode, name, in, s)
			k.passUnknown(w, i, in)
		}
	}
}

// passUnknown assumes that a Fortran procedure which cannot be followed sets all the variables that it is given.
func (k *walk) passUnknown(w words, i int, in *scope) {
	for _, t := range in.terms(w[i:]) {
		if t.variable != nil && in.file.fortran {
			t.variable.assign()
		}
	}
}

// assign notes a change, which for one of Fortran's dummy arguments is the caller's too.
func (v *variable) assign() {
	if v.assigned = true; v.file.fortran && v.root() != v {
		v.value[0].variable.assign()
	}
}

// isHarmless reports whether a name is a keyword, a type, or a function of the language that is known to be pure.
func (k *walk) isHarmless(w words, i int, in *scope) bool {
	name := w[i]
	if in.file.fortran && harmlessFortran[name] || !in.file.fortran && (harmlessC[name] || cIntegers[name] || cOthers[name]) {
		return true
	}
	if in.file.fortran && !pureFortran[name] || !in.file.fortran && !pureC[name] {
		return false
	}
	_, own := k.routine(in.file, name)
	return own == nil
}

// call follows the call whose name is at an index, if its routine is at hand.
func (k *walk) call(w words, at int, s *statement, in *scope) bool {
	f, r := k.routine(in.file, w[at])
	if r == nil || slices.Contains(k.calls, r) || len(k.calls) > deepest {
		return false
	}
	var arguments []words
	if inside, _ := w.group(at + 1); w.at(at+1) == "(" && len(inside) > 0 {
		arguments = inside.split(",")
	}
	parameters := f.parameters(r)
	if len(parameters) != len(arguments) || slices.ContainsFunc(parameters, func(d declaration) bool { return d.variable == nil }) ||
		f.fortran && slices.ContainsFunc(arguments, func(a words) bool { return a.at(1) == "=" }) {
		return false
	}
	names := k.outside(f, r).inner()
	for i, d := range parameters {
		value := in.terms(arguments[i])
		d.parameter, d.value, names.names[d.name] = true, value, d.variable
		// Whatever its type is called, what is made of a number cannot lead to an array.
		if !f.fortran && d.rank == 0 && len(value) == 1 && (isNumber(value[0].word) || value[0].variable != nil && value[0].variable.scalar) {
			d.scalar = true
		}
		switch plain := len(value) == 1 && value[0].variable != nil; {
		case d.reference && plain:
			names.names[d.name] = value[0].variable
		case d.reference:
			k.cannotFollow(UnknownReference, d.name, in, s)
			fallthrough
		case !plain || !f.fortran && d.rank == 0: // a structure is copied
			k.expression(arguments[i], s, in)
		}
	}
	if result := slices.Index(r.words, "function"); f.fortran && result >= 0 {
		names.names[r.name] = &variable{name: r.name, file: f, scalar: true}
	}
	before := k.scopes[r]
	k.calls, k.scopes[r] = append(k.calls, r), names // for the routines that it contains
	k.body(r, names)
	k.calls, k.scopes[r] = k.calls[:len(k.calls)-1], before
	return true
}
