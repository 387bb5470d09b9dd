package hoist

import (
	"regexp"
	"slices"
	"strings"
)

var cToken = regexp.MustCompile(`^(?s:[ \t\f]+|\\\n|//(?:\\\n|[^\n])*|/\*.*?\*/|R"\w*\(.*?\)\w*"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` +
	`\d(?:[eEpP][-+]|'\w|[\w.])*|[\pL_][\pL\w$]*|->|\+\+|--|&&|\|\||::|(?:<<|>>|[-+*/%&|^<>=!])=?|.)`)

// cReader makes statements of C or C++. A line of the preprocessor is the one word #.
type cReader struct {
	words      words
	lines      []int              // of each word
	directives map[int]*statement // by the index of their #
	next       int
	depth      int
	failed     bool
}

func readC(f *file, text string) bool {
	r := &cReader{directives: map[int]*statement{}}
	var hash *statement // the preprocessor's line that is being read
	for line, rest := 1, text+"\n"; rest != ""; {
		word := cToken.FindString(rest)
		rest = rest[len(word):]
		start := line
		line += strings.Count(word, "\n")
		if strings.HasPrefix(word, "//") || strings.HasPrefix(word, "/*") {
			continue
		}
		if strings.HasSuffix(word, `"`) || strings.HasSuffix(word, "'") {
			word = aString
		}
		switch {
		case word == "\n" && hash != nil:
			hash.headEnd, hash.last = start, start
			f.noteMacro(start, hash.words)
			hash = nil
		case strings.TrimSpace(word) == "" || word == "\\\n":
		case hash != nil:
			hash.words = append(hash.words, word)
		default:
			if word == "#" {
				hash = &statement{kind: preprocessor, first: start}
				r.directives[len(r.words)] = hash
			}
			r.words, r.lines = append(r.words, word), append(r.lines, start)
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

func (r *cReader) braces(parent *statement) {
	r.next++
	r.statements(parent)
	r.failed = r.failed || r.peek() != "}"
	r.next++
}

// line is that of the last word read.
func (r *cReader) line() int { return r.lines[min(r.next, len(r.lines))-1] }

func (r *cReader) statement(parent *statement) {
	r.depth++
	defer func() { r.depth-- }()
	if r.failed = r.failed || r.depth > deepest || r.next >= len(r.words); r.failed {
		return
	}
	if r.peek() == "#" {
		r.hashLine(parent)
		return
	}
	s := &statement{first: r.lines[r.next], ownLines: r.next == 0 || r.line() < r.lines[r.next]}
	parent.add(s)
	switch word := r.peek(); {
	case word == "{":
		s.kind = block
		r.braces(s)
	case word == "for" || word == "while" || word == "if" || word == "switch":
		if s.kind = block; word == "for" || word == "while" {
			s.kind = repetition
		}
		r.head(s)
		r.statement(s)
		if word == "if" && r.peek() == "else" {
			r.next++
			r.statement(s)
		}
	case word == "do":
		r.next++
		r.statement(s)
		r.head(s)
		if r.peek() == ";" {
			r.next++
		}
		if s.kind, s.headEnd = repetition, 0; s.words.String() == "while(0)" || s.words.String() == "while(false)" {
			s.kind = block
		}
	case word == "case" || isName(word) && r.words.at(r.next+1) == ":":
		end := r.next + max(0, slices.Index(r.words[r.next:], ":")) + 1
		s.words, r.next = r.words[r.next:end], end
	default:
		r.plain(s)
	}
	s.last = max(r.line(), s.last)
}

// head reads a keyword and the parentheses after it.
func (r *cReader) head(s *statement) {
	open := r.next + 1
	if r.words.at(open) == "constexpr" {
		open++
	}
	if r.failed = r.failed || r.words.at(open) != "("; !r.failed {
		_, end := r.words.group(open)
		s.words, r.next = r.words[r.next:end], end
		s.headEnd = r.line()
	}
}

func (r *cReader) hashLine(parent *statement) {
	s := r.directives[r.next]
	r.next++
	parent.add(s)
	if s.words.at(0) != "pragma" || parent.kind == container {
		return
	}
	if s.kind = otherPragma; s.words.at(1) == "omp" {
		s.kind, s.words = directive, s.words[2:]
	}
	if (s.kind == otherPragma || !standsAlone(s.words)) && r.peek() != "}" {
		r.statement(s)
		s.last = r.line()
	}
}

// plain reads up to a semicolon, or to the end of a definition's braces.
func (r *cReader) plain(s *statement) {
	for depth := 0; !r.failed && r.next < len(r.words); {
		word, last := r.peek(), s.words.at(len(s.words)-1)
		switch {
		case word == "}" && depth == 0:
			return
		case word == "__attribute__":
			_, r.next = r.words.group(r.next + 1)
			continue
		case word == "{" && depth == 0 && r.defines(s):
			r.braces(s)
			return
		case word == "{" && (last == ")" || last == "]" || last == "mutable" || last == "noexcept"):
			lambda := &statement{kind: routine, first: r.lines[r.next]}
			s.add(lambda)
			r.braces(lambda)
			continue
		}
		r.next++
		if s.headEnd = r.line(); word == ";" && depth == 0 {
			return
		}
		s.words, depth = append(s.words, word), depth+nesting(word)
	}
}

// defines reports whether the words so far are the head of braces with statements in them, and gives s its kind.
func (r *cReader) defines(s *statement) bool {
	w := s.words
	open, last := slices.Index(w, "("), w.at(len(w)-1)
	switch {
	case len(w.split("=")) > 1 && !w.has("operator", "template"):
		return false
	case s.parent.kind != container:
		// This is try, catch, or a macro that stands for a loop or the like.
		if last != "try" && (last != ")" || open != 1 || w.has("[")) {
			return false
		}
		s.kind = block
	case open > 0 && (!isName(last) || !w.has(":")): // not the a{1} of a constructor
		s.kind, s.name = routine, w[open-1]
	case open < 0 && w.has("namespace", "class", "struct", "union", "extern"):
		s.kind = container
	default:
		return false
	}
	return true
}
