// Package outline reads C, C++ and Fortran just far enough to find a statement, and to spell a name there.
// It runs no preprocessor and knows no types, so whoever acts on its answers must check the result.
// It imports only syntax.
//
// The readers make a File of a text: a tree of statements, with the variables that they declare. A Program is some
// files, in which a name can be resolved. spell.go carries an array's section from one place to another.
package outline

import (
	"slices"
	"sort"
	"strings"

	"omptel/internal/source/syntax"
)

const deepest = 200 // statements in statements

// File is a source file. It does not change once it is read.
type File struct {
	Path     string
	Text     string
	Language syntax.Language
	Top      *Statement

	lineStarts []int // and the text's end
	byLine     map[int][]*Statement
	conditions []condition
}

// condition is a stretch of lines that one branch of an #if holds.
type condition struct {
	from   int
	branch int // the line of its #if or #else; 0 outside any
}

// Kind is what a statement is to those within it.
type Kind uint8

// The kinds.
const (
	Simple       Kind = iota
	Block             // its body runs once: braces, or Fortran's block and associate
	Branch            // if, switch, select, try, or a macro before braces
	Loop              // also Fortran's where and forall
	Label             // a place to jump to, with case and Fortran's else
	End               // a closing brace or Fortran's end, as the last of its parent's body
	Directive         // OpenMP's, with the words after omp
	OtherPragma       // with the statement after it
	Preprocessor      // #if, #include, #define and the like
	Routine           // a function or a lambda
	Container         // a file, a namespace, a class or a module
)

// Statement is a statement with all that it holds. Its words are only its own, such as a loop's head.
type Statement struct {
	Kind  Kind
	Words Words
	Name  string // of a routine or a container; of a lambda, that of the variable which it sets
	Label string // by which a goto can reach it
	Class string // of a routine that is defined outside its class

	File   *File
	Parent *Statement
	Body   []*Statement
	Index  int // in its parent's body

	First, Last         int // lines, with those of the body
	HeadFirst, HeadLast int // the lines of its own words
	Start, Stop         int // offsets in the text, with the body
	HeadStop            int
	// IsTied says that no line of Fortran can go before or after it: it has a label, or shares its end.
	IsTied      bool
	IsAfterJump bool // an earlier statement of its body may leave that
	Declares    []*Variable

	offsets []int // of a directive's words
	scope   map[string][]*Variable
	uses    []*Statement // Fortran's
	jumps   []*Statement // within it, that leave it
}

// Parse returns nil if the text's blocks do not close.
func Parse(path, text string) *File {
	// The branches of an #if may each open what is closed only once. Then the first must do.
	for _, firstBranches := range []bool{false, true} {
		f := &File{Path: path, Text: text, Language: syntax.LanguageOf(path), byLine: map[int][]*Statement{}}
		f.Top = &Statement{Kind: Container}
		f.lineStarts = []int{len(text) - len(strings.TrimPrefix(text, "\ufeff"))}
		for line := range strings.Lines(text[f.lineStarts[0]:]) {
			f.lineStarts = append(f.lineStarts, f.lineStarts[len(f.lineStarts)-1]+len(line))
		}
		read := readC
		if f.IsFortran() {
			read = readFortran
		}
		if read(f, &conditions{file: f, firstOnly: firstBranches}) {
			f.finish(f.Top)
			return f
		}
	}
	return nil
}

func (f *File) finish(s *Statement) {
	s.File = f
	for line := s.HeadFirst; line > 0 && line <= s.HeadLast && s.Kind < Routine; line++ {
		f.byLine[line] = append(f.byLine[line], s)
	}
	if s.Kind == Directive && f.IsFortran() && s.Last > s.HeadLast {
		f.byLine[s.Last] = append(f.byLine[s.Last], s)
	}
	s.declare()
	mayHaveLeft := false
	for i, child := range s.Body {
		child.Index, child.IsAfterJump = i, mayHaveLeft
		f.finish(child)
		mayHaveLeft = mayHaveLeft || len(child.jumps) > 0
	}
	s.findJumps()
}

// IsFortran reports whether the file is in either form of it.
func (f *File) IsFortran() bool { return f.Language.IsFortran() }

// At lists the statements that have words on a line, outer before inner.
func (f *File) At(line int) []*Statement { return f.byLine[line] }

// LineStart is the offset of a line. After the last one it is the text's end.
func (f *File) LineStart(line int) int { return f.lineStarts[min(line, len(f.lineStarts))-1] }

// LineOf is the line of an offset.
func (f *File) LineOf(offset int) int { return max(1, sort.SearchInts(f.lineStarts, offset+1)) }

func (f *File) offsetOf(t syntax.Token) int { return f.LineStart(t.Line) + t.Column }

// Condition is equal for the lines that the same branch of an #if holds.
func (f *File) Condition(line int) int {
	after := sort.Search(len(f.conditions), func(i int) bool { return f.conditions[i].from > line })
	if after == 0 {
		return 0
	}
	return f.conditions[after-1].branch
}

// conditions follows a file's #if lines while it is read.
type conditions struct {
	file      *File
	firstOnly bool
	open      []int
	skipFrom  int // the depth from which lines are left out, or 0
}

// note takes a preprocessor's line, which itself counts as outside the branch that it opens.
func (c *conditions) note(s *Statement) {
	switch word := s.Words.At(0); {
	case strings.HasPrefix(word, "if"):
		c.open = append(c.open, s.First)
	case len(c.open) == 0 || !s.IsCondition():
		return
	case word == "endif":
		c.open = c.open[:len(c.open)-1]
		if c.skipFrom > len(c.open) {
			c.skipFrom = 0
		}
	default:
		c.open[len(c.open)-1] = s.First
		if c.firstOnly && c.skipFrom == 0 {
			c.skipFrom = len(c.open)
		}
	}
	now := condition{from: s.Last + 1}
	if len(c.open) > 0 {
		now.branch = c.open[len(c.open)-1]
	}
	c.file.conditions = append(c.file.conditions, now)
}

func (c *conditions) skips() bool { return c.skipFrom > 0 }

// IsCondition reports whether it is an #if, an #else, an #endif or their like.
func (s *Statement) IsCondition() bool {
	word := s.Words.At(0)
	return s.Kind == Preprocessor && (strings.HasPrefix(word, "if") || strings.HasPrefix(word, "el") || word == "endif")
}

func (s *Statement) add(child *Statement) {
	child.Parent = s
	s.Body = append(s.Body, child)
}

// Each visits a statement and all within it.
func (s *Statement) Each(visit func(*Statement)) {
	visit(s)
	for _, child := range s.Body {
		child.Each(visit)
	}
}

// Path lists the statements from its routine's body down to this one.
func (s *Statement) Path() (path []*Statement) {
	for ; s != nil && s.Kind < Routine; s = s.Parent {
		path = append(path, s)
	}
	slices.Reverse(path)
	return path
}

// Routine is the innermost routine that holds the statement or is it, or nil.
func (s *Statement) Routine() *Statement {
	for s != nil && s.Kind != Routine {
		s = s.Parent
	}
	return s
}

// Holds reports whether another statement is this one or lies within it.
func (s *Statement) Holds(other *Statement) bool {
	for other != nil && other != s {
		other = other.Parent
	}
	return other != nil
}

// IsSoleBody reports whether its parent's head applies to this statement alone, with no braces or end.
func (s *Statement) IsSoleBody() bool {
	if s.File.IsFortran() {
		return s.Parent.Kind == Branch && s.Parent.Stop == s.Stop && s.Kind != End
	}
	return slices.Contains([]Kind{Branch, Loop, Directive, OtherPragma}, s.Parent.Kind)
}

// Jumps lists the statements within this one, or itself, that may go on elsewhere than after it.
func (s *Statement) Jumps() []*Statement { return s.jumps }

func (s *Statement) findJumps() {
	first := s.Words.At(0)
	jumps := oneOf(first, "return", "goto", "break", "continue", "co_return")
	if s.File.IsFortran() {
		jumps = oneOf(first, "return", "goto", "go", "exit", "cycle") && !s.Words.Assigns()
	}
	if s.Kind == Simple && jumps {
		s.jumps = []*Statement{s}
	}
	for _, child := range s.Body {
		for _, jump := range child.jumps {
			if !s.ends(jump) {
				s.jumps = append(s.jumps, jump)
			}
		}
	}
}

// ends reports whether a jump stays within the statement, or goes to its end.
func (s *Statement) ends(jump *Statement) bool {
	word := jump.Words[0]
	switch {
	case s.Kind == Routine:
		return true
	case oneOf(word, "exit", "cycle") && len(jump.Words) > 1:
		return s.Name == jump.Words[1]
	case s.Kind == Loop:
		return oneOf(word, "break", "continue", "exit", "cycle")
	}
	return word == "break" && s.Words.At(0) == "switch"
}
