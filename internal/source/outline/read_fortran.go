package outline

import (
	"slices"
	"strings"

	"omptel/internal/source/syntax"
)

var (
	// fortranEnds has what may follow the word end.
	fortranEnds = Set(`do if select block associate where forall
		subroutine function program module submodule procedure interface type`)
	fortranSelects = Set("select selectcase selecttype selectrank")
	fortranLabels  = Set("else elseif elsewhere case contains")
	// The directives that apply to the next loop or statement, so that their end may be left out.
	loopDirectives = []string{"do", "loop", "distribute", "simd", "taskloop", "atomic", "tile", "unroll"}

	fortranLineKinds = map[syntax.LineKind]Kind{
		syntax.Code:              Simple,
		syntax.Conditional:       Simple,
		syntax.OpenMP:            Directive,
		syntax.CompilerDirective: OtherPragma,
		syntax.Preprocessor:      Preprocessor,
	}
)

// fortranReader nests Fortran's statements in the constructs that they open and end.
type fortranReader struct {
	file      *File
	current   *Statement            // the innermost construct that is open
	endLabels map[*Statement]string // of the loops that end at a label
}

// readFortran fills in a file's statements, and reports whether it understood the text.
func readFortran(f *File, c *conditions) bool {
	r := &fortranReader{file: f, current: f.Top, endLabels: map[*Statement]string{}}
	for _, lexed := range syntax.Fortran(f.Text, f.Language) {
		s := r.statement(lexed.Tokens)
		s.Kind = fortranLineKinds[lexed.Kind]
		if s.Kind == Preprocessor {
			c.note(s)
		}
		if !c.skips() && !r.add(s, lexed.Tokens) {
			return false
		}
	}
	attachLoops(f.Top)
	return r.current == f.Top
}

func (r *fortranReader) statement(tokens []syntax.Token) *Statement {
	first, last := tokens[0], tokens[len(tokens)-1]
	s := &Statement{First: first.Line, HeadFirst: first.Line, Last: last.Line, HeadLast: last.Line}
	s.Start, s.Stop = r.file.offsetOf(first), r.file.offsetOf(last)+len(last.Text)
	s.HeadStop = s.Stop
	for _, token := range tokens {
		s.Words = append(s.Words, wordOf(token))
		s.offsets = append(s.offsets, r.file.offsetOf(token))
	}
	return s
}

// add reports false for an end that has no beginning, and for constructs that are nested too deeply.
func (r *fortranReader) add(s *Statement, tokens []syntax.Token) bool {
	if s.Kind == Directive {
		addDirective(r.current, s)
		return true
	}
	var label string
	if isNumber(s.Words.At(0)) {
		label, s.Words, s.IsTied = s.Words[0], s.Words[1:], true
		s.Label = label
	}
	if s.Words.At(1) == ":" {
		s.Name, s.Words = s.Words[0], s.Words[2:]
	}
	r.current.add(s)
	if s.Kind != Simple {
		return true
	}
	if isFortranEnd(s.Words) {
		s.Kind = End
		return r.closeWith(s)
	}
	_, afterGroup := s.Words.Group(1)
	isOneLine := s.Words.At(0) == "if" && s.Words.At(1) == "(" && !oneOf(s.Words.At(afterGroup), "then", "=", "")
	if isOneLine {
		r.splitIf(s, tokens[len(tokens)-len(s.Words):], afterGroup)
	} else if !r.open(s) {
		return false
	}
	for label != "" && r.endLabels[r.current] == label {
		// Nothing can be put after a loop that shares its end with another.
		r.current.IsTied = r.current.IsTied || r.endLabels[r.current.Parent] == label
		r.closeWith(s)
	}
	return true
}

// splitIf makes a branch of an if that has its statement on its line.
func (r *fortranReader) splitIf(s *Statement, tokens []syntax.Token, end int) {
	s.Kind, s.Words = Branch, s.Words[:end]
	s.HeadLast, s.HeadStop = tokens[end-1].Line, r.file.offsetOf(tokens[end-1])+1
	s.add(r.statement(tokens[end:]))
	s.Body[0].IsTied = s.IsTied
}

func (r *fortranReader) open(s *Statement) bool {
	kind, name := fortranKind(s.Words, r.current)
	s.Kind = kind
	if kind == Simple || kind == Label {
		return true
	}
	if name != "" {
		s.Name = name
	}
	r.current = s
	if kind == Loop && isNumber(s.Words.At(1)) {
		r.endLabels[s] = s.Words[1]
	}
	return len(s.Path()) <= deepest
}

func (r *fortranReader) closeWith(end *Statement) bool {
	r.current.Last, r.current.Stop = end.Last, end.Stop
	r.current.IsTied = r.current.IsTied || end.IsTied && r.endLabels[r.current] == ""
	r.current = r.current.Parent
	return r.current != nil
}

// isFortranEnd knows end, end do and enddo, and their like.
func isFortranEnd(w Words) bool {
	joined, found := strings.CutPrefix(w.At(0), "end")
	if !found || w.Has("=") {
		return false
	}
	return fortranEnds[joined] || joined == "" && (len(w) == 1 || fortranEnds[w[1]])
}

// fortranKind says what a statement opens.
func fortranKind(w Words, parent *Statement) (kind Kind, name string) {
	_, afterGroup := w.Group(1)
	procedure := slices.IndexFunc(w, func(word string) bool { return word == "subroutine" || word == "function" })
	switch first := w.At(0); {
	case first == "do" && w.At(1) != "=" && w.At(1) != "(":
		return Loop, ""
	case w.Assigns():
		return Simple, ""
	case fortranLabels[first], oneOf(first, "type", "class") && oneOf(w.At(1), "is", "default"):
		return Label, ""
	case procedure >= 0 && IsName(w.At(procedure+1)):
		return Routine, w[procedure+1]
	case first == "program":
		return Routine, "main"
	case first == "module" && w.At(1) == "procedure":
		if !parent.Words.Has("interface") {
			return Routine, w.At(2)
		}
	case first == "module", first == "submodule", first == "type" && w.At(1) != "(":
		return Container, w.Last()
	case first == "interface", first == "abstract":
		return Container, ""
	case first == "if" && w.At(afterGroup) == "then", fortranSelects[first]:
		return Branch, ""
	case first == "block", first == "associate":
		return Block, ""
	case (first == "where" || first == "forall") && afterGroup == len(w):
		return Loop, ""
	}
	return Simple, ""
}

// addDirective adds a directive, or for an end moves the statements since its beginning into that.
func addDirective(parent, s *Statement) {
	if s.Words.At(0) != "end" {
		parent.add(s)
		return
	}
	name := slices.DeleteFunc(slices.Clone(s.Words[1:]), func(word string) bool { return word == "nowait" })
	for i, begin := range slices.Backward(parent.Body) {
		if begin.Kind == Directive && begin.Last == begin.HeadLast && slices.Equal(begin.DirectiveName(), name) {
			for _, inner := range parent.Body[i+1:] {
				begin.add(inner)
			}
			parent.Body = parent.Body[:i+1]
			begin.Last, begin.Stop = s.Last, s.Stop
			return
		}
	}
	parent.add(s)
}

// attachLoops moves each statement into the directive before it, if that applies to it and had no end.
func attachLoops(parent *Statement) {
	var kept []*Statement // last first
	for _, s := range slices.Backward(parent.Body) {
		attachLoops(s)
		begins := s.Kind == Directive && s.Words.At(0) != "end" && !standsAlone(s.Words)
		if next := len(kept) - 1; len(s.Body) == 0 && next >= 0 && kept[next].Kind != End &&
			(s.Kind == OtherPragma && kept[next].Kind == Loop || begins && s.DirectiveName().Has(loopDirectives...)) {
			s.add(kept[next])
			s.Last, s.Stop = kept[next].Last, kept[next].Stop
			kept = kept[:next]
		}
		kept = append(kept, s)
	}
	slices.Reverse(kept)
	parent.Body = kept
}
