package hoist

import (
	"slices"
	"strings"

	"omptel/internal/source/syntax"
)

var (
	// fortranEnds has what may follow the word end.
	fortranEnds = set(`do if select block associate where forall
		subroutine function program module submodule procedure interface type`)
	fortranSelects = set("select selectcase selecttype selectrank")
	// The directives that apply to the next loop or statement, so that their end may be left out.
	loopDirectives = []string{"do", "loop", "distribute", "simd", "taskloop", "atomic", "tile", "unroll"}

	fortranLineKinds = map[syntax.LineKind]statementKind{
		syntax.Code:              simple,
		syntax.Conditional:       simple,
		syntax.OpenMP:            directive,
		syntax.CompilerDirective: otherPragma,
		syntax.Preprocessor:      preprocessor,
	}
)

// fortranReader nests Fortran's statements in the constructs that they open and end.
type fortranReader struct {
	current   *statement            // the innermost construct that is open
	endLabels map[*statement]string // of the loops that end at a label
}

// readFortran fills in a file's statements and macros, and reports whether it understood the text.
func readFortran(f *file, text string) bool {
	r := &fortranReader{current: f.top, endLabels: map[*statement]string{}}
	for _, lexed := range syntax.Fortran(text, f.language) {
		s := fortranStatement(lexed)
		if s.kind == preprocessor {
			f.noteMacro(s.first, s.words)
		}
		if !r.add(s) {
			return false
		}
	}
	attachLoops(f.top)
	return r.current == f.top
}

func fortranStatement(lexed syntax.Statement) *statement {
	s := &statement{
		kind:     fortranLineKinds[lexed.Kind],
		first:    lexed.FirstLine(),
		last:     lexed.LastLine(),
		headEnd:  lexed.LastLine(),
		ownLines: !lexed.SharesLine,
	}
	for _, token := range lexed.Tokens {
		s.words = append(s.words, wordOf(token))
	}
	return s
}

// add reports false for an end that has no beginning, and for constructs that are nested too deeply.
func (r *fortranReader) add(s *statement) bool {
	if s.kind == directive {
		addDirective(r.current, s)
		return true
	}
	var label string
	if isNumber(s.words.at(0)) {
		label = s.words[0]
		s.words = s.words[1:]
	}
	if s.words.at(1) == ":" {
		s.words = s.words[2:] // the construct's name
	}
	switch {
	case s.kind != simple:
		r.current.add(s)
		return true
	case isFortranEnd(s.words):
		if r.current.parent == nil {
			return false
		}
		r.closeWith(s)
		return true
	}
	r.current.add(s)
	s.kind, s.name = fortranKind(s.words, r.current)
	if s.kind != simple {
		r.current = s
		if s.kind == repetition && isNumber(s.words.at(1)) {
			r.endLabels[s] = s.words[1]
		}
		if len(s.around()) > deepest {
			return false
		}
	}
	for label != "" && r.endLabels[r.current] == label {
		// Nothing can be put between the ends of two loops that share a label.
		s.ownLines = s.ownLines && r.endLabels[r.current.parent] != label
		r.closeWith(s)
	}
	return true
}

func (r *fortranReader) closeWith(end *statement) {
	r.current.last = end.last
	r.current.ownLines = r.current.ownLines && end.ownLines
	r.current = r.current.parent
}

// isFortranEnd knows end, end do and enddo, and their like.
func isFortranEnd(w words) bool {
	joined, found := strings.CutPrefix(w.at(0), "end")
	if !found || w.has("=") {
		return false
	}
	return fortranEnds[joined] || joined == "" && (len(w) == 1 || fortranEnds[w[1]])
}

// fortranKind says what a statement opens.
func fortranKind(w words, parent *statement) (kind statementKind, name string) {
	_, afterGroup := w.group(1)
	procedure := slices.IndexFunc(w, func(word string) bool { return word == "subroutine" || word == "function" })
	switch first := w.at(0); {
	case first == "do" && w.at(1) != "=" && w.at(1) != "(":
		return repetition, ""
	case w.assigns():
		return simple, ""
	case procedure >= 0 && isName(w.at(procedure+1)):
		return routine, w[procedure+1]
	case first == "program":
		return routine, "main"
	case first == "module" && w.at(1) == "procedure":
		if !parent.words.has("interface") {
			return routine, w.at(2)
		}
	case first == "module", first == "submodule":
		return container, w.last()
	case first == "interface", first == "abstract", first == "type" && w.at(1) != "(" && w.at(1) != "is":
		return container, ""
	case first == "if" && w.at(afterGroup) == "then", fortranSelects[first], first == "block", first == "associate",
		(first == "where" || first == "forall") && afterGroup == len(w):
		return block, ""
	}
	return simple, ""
}

// addDirective adds a directive, or for an end moves the statements since its beginning into that.
func addDirective(parent, s *statement) {
	if s.words.at(0) != "end" {
		parent.add(s)
		return
	}
	name := slices.DeleteFunc(slices.Clone(s.words[1:]), func(word string) bool { return word == "nowait" })
	for i, begin := range slices.Backward(parent.body) {
		if begin.kind == directive && begin.last == begin.headEnd && slices.Equal(directiveName(begin.words), name) {
			for _, inner := range parent.body[i+1:] {
				begin.add(inner)
			}
			parent.body = parent.body[:i+1]
			begin.last = s.last
			begin.words = append(begin.words, s.words[1+len(name):]...)
			return
		}
	}
	parent.add(s)
}

// attachLoops moves each statement into the directive before it, if that applies to it and had no end.
func attachLoops(parent *statement) {
	for i := len(parent.body) - 1; i >= 0; i-- {
		s := parent.body[i]
		attachLoops(s)
		begins := s.kind == directive && s.words.at(0) != "end"
		applies := s.kind == otherPragma || begins && directiveName(s.words).has(loopDirectives...)
		if applies && len(s.body) == 0 && i+1 < len(parent.body) {
			s.add(parent.body[i+1])
			parent.body = slices.Delete(parent.body, i+1, i+2)
		}
	}
}
