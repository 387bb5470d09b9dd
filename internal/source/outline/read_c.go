package outline

import (
	"slices"

	"omptel/internal/source/syntax"
)

// cReader makes statements of C or C++. A line of the preprocessor is the one word #.
type cReader struct {
	words      Words
	places     []place            // of each word
	directives map[int]*Statement // the preprocessor's lines, by the index of their #
	next       int                // the index of the next word
	depth      int                // of the statement that is being read
	failed     bool
}

type place struct{ line, start, stop int }

// readC fills in a file's statements, and reports whether it understood the text.
func readC(f *File, c *conditions) bool {
	r := &cReader{directives: map[int]*Statement{}}
	var open *Statement // the preprocessor's line that is being read
	for _, token := range syntax.C(f.Text) {
		at := place{token.Line, f.offsetOf(token), f.offsetOf(token) + len(token.Text)}
		switch {
		case token.Kind == syntax.Newline && open != nil:
			open.HeadLast, open.Last = token.Line, token.Line
			c.note(open)
			if !c.skips() {
				r.directives[len(r.words)] = open
				r.words = append(r.words, "#")
				r.places = append(r.places, place{open.Last, open.Start, open.Stop})
			}
			open = nil
		case token.Kind == syntax.Newline:
		case open != nil:
			open.Words = append(open.Words, wordOf(token))
			open.offsets = append(open.offsets, at.start)
			open.Stop, open.HeadStop = at.stop, at.stop
		case token.Text == "#":
			open = &Statement{Kind: Preprocessor, First: at.line, HeadFirst: at.line, Start: at.start, Stop: at.stop}
		case !c.skips():
			r.words = append(r.words, wordOf(token))
			r.places = append(r.places, at)
		}
	}
	r.statements(f.Top)
	return !r.failed && r.next == len(r.words)
}

func (r *cReader) peek() string { return r.words.At(r.next) }

// last is the place of the last word read.
func (r *cReader) last() place { return r.places[min(r.next, len(r.places))-1] }

// begin adds a statement that begins with the next word.
func (r *cReader) begin(parent *Statement, kind Kind) *Statement {
	at := r.places[r.next]
	s := &Statement{Kind: kind, First: at.line, Start: at.start}
	parent.add(s)
	return s
}

func (r *cReader) end(s *Statement) { s.Last, s.Stop = r.last().line, r.last().stop }

// take reads the words before an index as a statement's own.
func (r *cReader) take(s *Statement, end int) {
	if s.HeadFirst == 0 {
		s.HeadFirst = r.places[r.next].line
	}
	s.Words = append(s.Words, r.words[r.next:end]...)
	r.next = end
	s.HeadLast, s.HeadStop = r.last().line, r.last().stop
}

// skip reads a word if it is the next one, and reports whether it was.
func (r *cReader) skip(word string) bool {
	if r.peek() != word {
		return false
	}
	r.next++
	return true
}

// statements reads up to a closing brace or the end.
func (r *cReader) statements(parent *Statement) {
	for !r.failed && r.next < len(r.words) && r.peek() != "}" {
		r.statement(parent)
	}
}

// braces reads a pair of braces, with the statements between them.
func (r *cReader) braces(parent *Statement) {
	r.next++
	r.statements(parent)
	if r.failed || r.peek() != "}" {
		r.failed = true
		return
	}
	closing := r.begin(parent, End)
	r.take(closing, r.next+1)
	r.end(closing)
	r.end(parent)
}

// body reads the statement that a head applies to, and the #if lines before it.
func (r *cReader) body(head *Statement) {
	for !r.failed && r.peek() == "#" && r.directives[r.next].Words.At(0) != "pragma" {
		r.next++
	}
	r.statement(head)
}

func (r *cReader) statement(parent *Statement) {
	r.depth++
	defer func() { r.depth-- }()
	if r.failed || r.depth > deepest || r.next >= len(r.words) {
		r.failed = true
		return
	}
	if r.peek() == "#" {
		r.preprocessorLine(parent)
		return
	}
	s := r.begin(parent, Simple)
	switch word := r.peek(); {
	case word == "{":
		s.Kind = Block
		r.braces(s)
	case word == "for" || word == "while":
		s.Kind = Loop
		r.head(s)
		r.body(s)
	case word == "if" || word == "switch":
		s.Kind = Branch
		r.head(s)
		r.body(s)
		if word == "if" && r.skip("else") {
			r.body(s)
		}
	case word == "try":
		s.Kind = Branch
		r.take(s, r.next+1)
		for r.body(s); !r.failed && r.skip("catch"); r.body(s) {
			_, r.next = r.words.Group(r.next)
		}
	case word == "do":
		r.doWhile(s)
	case word == "case" || IsName(word) && r.words.At(r.next+1) == ":":
		s.Kind, s.Label = Label, word
		r.take(s, r.next+max(0, slices.Index(r.words[r.next:], ":"))+1)
	default:
		r.plain(s)
	}
	r.end(s)
}

func (r *cReader) doWhile(s *Statement) {
	s.Kind, s.Name = Loop, "do"
	r.next++
	r.body(s)
	r.head(s)
	r.skip(";")
	if oneOf(s.Words.String(), "while(0)", "while(false)") {
		s.Kind, s.Words = Branch, Words{"switch"} // a break leaves it
	}
}

// head reads a keyword and the parentheses after it.
func (r *cReader) head(s *Statement) {
	open := r.next + 1
	if r.words.At(open) == "constexpr" {
		open++
	}
	if r.failed || r.words.At(open) != "(" {
		r.failed = true
		return
	}
	_, end := r.words.Group(open)
	r.take(s, end)
}

// preprocessorLine reads one, and for a pragma also the statement that it applies to.
func (r *cReader) preprocessorLine(parent *Statement) {
	s := r.directives[r.next]
	r.next++
	parent.add(s)
	if s.Words.At(0) != "pragma" || parent.Kind == Container {
		return
	}
	s.Kind = OtherPragma
	if s.Words.At(1) == "omp" {
		s.Kind = Directive
		s.Words, s.offsets = s.Words[2:], s.offsets[2:]
	}
	next := r.next
	for r.words.At(next) == "#" && r.directives[next].Words.At(0) != "pragma" {
		next++
	}
	// A pragma before a declaration must not take that out of its block.
	applies := r.words.Is(next, "for", "while", "do", "#")
	if s.Kind == Directive {
		applies = !standsAlone(s.Words) && r.words.At(next) != "}"
	}
	if applies {
		r.body(s)
		r.end(s)
	}
}

// plain reads up to a semicolon, or to the end of a definition's braces.
func (r *cReader) plain(s *Statement) {
	for depth := 0; !r.failed && r.next < len(r.words); {
		w := s.Words
		switch word := r.peek(); {
		case word == "}" && depth == 0:
			return
		case word == "__attribute__":
			_, r.next = r.words.Group(r.next + 1)
		case word == "#":
			r.next++
		case word == "{" && depth == 0 && becomesHead(s):
			if s.Kind == Branch {
				s = r.begin(s, Block)
			}
			r.braces(s)
			if s.Kind == Container && s.Name == "" && !s.Words.Has("namespace", "extern") {
				s.Name = r.peek() // of its typedef, or of its one variable
			}
			return
		case word == "{" && isLambdaHead(w):
			r.lambda(s)
		case word == ";" && depth == 0:
			r.take(s, r.next+1)
			s.Words = w
			return
		default:
			r.take(s, r.next+1)
			depth += nesting(word)
		}
	}
}

// isLambdaHead is false for new int[n]{…}, int a[2]{…} and (struct S){…}.
func isLambdaHead(w Words) bool {
	end := len(w) - 1
	for end > 0 && (oneOf(w[end], "mutable", "noexcept") || w[end] == "->" || w.At(end-1) == "->") {
		end--
	}
	if w.At(end) == ")" {
		end = w.Enclosing(end) - 1
	}
	isCaptures := w.At(end) == "]" && !w.EndsOperand(w.Enclosing(end)-1)
	return isCaptures || IsName(w.At(end)) && w.Last() == ")" // a macro may stand for them
}

func (r *cReader) lambda(s *Statement) {
	lambda := r.begin(s, Routine)
	w := s.Words
	captures := len(w) - 1
	for captures > 0 && w[captures] != "]" {
		captures--
	}
	lambda.Words = w.From(captures + 1)
	if open := w.Enclosing(max(captures, 0)); w.At(open-1) == "=" {
		lambda.Name = w.At(open - 2)
	}
	r.braces(lambda)
}

// becomesHead reports whether a statement's words so far are the head
// of braces with statements in them. If so, it gives the statement its kind.
func becomesHead(s *Statement) bool {
	w := s.Words
	for w.At(0) == "template" {
		w = w.From(w.AfterAngles(1))
	}
	open := slices.Index(w, "(")
	switch {
	case w.Assigns() && !w.Has("operator"):
		return false
	case s.Parent.Kind != Container:
		if w.Last() != ")" || open != 1 || w.Has("[") {
			return false
		}
		s.Kind = Branch // a macro, which may stand for a loop or the like
	case open > 0 && (!IsName(w.Last()) || !w.Has(":")): // not the a{1} of a constructor
		s.Kind, s.Words = Routine, w
		nameRoutine(s, open)
	case open < 0 && w.Has("namespace", "class", "struct", "union", "extern"):
		s.Kind, s.Words = Container, w
		s.Name = w.At(1 + slices.IndexFunc(w, func(word string) bool { return oneOf(word, "class", "struct", "union") }))
		if w.Has("namespace", "extern") {
			s.Name = ""
		}
	default:
		return false
	}
	return true
}

// nameRoutine calls all operators "operator", and a destructor as its class.
func nameRoutine(s *Statement, open int) {
	w, at := s.Words, open-1
	if i := slices.Index(w, "operator"); i >= 0 {
		at = i
	}
	s.Name = w[at]
	if w.At(at-1) == "~" {
		at--
	}
	if w.At(at-1) != "::" {
		return
	}
	at -= 2
	for depth := 0; at > 0 && (depth != 0 || !IsName(w[at])); at-- {
		depth += angleNesting[w[at]]
	}
	s.Class = w.At(at)
}
