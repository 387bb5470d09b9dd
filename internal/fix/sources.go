package fix

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"omptel/internal/source/outline"
)

type (
	statement = outline.Statement
	section   = outline.Section
)

// sources is the program's text, and where in it the run's stacks are.
type sources struct {
	program    *outline.Program
	files      map[string]*outline.File
	unreadable map[string]string // the texts that were not understood
	aliases    *aliases

	launched map[*statement]bool // the constructs that ran
	kernels  map[*statement]bool // those of them that a macro hides
	roots    map[*statement]bool // the routines in which their stacks begin
	located  map[*stack][]*statement
}

var includeLine = regexp.MustCompile(`(?m)^\s*#\s*include\s*["<]([^">\n]+)`)

// readSources takes the files that the debug information names, and the headers that those include.
func readSources(w *workspace, o *observation) *sources {
	src := &sources{
		program: new(outline.Program), files: map[string]*outline.File{}, unreadable: map[string]string{},
		launched: map[*statement]bool{}, kernels: map[*statement]bool{},
		roots: map[*statement]bool{}, located: map[*stack][]*statement{},
	}
	byName, isUsers := map[string][]string{}, map[string]bool{}
	for _, path := range w.sources {
		byName[filepath.Base(path)], isUsers[path] = append(byName[filepath.Base(path)], path), true
	}
	var all []*outline.File
	for paths := slices.Sorted(maps.Keys(o.files)); len(paths) > 0; paths = paths[1:] {
		path := paths[0]
		if !isUsers[path] { // it is generated, or a link, or has been read
			continue
		}
		isUsers[path] = false
		text, _ := os.ReadFile(filepath.Join(w.root, path))
		for _, include := range includeLine.FindAllSubmatch(text, -1) {
			paths = append(paths, byName[filepath.Base(string(include[1]))]...)
		}
		f := outline.Parse(path, string(text))
		if f == nil {
			src.unreadable[path] = strings.ToLower(string(text))
			continue
		}
		src.files[path], all = f, append(all, f)
		src.program.Add(f, isHeader(path))
	}
	src.aliases = findAliases(src.program, all)
	return src
}

func where(s *statement) string {
	return fmt.Sprintf("%s:%d", s.File.Path, max(s.HeadFirst, s.First))
}

// locate finds a statement for each routine on a stack. It leaves out the frames that have none.
func (src *sources) locate(s *stack) []*statement {
	calls, isKnown := src.located[s]
	if isKnown {
		return calls
	}
	for _, at := range slices.Backward(s.places) {
		var callee *statement
		if len(calls) > 0 {
			callee = calls[len(calls)-1].Routine()
		}
		found := src.statementAt(at, callee)
		// The body of a parallel region or a task is a frame of its own.
		if found != nil && (callee == nil || found.Routine() != callee || found.Kind != outline.Directive) {
			calls = append(calls, found)
		}
	}
	slices.Reverse(calls)
	src.located[s] = slices.Clip(calls)
	return src.located[s]
}

// statementAt chooses among those on a line: one that calls a routine, or else a directive, or else the first that
// does more than to hold others.
func (src *sources) statementAt(at place, callee *statement) (best *statement) {
	if src.files[at.path] == nil {
		return nil
	}
	rank := func(s *statement) int {
		switch {
		case callee != nil && (s.Words.Has(callee.Name) || callee.Parent == s):
			return 4
		case s.Kind == outline.Directive:
			return 3
		case s.Kind == outline.Simple:
			return 2
		}
		return 1
	}
	for _, s := range src.files[at.path].At(at.line) {
		if s.Routine() != nil && (best == nil || rank(s) > rank(best)) {
			best = s
		}
	}
	return best
}

// lineOf is the line of a stack's innermost frame that lies in a statement.
func (src *sources) lineOf(s *stack, in *statement) int {
	for _, at := range slices.Backward(s.places) {
		if at.path == in.File.Path && at.line >= in.First && at.line <= in.Last {
			return at.line
		}
	}
	return in.First
}

// kernelAround is the target construct that holds a statement or is it, or nil.
func (src *sources) kernelAround(s *statement) *statement {
	for ; s != nil; s = s.Parent {
		if src.kernels[s] || s.Target() == "kernel" {
			return s
		}
	}
	return nil
}

// subject is an array with its place in the source.
type subject struct {
	*array
	number     int
	label      string // its name as far out as that is known
	constructs []*construct
	keys       []key
	automatic  []*outline.Variable // its declaration, if it is on a stack
	isLocated  bool                // all its constructs have been found
}

// construct is a use in the source.
type construct struct {
	*use
	directive *statement
	calls     []*statement // one for each routine, down to the directive
	path      []*statement // those, with all that holds them
	item      outline.Words
	// These have the array's names at each of the calls: with the bounds of all that is mapped, and without any.
	sections, bases [][]section
}

func (c *construct) isUpdate() bool { return c.directive.Target() == "update" && c.copies }

func (a *subject) hasUpdates() bool { return slices.ContainsFunc(a.constructs, (*construct).isUpdate) }

func (src *sources) subjectsOf(o *observation) (all []*subject) {
	for at := range o.launched {
		if s := src.statementAt(at, nil); s != nil {
			src.launched[s] = true
		}
	}
	for _, a := range o.byBytes() {
		s := &subject{array: a, number: len(all), isLocated: true}
		for _, u := range a.uses {
			calls := src.locate(u.stack)
			if len(calls) == 0 || calls[len(calls)-1] != src.statementAt(u.stack.innermost(), nil) {
				s.isLocated = false
				continue
			}
			c := &construct{use: u, directive: calls[len(calls)-1], calls: calls}
			for _, call := range calls {
				c.path = append(c.path, call.Path()...)
			}
			src.roots[calls[0].Routine()] = true
			src.kernels[c.directive] = u.isKernel
			src.name(c, s)
			s.constructs = append(s.constructs, c)
		}
		s.label = labelOf(s)
		all = append(all, s)
	}
	return all
}
