package hoist

import (
	"slices"

	"omptel/internal/source/syntax"
)

// cReader makes statements of C or C++. A line of the preprocessor is the one word #.
type cReader struct {
	words      words
	lines      []int              // of each word
	directives map[int]*statement // the preprocessor's lines, by the index of their #
	next       int                // the index of the next word
	depth      int                // of the statement that is being read
	failed     bool
}

// readC fills in a file's statements and macros, and reports whether it understood the text.
func readC(f *file, text string) bool {
	r := &cReader{directives: map[int]*statement{}}
	var open *statement // the preprocessor's line that is being read
	for _, token := range syntax.C(text) {
		switch {
		case token.Kind == syntax.Newline && open != nil:
			open.headEnd = token.Line
			open.last = token.Line
			f.noteMacro(token.Line, open.words)
			open = nil
		case token.Kind == syntax.Newline:
		case open != nil:
			open.words = append(open.words, wordOf(token))
		default:
			if token.Text == "#" {
				open = &statement{kind: preprocessor, first: token.Line}
				r.directives[len(r.words)] = open
			}
			r.words = append(r.words, wordOf(token))
			r.lines = append(r.lines, token.Line)
		}
	}
	r.statements(f.top)
	return !r.failed && r.next == len(r.words)
}

func (r *cReader) peek() string { return r.words.at(r.next) }

// statements reads up to a closing brace or the end.
func (r *cReader) statements(parent *statement) {
	for !r.failed && r.next < len(r.words) && r.peek() != "}" {
		r.statement(parent)
	}
}

// braces reads a pair of braces, with the statements between them.
func (r *cReader) braces(parent *statement) {
	r.next++
	r.statements(parent)
	if r.peek() != "}" {
		r.failed = true
	}
	r.next++
}

// line is that of the last word read.
func (r *cReader) line() int { return r.lines[min(r.next, len(r.lines))-1] }

// take reads the words before an index.
func (r *cReader) take(end int) words {
	taken := r.words[r.next:end]
	r.next = end
	return taken
}

// skip reads a word if it is the next one, and reports whether it was.
func (r *cReader) skip(word string) bool {
	if r.peek() != word {
		return false
	}
	r.next++
	return true
}

func (r *cReader) statement(parent *statement) {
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
	s := &statement{first: r.lines[r.next]}
	s.ownLines = r.next == 0 || r.line() < s.first
	parent.add(s)
	switch word := r.peek(); {
	case word == "{":
		s.kind = block
		r.braces(s)
	case word == "for" || word == "while":
		s.kind = repetition
		r.head(s)
		r.statement(s)
	case word == "if" || word == "switch":
		s.kind = block
		r.head(s)
		r.statement(s)
		if word == "if" && r.skip("else") {
			r.statement(s)
		}
	case word == "do":
		r.doWhile(s)
	case word == "case" || isName(word) && r.words.at(r.next+1) == ":": // a label
		colon := max(0, slices.Index(r.words[r.next:], ":"))
		s.words = r.take(r.next + colon + 1)
	default:
		r.plain(s)
	}
	s.last = max(r.line(), s.last)
}

func (r *cReader) doWhile(s *statement) {
	s.kind = repetition
	r.next++
	r.statement(s)
	r.head(s)
	r.skip(";")
	s.headEnd = 0 // its head comes after its body, whose lines must not be taken for the head's
	if oneOf(s.words.String(), "while(0)", "while(false)") {
		s.kind = block
	}
}

// head reads a keyword and the parentheses after it.
func (r *cReader) head(s *statement) {
	open := r.next + 1
	if r.words.at(open) == "constexpr" {
		open++
	}
	if r.failed || r.words.at(open) != "(" {
		r.failed = true
		return
	}
	_, end := r.words.group(open)
	s.words = r.take(end)
	s.headEnd = r.line()
}

// preprocessorLine reads one, and for a pragma also the statement that it applies to.
func (r *cReader) preprocessorLine(parent *statement) {
	s := r.directives[r.next]
	r.next++
	parent.add(s)
	if s.words.at(0) != "pragma" || parent.kind == container {
		return
	}
	s.kind = otherPragma
	if s.words.at(1) == "omp" {
		s.kind = directive
		s.words = s.words[2:]
	}
	if (s.kind == otherPragma || !standsAlone(s.words)) && r.peek() != "}" {
		r.statement(s)
		s.last = r.line()
	}
}

// plain reads up to a semicolon, or to the end of a definition's braces.
func (r *cReader) plain(s *statement) {
	for depth := 0; !r.failed && r.next < len(r.words); {
		word := r.peek()
		switch {
		case word == "}" && depth == 0:
			return
		case word == "__attribute__":
			_, r.next = r.words.group(r.next + 1)
			continue
		case word == "{" && depth == 0 && becomesHead(s):
			r.braces(s)
			return
		case word == "{" && oneOf(s.words.last(), ")", "]", "mutable", "noexcept"):
			lambda := &statement{kind: routine, first: r.lines[r.next]}
			s.add(lambda)
			r.braces(lambda)
			continue
		}
		r.next++
		s.headEnd = r.line()
		if word == ";" && depth == 0 {
			return
		}
		s.words = append(s.words, word)
		depth += nesting(word)
	}
}

// becomesHead reports whether a statement's words so far are the head
// of braces with statements in them. If so, it gives the statement its kind.
func becomesHead(s *statement) bool {
	w := s.words
	open := slices.Index(w, "(")
	last := w.last()
	switch {
	case w.assigns() && !w.has("operator", "template"):
		return false
	case s.parent.kind != container:
		// This is try, catch, or a macro that stands for a loop or the like.
		if last != "try" && (last != ")" || open != 1 || w.has("[")) {
			return false
		}
		s.kind = block
	case open > 0 && (!isName(last) || !w.has(":")): // not the a{1} of a constructor
		s.kind = routine
		s.name = w[open-1]
	case open < 0 && w.has("namespace", "class", "struct", "union", "extern"):
		s.kind = container
	default:
		return false
	}
	return true
}
