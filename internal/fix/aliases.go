package fix

import (
	"slices"
	"strings"

	"omptel/internal/source/outline"
)

// The observer says what the code that ran has touched. For the rest there is only its text. This file finds the
// names that may stand for an array, and usage.go what a statement may do through one. Both err towards yes.

// key is a name: a routine's own, or else any global, member or result that is so called.
type key struct {
	routine *statement
	name    string
}

// flow says that one name may be given what another stands for.
type flow struct {
	to   key
	call *statement // that passes it to a parameter
}

type mention struct {
	at       *statement
	may      flags
	isMember bool
}

// aliases is made once, in a time that is linear in the source.
type aliases struct {
	program     *outline.Program
	forward     map[key][]flow
	backward    map[key][]flow
	mentions    map[key][]mention
	allocations map[key][]outline.Assignment
	ofType      map[string][]key // the objects of each class
	typesOf     map[key][]string
	copies      map[key][]outline.Assignment // all that set a pointer which is no routine's own
	pointers    map[string]bool              // the members that are
	common      map[string]bool              // Fortran's
	throws      []*statement
	callers     map[*statement][]*statement // filled on first use
}

func findAliases(program *outline.Program, files []*outline.File) *aliases {
	a := &aliases{
		program: program, forward: map[key][]flow{}, backward: map[key][]flow{}, mentions: map[key][]mention{},
		allocations: map[key][]outline.Assignment{}, ofType: map[string][]key{}, pointers: map[string]bool{},
		typesOf: map[key][]string{}, copies: map[key][]outline.Assignment{},
		common: map[string]bool{}, callers: map[*statement][]*statement{},
	}
	for _, pass := range []func(*statement){a.noteDeclarations, a.noteFlows, a.noteMentions} {
		for _, f := range files {
			f.Top.Each(pass)
		}
	}
	return a
}

func (a *aliases) noteDeclarations(s *statement) {
	for _, v := range s.Declares {
		a.pointers[v.Name] = a.pointers[v.Name] || v.IsPointer && v.IsMember()
		for _, word := range v.Type {
			a.ofType[word] = append(a.ofType[word], a.keyOf(v))
			if !slices.Contains(a.typesOf[a.keyOf(v)], word) {
				a.typesOf[a.keyOf(v)] = append(a.typesOf[a.keyOf(v)], word)
			}
		}
	}
	if s.File.IsFortran() && s.Words.At(0) == "common" {
		for _, word := range s.Words {
			a.common[word] = true
		}
	}
}

func (a *aliases) keyOf(v *outline.Variable) key {
	if a.common[v.Name] {
		return key{name: v.Name}
	}
	return key{v.Routine, v.Name}
}

// keyAt is for the name at an index of some of a statement's words. The variable may be nil.
func (a *aliases) keyAt(w outline.Words, i int, s *statement) (key, *outline.Variable) {
	if !w.IsSelected(i, s.File.IsFortran()) {
		if v := a.program.Resolve(w[i], s); v != nil {
			return a.keyOf(v), v
		}
	}
	if a.program.Routines(w[i]) != nil && w.At(w.AfterAngles(i+1)) == "(" {
		return key{name: w[i] + "()"}, nil
	}
	return key{name: w[i]}, nil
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

func (a *aliases) connect(from, to key, call *statement, bothWays bool) {
	a.forward[from] = append(a.forward[from], flow{to, call})
	if bothWays {
		a.backward[to] = append(a.backward[to], flow{from, call})
	}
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
		isValue := a.program.IsNumber(v) && !p.isAddress && !takesElement || p.isElement && !takesElement
		if isValue || p.isInquiry || v != nil && v.IsMacro {
			continue
		}
		// The value is surely this name's only if that is the main one, and no argument of a call.
		isKnown := v != nil && !a.program.IsNumber(v) || value.IsSelected(i, fortran) || strings.HasSuffix(from.name, ")")
		a.connect(from, to, call, isKnown && p.call == "" && p.start+ownName(value[p.start:], fortran) == i)
	}
}

func (a *aliases) noteFlows(s *statement) {
	w, fortran, routine := s.Words, s.File.IsFortran(), s.Routine()
	for _, assignment := range s.Assignments() {
		a.noteAssignment(assignment)
	}
	if routine == nil {
		return
	}
	for _, c := range s.Calls() {
		if s.Kind != outline.Routine || c.Name != s.Name { // a constructor's head may call that of its base
			a.noteCall(c, s)
		}
	}
	switch {
	case w.At(0) == "return" && !fortran:
		returnsAddress := routine.Words[:max(0, slices.Index(routine.Words, "("))].Has("*", "&", "auto")
		a.pour(w[1:], s, a.resultOf(routine), nil, returnsAddress)
	case w.At(0) == "equivalence" && fortran:
		for i := range w {
			if k, v := a.keyAt(w, i, s); v != nil {
				a.pour(w, s, k, nil, true)
			}
		}
	case w.Has("throw", "longjmp") && s.Kind == outline.Simple:
		a.throws = append(a.throws, s)
	}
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
	isPointer := v != nil && v.IsPointer || v == nil && a.pointers[to.name]
	if isPointer && to.routine == nil && x.Target.Last() == to.name {
		a.copies[to] = append(a.copies[to], x)
	}
	switch {
	case a.program.IsNumber(v):
	case allocates(x.Value):
		a.allocations[to] = append(a.allocations[to], x)
	default:
		a.pour(x.Value, s, to, nil, isPointer && x.Target.Last() != "]" && x.Target[0] != "*" || s.File.IsFortran())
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
			a.pour(argument, s, to, s, false)
		}
	}
	for _, routine := range routines {
		for _, parameter := range routine.Declares {
			argument := c.Argument(parameter)
			at := ownName(argument, fortran)
			if at < 0 || a.program.IsNumber(parameter) {
				continue
			}
			a.pour(argument, s, a.keyOf(parameter), s, parameter.IsPointer)
			passed, _ := a.keyAt(argument, at, s)
			a.connect(key{routine, "&" + parameter.Name}, passed, nil, false)
		}
	}
}

func (a *aliases) noteMentions(s *statement) {
	if s.Kind == outline.Preprocessor || s.Kind == outline.Container || s.Routine() == nil {
		return
	}
	declares := s.Declares != nil && s.Kind != outline.Block
	isSpecification := s.File.IsFortran() && (declares || specifications[s.Words.At(0)])
	for i, word := range s.Words {
		if !outline.IsName(word) || isSpecification && !s.Words.Assigns() || s.Kind == outline.Routine {
			continue
		}
		k, v := a.keyAt(s.Words, i, s)
		if v != nil && v.IsMacro {
			a.noteMacro(v, s, mayRead|a.usage(s, i, v)&mayWrite, 0)
			continue
		}
		isMember := s.Words.IsSelected(i, s.File.IsFortran()) || v != nil && v.IsMember()
		a.mentions[k] = append(a.mentions[k], mention{s, a.usage(s, i, v), isMember})
		for _, class := range a.typesOf[k] {
			if result := (key{name: class + "::operator()"}); a.backward[result] != nil && s.Words.Is(i+1, "(", "[") {
				a.mentions[result] = append(a.mentions[result], mention{s, a.usage(s, i, v), true})
			}
		}
	}
}

// noteMacro takes the names in a macro for those of the statement that uses it.
func (a *aliases) noteMacro(macro *outline.Variable, s *statement, may flags, depth int) {
	const deepest = 4
	w := macro.Value
	for i, word := range w {
		if !outline.IsName(word) {
			continue
		}
		k, v := a.keyAt(w, i, s)
		if start, end := w.PathAt(i, false); w.IsAssigned(start, end) {
			may |= mayWrite
		}
		if v == nil || !v.IsMacro {
			a.mentions[k] = append(a.mentions[k], mention{at: s, may: may})
		} else if depth < deepest {
			a.noteMacro(v, s, may, depth+1)
		}
	}
}

// closure is the names that may stand for one array.
type closure struct {
	keys    []key
	has     map[key]bool
	entered map[*statement][]*statement // the calls that pass it to each routine
}

// of begins with the names that are known to stand for an array, and finds where those come from and where they go.
func (a *aliases) of(known []key) *closure {
	c := &closure{has: map[key]bool{}, entered: map[*statement][]*statement{}}
	add := func(k key) {
		if !c.has[k] {
			c.has[k], c.keys = true, append(c.keys, k)
		}
	}
	isKnown := map[key]bool{}
	for _, k := range known {
		isKnown[k] = true
		add(k)
	}
	for i := 0; i < len(c.keys); i++ {
		for _, f := range a.backward[c.keys[i]] {
			if f.call == nil || !isKnown[c.keys[i]] { // else the stacks have told which call it is
				a.eachSource(f.to, add)
			}
		}
	}
	for i := 0; i < len(c.keys); i++ {
		for _, f := range a.forward[c.keys[i]] {
			if f.call != nil {
				c.entered[f.to.routine] = append(c.entered[f.to.routine], f.call)
			}
			add(f.to)
		}
	}
	return c
}

// eachSource looks through a function's result. Its own variables may be those of an allocator, and stand for all.
func (a *aliases) eachSource(k key, visit func(key)) {
	if k.name[len(k.name)-1] != ')' {
		visit(k)
		return
	}
	for _, f := range a.backward[k] {
		if f.to.routine == nil && f.to.name[len(f.to.name)-1] != ')' {
			visit(f.to)
		}
	}
}

// callersOf lists the statements that may call a routine: by its name, through a pointer, or on an object.
func (a *aliases) callersOf(routine *statement) []*statement {
	if known, isKnown := a.callers[routine]; isKnown {
		return known
	}
	names := []key{{name: routine.Name + "()"}, {name: routine.Name}, {routine.Parent.Routine(), routine.Name}}
	class := a.program.ClassOf(routine)
	switch {
	case routine.Name == "" && routine.Parent.Routine() == nil:
		return nil
	case routine.Name == "":
		return []*statement{routine.Parent}
	case routine.Name == "operator" && class != nil:
		names = a.ofType[class.Name]
	case routine.Name == "operator" && len(routine.Declares) > 0:
		names = a.ofType[routine.Declares[len(routine.Declares)-1].Type.Last()]
	default:
		names = append(names, a.of(names[1:]).keys...)
	}
	var callers []*statement
	seen := map[*statement]bool{routine.Parent: true}
	for _, k := range names {
		for _, m := range a.mentions[k] {
			makes := func(c outline.Call) bool { return c.Name == routine.Name }
			onlyNamesClass := class != nil && class.Name == k.name && !slices.ContainsFunc(m.at.Calls(), makes)
			if !seen[m.at] && !onlyNamesClass {
				seen[m.at], callers = true, append(callers, m.at)
			}
		}
	}
	a.callers[routine] = callers
	return callers
}
