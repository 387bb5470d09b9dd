package hoist

import "slices"

// These neither keep nor write their arguments, and reach no memory of the program's.
var (
	pureC = set(`if else for while do switch sizeof static_cast
		sqrt sqrtf fabs fabsf abs exp expf log logf pow powf sin sinf cos cosf tan tanh atan atan2
		floor ceil fmin fmax fminf fmaxf fmod min max
		printf fprintf puts putchar fflush exit abort assert clock` + pureOpenMP)
	pureFortran = set(`if elseif while case print write flush
		sqrt abs exp log sin cos tan tanh atan atan2 min max mod modulo real dble int nint sign merge
		sum maxval minval size lbound ubound` + pureOpenMP)
)

const pureOpenMP = " omp_get_wtime omp_get_team_num omp_get_num_teams omp_get_thread_num omp_get_num_threads"

// These are keywords and constants, which a program cannot define as routines.
var (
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
	loop   *statement
	names  *scope // at the loop
	arrays []wanted

	uses     []use
	mappings []*mapping
	held     []*mapping   // by the data regions around the statement
	obstacle *Refusal     // the first thing that could not be followed
	calls    []*statement // the routines that are being followed
	steps    int          // how many statements have been
}

func where(f *file, line int) string { return Line{f.name, line}.String() }

// cannotFollow notes an obstacle. The walk goes on, since a use by the host is a better reason to give.
func (k *walk) cannotFollow(reason Reason, name string, in *scope, s *statement) {
	if k.obstacle == nil {
		k.obstacle = &Refusal{Reason: reason, Name: name, At: where(in.file, s.first)}
	}
}

func (k *walk) noteUse(v *variable, s *statement, in *scope) {
	k.uses = append(k.uses, use{v.root(), where(in.file, s.first)})
}

// statement follows one that the host runs.
func (k *walk) statement(s *statement, in *scope) {
	const mostSteps = 20000
	k.steps++
	if k.steps > mostSteps {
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
	w := s.words
	fortran := in.file.fortran
	namesLoop := fortran && w.has("exit", "cycle") && !oneOf(w.last(), "exit", "cycle") // which may be an outer one
	if len(k.calls) == 0 && (w.has("return") || namesLoop) {
		k.cannotFollow(UnknownJump, "", in, s)
	}
	if fortran && (w.at(0) == "use" || w.at(0) == "implicit") {
		k.useModule(in, s)
		return
	}
	declared := in.file.ownDeclarations(s)
	for _, d := range declared {
		k.declare(d, s, in)
	}
	if len(declared) == 0 {
		k.expression(w, s, in)
	} else if s.kind != simple {
		_, rest := cutHead(s)
		k.expression(rest, s, in)
	}
}

func (k *walk) declare(d declaration, s *statement, in *scope) {
	if dummy := in.names[d.name]; in.file.fortran && dummy != nil && dummy.parameter && !dummy.outer {
		// The call has bound this dummy argument, and only now is its type known.
		d.parameter = true
		d.value = dummy.value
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
			k.noteUse(v, s, in)
			if fortran && w.at(i+1) == "=" || !fortran && isChanged(w, i, i+1) {
				v.assign()
			}
		case k.isHarmless(w, i, in), fortran && isHarmlessKeyword(w, i):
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

// isHarmlessKeyword reports whether a name is that of one of Fortran's
// keyword arguments, apart from those of input and output that jump or set a status.
func isHarmlessKeyword(w words, i int) bool {
	return w.at(i+1) == "=" && w.enclosing(i) >= 0 && !oneOf(w[i], "err", "end", "eor", "iostat")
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
	v.assigned = true
	if v.file.fortran && v.root() != v {
		v.value[0].variable.assign()
	}
}

// isHarmless reports whether a name is a keyword, a type, or a function of the language that is known to be pure.
func (k *walk) isHarmless(w words, i int, in *scope) bool {
	name := w[i]
	harmless := harmlessC[name] || isBuiltIn(name)
	pure := pureC[name]
	if in.file.fortran {
		harmless = harmlessFortran[name]
		pure = pureFortran[name]
	}
	if harmless || !pure {
		return harmless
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
	if !canBind(parameters, arguments, f.fortran) {
		return false
	}
	names := k.outside(f, r).inner()
	for i, d := range parameters {
		names.names[d.name] = k.bind(d, arguments[i], s, in)
	}
	if f.fortran && r.words.has("function") { // whose result is a variable of its own name
		names.names[r.name] = &variable{name: r.name, file: f, scalar: true}
	}
	before := k.scopes[r]
	k.scopes[r] = names // for the routines that it contains
	k.calls = append(k.calls, r)
	k.body(r, names)
	k.calls = k.calls[:len(k.calls)-1]
	k.scopes[r] = before
	return true
}

// canBind reports whether each parameter is understood, and has the argument at its own position.
func canBind(parameters []declaration, arguments []words, fortran bool) bool {
	if len(parameters) != len(arguments) {
		return false
	}
	for i, d := range parameters {
		byKeyword := fortran && arguments[i].at(1) == "="
		if d.variable == nil || byKeyword {
			return false
		}
	}
	return true
}

// bind gives a parameter its argument, and returns the variable that the parameter's name then stands for.
func (k *walk) bind(d declaration, argument words, s *statement, in *scope) *variable {
	d.parameter = true
	d.value = in.terms(argument)
	var given *variable // if the argument is nothing but a variable
	if len(argument) == 1 {
		given = d.value[0].variable
	}
	copied := !in.file.fortran && d.rank == 0
	// Whatever its type is called, what is made of a number cannot lead to an array.
	if copied && (len(argument) == 1 && isNumber(argument[0]) || given != nil && given.scalar) {
		d.scalar = true
	}
	if d.reference && given != nil {
		return given
	}
	if d.reference {
		k.cannotFollow(UnknownReference, d.name, in, s)
	}
	if given == nil || copied { // passing a pointer is no use of its array, but copying a structure is one of it
		k.expression(argument, s, in)
	}
	return d.variable
}
