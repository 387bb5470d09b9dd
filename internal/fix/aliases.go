package fix

import (
	"slices"
	"strings"

	"omptel/internal/source/outline"
)

// The observer says what the code that ran has touched. For any other run there is only the text. flows.go finds
// the names that may stand for an array, and usage.go what a statement may do through one. Both err towards yes.

// key is a name: a routine's own, or else any global or member that is so called.
// Other things have a name with a mark in it, such as "f()" for what f returns.
type key struct {
	routine *statement
	name    string
}

// wholeOf stands for all objects of a class, with the arrays that they hold.
func wholeOf(class string) key { return key{name: "whole " + class} }

func (k key) isResult() bool { return strings.HasSuffix(k.name, "()") }

// flow says that one name may be given what another stands for.
type flow struct {
	to   key
	call *statement // that passes it to a parameter
}

type mention struct {
	at  *statement
	may flags
}

// aliases is made once, in a time that is linear in the source.
type aliases struct {
	program           *outline.Program
	forward, backward map[key][]flow
	mentions          map[key][]mention

	allocations map[key][]outline.Assignment
	copies      map[key][]outline.Assignment // all that set a pointer which is no routine's own
	ofType      map[string][]*outline.Variable
	members     map[string][]*outline.Variable // by their names
	isTested    map[string]bool                // the pointers that a condition compares

	// These leave a routine, or the program, other than by return.
	throws, exits []*statement
	hiddenJumps   map[*statement][]*statement // by the routine: those that a macro has
	hasAtExit     bool
	handlers      []*statement // that install one for a signal
	indirect      []*statement // the calls through a variable

	callers map[*statement][]*statement // filled on first use
}

func findAliases(program *outline.Program, files []*outline.File) *aliases {
	a := &aliases{
		program: program, forward: map[key][]flow{}, backward: map[key][]flow{}, mentions: map[key][]mention{},
		allocations: map[key][]outline.Assignment{}, copies: map[key][]outline.Assignment{},
		ofType: map[string][]*outline.Variable{}, members: map[string][]*outline.Variable{},
		hiddenJumps: map[*statement][]*statement{}, isTested: map[string]bool{}, callers: map[*statement][]*statement{},
	}
	common := commonBlocks{}
	for _, pass := range []func(*statement){a.noteDeclarations, common.note, a.noteFlows, a.noteMentions, a.noteWaysOut} {
		for _, f := range files {
			f.Top.Each(pass)
		}
	}
	common.connect(a)
	return a
}

func keyOf(v *outline.Variable) key { return key{v.Routine, v.Name} }

// keyAt is for the name at an index of some of a statement's words. The variable may be nil. For a member it is any
// that is so called, and a pointer if one is.
func (a *aliases) keyAt(w outline.Words, i int, s *statement) (key, *outline.Variable) {
	isSelected := w.IsSelected(i, s.File.IsFortran())
	if v := a.program.Resolve(w[i], s); v != nil && !isSelected {
		return keyOf(v), v
	}
	if a.program.Routines(w[i]) != nil && w.At(w.AfterAngles(i+1)) == "(" {
		return key{name: w[i] + "()"}, nil
	}
	if all := a.members[w[i]]; all != nil && isSelected {
		return key{name: w[i]}, all[max(0, slices.IndexFunc(all, func(v *outline.Variable) bool { return v.IsPointer }))]
	}
	return key{name: w[i]}, nil
}

func (a *aliases) noteMentions(s *statement) {
	w, fortran := s.Words, s.File.IsFortran()
	isSpecification := fortran && (s.Declares != nil && s.Kind != outline.Block || specifications[w.At(0)])
	if s.Kind >= outline.Preprocessor || s.Routine() == nil || isSpecification && !w.Assigns() {
		return
	}
	for i, word := range w {
		if !outline.IsName(word) {
			continue
		}
		k, v := a.keyAt(w, i, s)
		may := a.usage(s, i, v)
		if v != nil && v.IsMacro {
			a.noteMacro(v, s, mayRead|may&mayWrite, 0)
			continue
		}
		a.mentions[k] = append(a.mentions[k], mention{s, may})
		if v != nil {
			a.noteObject(s, i, v, may)
		}
		if s.Kind == outline.Branch && w.Is(i+1, ")", "&&", "||", "!=", "==") {
			a.isTested[word] = true
		}
	}
}

// noteObject takes the use of an object as a whole, and that of its operators, for one of what it holds.
func (a *aliases) noteObject(s *statement, i int, v *outline.Variable, may flags) {
	p := pathAt(s.Words, i, s.File.IsFortran())
	_, end := s.Words.PathAt(i, s.File.IsFortran())
	isWhole := !slices.ContainsFunc(s.Words[i+1:end], func(word string) bool { return selectors[word] })
	for _, class := range v.Type {
		if a.program.Class(class) == nil {
			continue
		}
		class = a.program.Class(class).Name
		result := key{name: class + "::operator()"}
		if a.backward[result] != nil && s.Words.Is(i+1, "(", "[") {
			a.mentions[result] = append(a.mentions[result], mention{s, may})
		} else if isWhole && (may&rebinds == 0 || p.call == "swap") {
			a.mentions[wholeOf(class)] = append(a.mentions[wholeOf(class)], mention{s, a.wholeUsage(class, may)})
		}
	}
}

var selectors = outline.Set(". -> %")

// wholeUsage adds that to assign an object may move the arrays that it has allocated.
func (a *aliases) wholeUsage(class string, may flags) flags {
	for _, s := range a.program.Class(class).Body {
		if slices.ContainsFunc(s.Declares, isResizable) && may&(mayWrite|rebinds) != 0 {
			return may | mayEnd
		}
	}
	return may | choose(may&rebinds != 0, mayRead|mayWrite, 0)
}

func isResizable(v *outline.Variable) bool {
	return v.Type.Has("vector", "valarray", "allocatable") && (!v.IsPointer || v.IsReference)
}

// noteMacro takes the names in a macro for those of the statement that uses it.
func (a *aliases) noteMacro(macro *outline.Variable, s *statement, may flags, depth int) {
	const longestChain = 4
	w := macro.Value
	for i, word := range w {
		if !outline.IsName(word) {
			continue
		}
		k, v := a.keyAt(w, i, s)
		if start, end := w.PathAt(i, false); w.IsAssigned(start, end) || allocates(w) {
			may |= mayWrite
		}
		if v == nil || !v.IsMacro {
			a.mentions[k] = append(a.mentions[k], mention{s, may | choose(w.Has("free", "realloc", "delete"), mayEnd, 0)})
		} else if depth < longestChain {
			a.noteMacro(v, s, may, depth+1)
		}
	}
}

// hidesJump reports whether a statement's own words have a macro that may leave its routine.
func (a *aliases) hidesJump(s *statement) bool {
	return slices.ContainsFunc(s.Words, func(word string) bool {
		v := a.program.Resolve(word, s)
		return v != nil && v.IsMacro && v.Value.Has("return", "goto")
	})
}

func (a *aliases) noteWaysOut(s *statement) {
	if s.Kind >= outline.Directive || s.Routine() == nil {
		return
	}
	if s.Words.Has("throw", "longjmp") {
		a.throws = append(a.throws, s)
	}
	if a.hidesJump(s) {
		a.hiddenJumps[s.Routine()] = append(a.hiddenJumps[s.Routine()], s)
	}
	if s.Words.Has("signal", "sa_handler", "sa_sigaction") {
		a.handlers = append(a.handlers, s)
	}
	isIndirect := strings.Contains(s.Words.String(), "](")
	for _, c := range s.Calls() {
		if c.Name == "exit" || c.Name == "quick_exit" {
			a.exits = append(a.exits, s)
		}
		a.hasAtExit = a.hasAtExit || c.Name == "atexit" || c.Name == "at_quick_exit"
		v := a.program.Resolve(c.Name, s)
		isIndirect = isIndirect || v != nil && !v.IsMacro || c.Object != nil && a.members[c.Name] != nil
	}
	if isIndirect && !s.File.IsFortran() {
		a.indirect = append(a.indirect, s)
	}
}

// closure is the names that may stand for one array.
type closure struct {
	keys []key
	// isShared has those that stand for it only as the member of some object, and elsewhere for that of another.
	has, isShared map[key]bool
	opens         map[*statement]bool         // the routines whose own variables get it other than by a parameter
	entered       map[*statement][]*statement // the calls that pass it to each routine
}

// of begins with the names that are known to stand for an array, and finds where those come from and where they go.
func (a *aliases) of(known []key) *closure {
	c := &closure{
		has: map[key]bool{}, isShared: map[key]bool{}, opens: map[*statement]bool{}, entered: map[*statement][]*statement{},
	}
	isShared := false
	add := func(k key) {
		if !c.has[k] {
			c.has[k], c.isShared[k], c.keys = true, isShared, append(c.keys, k)
		}
	}
	for _, k := range known {
		add(k)
	}
	for i := 0; i < len(c.keys); i++ {
		for _, f := range a.backward[c.keys[i]] {
			if f.call == nil || i >= len(known) { // else the stacks have told which call it is
				a.eachSource(f.to, add)
			}
		}
	}
	for _, k := range c.keys {
		c.isShared[k] = k.routine == nil && a.members[k.name] != nil
	}
	for _, isShared = range []bool{false, true} {
		for i := 0; i < len(c.keys); i++ {
			if c.isShared[c.keys[i]] != isShared {
				continue
			}
			for _, f := range a.forward[c.keys[i]] {
				if f.call != nil {
					c.entered[f.to.routine] = append(c.entered[f.to.routine], f.call)
				} else if c.keys[i].routine == nil {
					c.opens[f.to.routine] = true
				}
				add(f.to)
			}
		}
	}
	return c
}

// eachSource looks through a function's result. Its own variables may be those of an allocator, and stand for all.
func (a *aliases) eachSource(k key, visit func(key)) {
	if !k.isResult() {
		visit(k)
		return
	}
	for _, f := range a.backward[k] {
		if f.to.routine == nil && !f.to.isResult() {
			visit(f.to)
		}
	}
}

// callersOf lists the statements that may call a routine: by its name, through a variable, or on an object.
func (a *aliases) callersOf(routine *statement) []*statement {
	if _, isKnown := a.callers[routine]; !isKnown {
		seen := map[*statement]bool{}
		a.callers[routine] = slices.DeleteFunc(a.findCallers(routine), func(s *statement) bool {
			isKnown := seen[s]
			seen[s] = true
			return isKnown || s.Routine() == nil
		})
	}
	return a.callers[routine]
}

func (a *aliases) findCallers(routine *statement) (callers []*statement) {
	class := a.program.ClassOf(routine)
	var names []key
	switch {
	case routine.Name == "main":
		return nil
	case routine.Name == "" && slices.ContainsFunc(routine.Parent.Calls(), callsAtOnce):
		return []*statement{routine.Parent}
	case routine.Name == "": // a lambda that may be kept for later
		return append([]*statement{routine.Parent}, a.indirect...)
	case routine.Name == "operator" && class != nil:
		names = keysOf(a.ofType[class.Name])
	case routine.Name == "operator" && len(routine.Declares) > 0:
		names = keysOf(a.ofType[routine.Declares[len(routine.Declares)-1].Type.Last()])
	case class != nil && class.Name == routine.Name:
		return a.lifeOf(class, routine.Words.Has("~"))
	default:
		for _, name := range a.program.NamesOf(routine) {
			names = append(names, key{name: name + "()"})
			names = append(names, a.of([]key{{name: name}, {routine.Parent.Routine(), name}}).keys...)
		}
	}
	for _, k := range names {
		for _, m := range a.mentions[k] {
			if m.at != routine.Parent {
				callers = append(callers, m.at)
			}
		}
	}
	return callers
}

var algorithms = outline.Set(`for_each for_each_n transform generate sort stable_sort accumulate reduce transform_reduce
	count_if find_if all_of any_of none_of max_element min_element`)

func callsAtOnce(c outline.Call) bool { return algorithms[c.Name] }

func keysOf(variables []*outline.Variable) (keys []key) {
	for _, v := range variables {
		keys = append(keys, keyOf(v))
	}
	return keys
}

// lifeOf lists the statements that may make an object of a class, or end one.
func (a *aliases) lifeOf(class *statement, ends bool) (list []*statement) {
	for _, m := range slices.Concat(a.mentions[key{name: class.Name}], a.mentions[key{name: class.Name + "()"}]) {
		if slices.ContainsFunc(callsOf(m.at), func(c outline.Call) bool { return c.Name == class.Name }) {
			list = append(list, m.at)
		}
	}
	if !ends {
		return list
	}
	list = slices.DeleteFunc(list, func(s *statement) bool { return s.Declares != nil }) // the others are temporaries
	for _, v := range a.ofType[class.Name] {
		if v.Routine == nil || v.IsPointer {
			continue
		}
		scope := v.Statement.Parent.Body[v.Statement.Index:]
		list = append(list, scope[len(scope)-1])
		list = append(list, exitsOf(scope[0], scope[len(scope)-1])...)
	}
	for _, m := range a.mentions[key{name: "delete"}] {
		list = append(list, m.at)
	}
	return list
}
