// Package hoist reads the source along a stack: it finds the loop that repeats a construct, what an array is called
// there, and the line at which an update belongs. It judges nothing. It imports source and its outline.
package hoist

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"omptel/internal/source"
	"omptel/internal/source/outline"
	"omptel/internal/source/syntax"
)

// BaseName returns u for u[0:n] and for u(1:n).
func BaseName(name string) string {
	if end := strings.IndexAny(name, "[("); end > 0 {
		return name[:end]
	}
	return name
}

// Reader keeps the files in which it has resolved names. The zero value is ready.
type Reader struct {
	program outline.Program
	added   map[*outline.File]bool
	calls   map[*outline.Statement]map[string][]*outline.Statement // by their routine, and the callee's name
}

// Name is what an array is called.
type Name struct {
	Spellings []string // more than one where the source leaves a choice
	In        string   // the function that calls it so, unless that is the loop's or the name is global
	// IsTemporary says that it is declared within the loop with memory of its own, which another array may have next.
	IsTemporary bool
}

func (r *Reader) add(frames []frame) {
	if r.added == nil {
		r.added, r.calls = map[*outline.File]bool{}, map[*outline.Statement]map[string][]*outline.Statement{}
	}
	for _, f := range frames {
		if f.statement != nil && !r.added[f.statement.File] {
			r.added[f.statement.File] = true
			r.program.Add(f.statement.File, false)
		}
	}
}

// Name carries a variable of a construct's clause outwards, as far towards the function of its loop as it can.
func (r *Reader) Name(c *Construct, variable string) Name {
	variable = source.WithoutSection(variable)
	at := c.frames[0]
	if at.statement == nil {
		return c.nameAt(at, Name{Spellings: []string{variable}})
	}
	frames := c.frames[:max(c.loop, 0)+1]
	r.add(frames)
	var words outline.Words
	for _, token := range syntax.C(variable) {
		if token.Kind != syntax.Newline {
			words = append(words, token.Text)
		}
	}
	sections := []outline.Section{{Base: r.program.Expression(words, at.statement)}}
	if len(words) == 0 || !isArray(sections[0]) {
		return c.nameAt(at, Name{Spellings: []string{variable}})
	}
	routine := at.statement.Routine()
	for _, caller := range frames[1:] {
		if routine == nil || isSystem(caller.site.Path()) {
			continue
		}
		calls := r.callsAt(caller, routine)
		outer := r.leave(sections, routine, calls)
		if len(outer) == 0 {
			break
		}
		sections, at, routine = outer, caller, calls[0].Routine()
	}
	return c.nameOf(sections, at)
}

// callsAt returns a frame's statement. Where the compiler has merged
// several calls and kept no line, it lists all of the callee's in that function.
func (r *Reader) callsAt(f frame, callee *outline.Statement) []*outline.Statement {
	if f.statement != nil {
		return []*outline.Statement{f.statement}
	}
	routines := r.program.Routines(plainName(f.site))
	if f.site.Line != 0 || len(routines) != 1 {
		return nil
	}
	if r.calls[routines[0]] == nil {
		byName := map[string][]*outline.Statement{}
		routines[0].Each(func(s *outline.Statement) {
			for _, call := range s.Calls() {
				byName[call.Name] = append(byName[call.Name], s)
			}
		})
		r.calls[routines[0]] = byName
	}
	return r.calls[routines[0]][callee.Name]
}

// leave spells a routine's sections in the names of the statements that may call it. It returns nil if it cannot.
func (r *Reader) leave(sections []outline.Section, routine *outline.Statement, calls []*outline.Statement) (
	outer []outline.Section,
) {
	const mostSpellings, mostCalls = 3, 32
	if len(calls) > mostCalls {
		return nil
	}
	for _, call := range calls {
		if call.Kind == outline.Directive && call.Routine() == routine { // it runs its body, which has a frame of its own
			return sections
		}
		for _, s := range sections {
			outer = append(outer, r.program.Leave(s, routine, call)...)
		}
	}
	for i := range outer {
		outer[i].Base = withoutAddress(outer[i].Base)
	}
	outer = outline.Distinct(outer)
	if len(outer) > mostSpellings || slices.ContainsFunc(outer, func(s outline.Section) bool { return !isArray(s) }) {
		return nil
	}
	return outer
}

// withoutAddress makes u of &u[0], &u and u.data().
func withoutAddress(e outline.Expression) outline.Expression {
	switch spelled := e.String(); {
	case strings.HasPrefix(spelled, "&") && strings.HasSuffix(spelled, "[0]"):
		return e[1 : len(e)-3]
	case strings.HasPrefix(spelled, "&") && !strings.HasSuffix(spelled, "]"):
		return e[1:]
	case strings.HasSuffix(spelled, ".data()"):
		return e[:len(e)-4]
	}
	return e
}

// isArray reports whether a section is a variable or a part of one, and not such a thing as a function's result.
func isArray(s outline.Section) bool {
	w := s.Base.Words()
	return outline.IsName(w.At(0)) && s.Base.IsPath() && (s.Base[0].Variable != nil || w.At(1) != "(")
}

// allocates matches the value with which a pointer to new memory is declared, if it has one.
var allocates = regexp.MustCompile(`(?i)alloc|\bnew\b|^$`)

func (c *Construct) nameOf(sections []outline.Section, at frame) (name Name) {
	for _, s := range sections {
		name.Spellings = append(name.Spellings, s.String())
	}
	v := sections[0].Base[0].Variable
	switch {
	case v == nil:
	case v.Routine == nil && !v.IsMember():
		return name
	case c.renews(v):
		name.IsTemporary = !v.IsPointer || allocates.MatchString(strings.Join(v.Value, " "))
	}
	return c.nameAt(at, name)
}

func (c *Construct) nameAt(at frame, name Name) Name {
	if c.loop < 0 || at.site.Function != c.Loop.Site.Function {
		name.In = source.WithoutTemplateArguments(at.site.Name())
	}
	return name
}

// Object is one of C++, whose constructor or allocator takes device memory.
type Object struct {
	Name string       // "" if it has none, or the source is not at hand
	At   *source.Site // its declaration
}

// Object returns the one that is made within the loop and for which a construct allocates, or nil.
func (r *Reader) Object(c *Construct) *Object {
	frames := c.frames
	if c.loop >= 0 {
		frames = frames[:c.loop+1]
	}
	r.add(frames)
	inAllocator := false
	for i := 1; i < len(frames); i++ {
		f, callee := frames[i], frames[i-1].site
		inAllocator = inAllocator || strings.HasSuffix(source.WithoutTemplateArguments(callee.Function), "::allocate")
		if f.site.Line == 0 || isSystem(f.site.Path()) {
			continue
		}
		names := r.objectsDeclaredBy(f.statement)
		// A constructor makes its members and its bases, unless the statement is a declaration of its own.
		if isConstructor(callee) && (names != "" || !isConstructor(f.site)) {
			return &Object{names, f.site}
		}
		if v := r.receiver(f.statement, plainName(callee)); inAllocator && v != nil && !v.IsPointer && c.renews(v) {
			at := *f.site
			at.Line = v.Statement.First
			return &Object{v.Name, &at}
		}
	}
	return nil
}

// renews reports whether a variable begins anew in each step of the loop.
func (c *Construct) renews(v *outline.Variable) bool {
	loop := c.Loop.statement
	isOwn := v.Routine != nil && v.Parameter == 0 && !v.IsStatic
	return isOwn && (loop == nil || v.Routine != loop.Routine() || loop.Holds(v.Statement))
}

// receiver returns the variable on which a statement calls a method, as in v.resize(n), or nil.
func (r *Reader) receiver(s *outline.Statement, method string) *outline.Variable {
	if s == nil {
		return nil
	}
	for _, call := range s.Calls() {
		if call.Name == method && len(call.Object) == 1 {
			return r.program.Resolve(call.Object[0], s)
		}
	}
	return nil
}

func (r *Reader) objectsDeclaredBy(s *outline.Statement) string {
	var names []string
	for _, v := range cmp.Or(s, new(outline.Statement)).Declares {
		if !r.program.IsNumber(v) {
			names = append(names, v.Name)
		}
	}
	return strings.Join(names, ", ")
}

func isConstructor(site *source.Site) bool {
	scopes := strings.Split(source.WithoutTemplateArguments(site.Function), "::")
	last := len(scopes) - 1
	return last > 0 && scopes[last] == scopes[last-1] && !source.IsFortran(site.File)
}
