package hoist

import (
	"path"
	"slices"
	"strings"
	"sync"

	"omptel/internal/source"
)

// Limits on what is read, since a trace may name any file.
const (
	largestFile = 2 << 20
	mostFiles   = 256 // that are kept
	deepest     = 200 // statements in statements
)

// file is a source file, as a tree of statements. It does not change once it is read.
type file struct {
	name               string // without its folder
	fortran, fixedForm bool
	top                *statement
	macros             map[string]macro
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
	child.parent, s.body = s, append(s.body, child)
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

// loops lists the loops that repeat a statement, innermost first.
func (s *statement) loops() []*statement {
	return slices.DeleteFunc(append([]*statement{s}, s.around()...), func(s *statement) bool { return s.kind != repetition })
}

// at finds the statement on a line that is a directive or may be a call. Among several, it takes one with the callee's name.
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
		if slices.Contains(s.words, callee) {
			found, named = s, true
		} else if !named && (s.kind == directive || callee != "" && (slices.Contains(s.words, "(") || slices.Contains(s.words, "call"))) {
			found = s
		}
	})
	return found
}

// parsed has the files that were read lately, with nil for those that are not understood.
var parsed = struct {
	sync.Mutex
	files map[*source.File]*file
}{files: map[*source.File]*file{}}

// open returns a site's source file, or nil if it is missing, too large, not understood, or newer than the program.
func open(site *source.Site, built int64) *file {
	saved := source.ReadFile(site.Path(), built, largestFile)
	if saved == nil {
		return nil
	}
	parsed.Lock()
	defer parsed.Unlock()
	f, known := parsed.files[saved]
	if !known {
		if len(parsed.files) >= mostFiles {
			clear(parsed.files)
		}
		f = parse(path.Base(site.File), saved.Text())
		parsed.files[saved] = f
	}
	return f
}

// parse returns nil if the text's blocks do not close.
func parse(name, text string) *file {
	f := &file{name: name, fortran: source.IsFortran(name), fixedForm: source.IsFixedForm(name), top: &statement{kind: container}, macros: map[string]macro{}}
	read := readC
	if f.fortran {
		read = readFortran
	}
	if !read(f, strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")) {
		return nil
	}
	return f
}

// noteMacro takes the words after the # of a preprocessor's line.
func (f *file) noteMacro(line int, w words) {
	if w.at(0) != "define" && w.at(0) != "undef" || len(w) < 2 {
		return
	}
	isNumber := len(w) > 2 && !slices.ContainsFunc(w[2:], func(word string) bool {
		return !isNumber(word) && !isArithmetic(word) && !f.macros[word].isNumber
	})
	before, again := f.macros[w[1]]
	f.macros[w[1]] = macro{line, isNumber && (!again || before.isNumber)}
}
