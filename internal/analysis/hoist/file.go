package hoist

import (
	"path"
	"slices"
	"strings"

	"omptel/internal/source"
	"omptel/internal/source/syntax"
)

// Limits on what is read, since a trace may name any file.
const (
	largestFile = 2 << 20
	deepest     = 200 // statements in statements
)

// file is a source file, as a tree of statements. It does not change once it is read.
type file struct {
	name     string // without its folder
	language syntax.Language
	fortran  bool // the language is either form of it
	top      *statement
	macros   map[string]macro
}

// macro is a #define. Only one whose text is a whole number, or arithmetic on numbers, is followed.
type macro struct {
	line     int
	isNumber bool
}

type statementKind uint8

const (
	simple       statementKind = iota
	block                      // braces, an if or a switch, with its head as the words
	repetition                 // a loop, likewise
	directive                  // OpenMP's, with the words after omp and the statements that it applies to
	otherPragma                // with the statement after it
	preprocessor               // #if, #include, #define and the like
	routine                    // a function or a lambda, with its head as the words
	container                  // a file, a namespace, a class or a module
)

type statement struct {
	kind        statementKind
	name        string // of a routine or a container
	words       words
	first, last int  // lines, with those of the body
	headEnd     int  // the last line of its own words
	ownLines    bool // no other statement is on its first line, or in Fortran on its last
	parent      *statement
	body        []*statement
}

func (s *statement) add(child *statement) {
	child.parent = s
	s.body = append(s.body, child)
}

// each visits a statement and all within it.
func (s *statement) each(visit func(*statement)) {
	visit(s)
	for _, child := range s.body {
		child.each(visit)
	}
}

// around lists the statements that hold this one, innermost first, up to its routine.
func (s *statement) around() (list []*statement) {
	for s = s.parent; s != nil && s.kind != routine; s = s.parent {
		list = append(list, s)
	}
	return list
}

// path is the statement, and then those around it.
func (s *statement) path() []*statement { return append([]*statement{s}, s.around()...) }

// loops lists the loops that repeat a statement, innermost first.
func (s *statement) loops() []*statement {
	return slices.DeleteFunc(s.path(), func(s *statement) bool { return s.kind != repetition })
}

// earlier lists the statements before this one in its parent.
func (s *statement) earlier() []*statement { return s.parent.body[:slices.Index(s.parent.body, s)] }

// at finds the statement on a line that is a directive or may be a call.
// Among several, it takes one with the callee's name.
func (f *file) at(line int, callee string) (found *statement) {
	if f.fortran {
		callee = strings.ToLower(callee)
	}
	named := false
	f.top.each(func(s *statement) {
		if s.kind == directive && f.fortran && line == s.last {
			found = s
		}
		if line < s.first || line > s.headEnd || s.kind == routine || s.kind == container {
			return
		}
		mayBeCall := callee != "" && s.words.has("(", "call")
		if s.words.has(callee) {
			found = s
			named = true
		} else if !named && (s.kind == directive || mayBeCall) {
			found = s
		}
	})
	return found
}

// openFiles has the files that one answer is drawn from, by their paths. Statements
// are compared by their addresses, so all its stacks must get the same tree for a file.
type openFiles map[string]*file

// open returns a site's source file, or nil if it is missing, too large, not understood, or newer than the program.
// call is the frame with an address that the site was inlined in, or the site itself.
func (o openFiles) open(site, call *source.Site) *file {
	saved := call.ReadFile(site.Path(), largestFile)
	if saved == nil {
		return nil
	}
	f, known := o[site.Path()]
	if !known {
		f = source.Parsed(saved, func(text string) *file { return parse(path.Base(site.File), text) })
		o[site.Path()] = f
	}
	return f
}

// parse returns nil if the text's blocks do not close.
func parse(name, text string) *file {
	language := syntax.LanguageOf(name)
	f := &file{
		name:     name,
		language: language,
		fortran:  language.IsFortran(),
		top:      &statement{kind: container},
		macros:   map[string]macro{},
	}
	read := readC
	if f.fortran {
		read = readFortran
	}
	if !read(f, text) {
		return nil
	}
	return f
}

// noteMacro takes the words after the # of a preprocessor's line.
func (f *file) noteMacro(line int, w words) {
	if w.at(0) != "define" && w.at(0) != "undef" || len(w) < 2 {
		return
	}
	name, text := w[1], w[2:]
	numeric := len(text) > 0 && text.all(func(word string) bool {
		return isNumber(word) || isArithmetic(word) || f.macros[word].isNumber
	})
	before, redefined := f.macros[name]
	f.macros[name] = macro{line, numeric && (!redefined || before.isNumber)}
}
