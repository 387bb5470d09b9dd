package outline

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"omptel/internal/source/syntax"
)

// Words are tokens: names, numbers and signs. Every string or character literal is the one word aString.
type Words []string

const aString = `""`

// Lex cuts a piece of a line into words.
func Lex(text string, fortran bool) (w Words) {
	tokens := syntax.C(text)
	if fortran {
		tokens = nil
		for _, s := range syntax.Fortran(text, syntax.FreeForm) {
			tokens = append(tokens, s.Tokens...)
		}
	}
	for _, token := range tokens {
		if token.Kind != syntax.Newline {
			w = append(w, wordOf(token))
		}
	}
	return w
}

func wordOf(token syntax.Token) string {
	if token.Kind == syntax.Literal {
		return aString
	}
	return token.Text
}

// At returns a word, or "" beyond either end.
func (w Words) At(i int) string {
	if i < 0 || i >= len(w) {
		return ""
	}
	return w[i]
}

// Is reports whether the word at an index is any of some.
func (w Words) Is(i int, words ...string) bool { return slices.Contains(words, w.At(i)) }

// From returns the words from an index on, which may be beyond the end.
func (w Words) From(i int) Words { return w[min(i, len(w)):] }

// Last returns the last word, or "".
func (w Words) Last() string { return w.At(len(w) - 1) }

// Has reports whether any of the wanted words is among them.
func (w Words) Has(wanted ...string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return slices.Contains(wanted, word) })
}

// Assigns reports whether there is an = outside all brackets.
func (w Words) Assigns() bool { return len(w.Split("=")) > 1 }

// oneOf reports whether a word is any of the others.
func oneOf(word string, others ...string) bool { return slices.Contains(others, word) }

// nesting is what a word adds to the number of open brackets.
func nesting(word string) int {
	switch word {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// Group returns what the bracket at an index encloses, and the index after its partner.
func (w Words) Group(open int) (inside Words, next int) {
	depth := 0
	for i := open; i < len(w); i++ {
		depth += nesting(w[i])
		if depth <= 0 {
			return w[min(open+1, i):i], i + 1
		}
	}
	return w.From(open + 1), len(w)
}

// Split cuts at each separator that is outside all brackets.
func (w Words) Split(separator string) (parts []Words) {
	depth, start := 0, 0
	for i, word := range w {
		depth += nesting(word)
		if depth == 0 && word == separator {
			parts = append(parts, w[start:i])
			start = i + 1
		}
	}
	return append(parts, w[start:])
}

// Enclosing returns the index of the bracket that is open at an index, or -1.
func (w Words) Enclosing(i int) int {
	for depth := 0; i > 0; {
		i--
		depth += nesting(w[i])
		if depth > 0 {
			return i
		}
	}
	return -1
}

// IsSelected reports whether the word at an index is the name of a member, or one in a namespace.
func (w Words) IsSelected(i int, fortran bool) bool {
	if fortran {
		return w.At(i-1) == "%"
	}
	return oneOf(w.At(i-1), ".", "->", "::")
}

// EndsOperand reports whether a * or an & after the word at an index has two operands.
func (w Words) EndsOperand(i int) bool {
	word := w.At(i)
	return IsName(word) && word != "return" || isNumber(word) || word == "]" || word == ")" && w.At(i-1) != "*"
}

// PathAt returns the indices between which the name at an index lies in a path, such as a.b[i]->c().
func (w Words) PathAt(i int, fortran bool) (start, end int) {
	for start = i; start > 1 && w.IsSelected(start, fortran); {
		start -= 2
		for start > 0 && nesting(w[start]) < 0 {
			start = max(0, w.Enclosing(start))
			if IsName(w.At(start-1)) || nesting(w.At(start-1)) < 0 {
				start--
			}
		}
	}
	for end = i + 1; end < len(w); {
		switch {
		case oneOf(w[end], "(", "["):
			_, end = w.Group(end)
		case w.IsSelected(end+1, fortran) && end+1 < len(w):
			end += 2
		default:
			return start, end
		}
	}
	return start, end
}

var angleNesting = map[string]int{"<": 1, ">": -1, ">>": -2}

// AfterAngles returns the index after the template arguments that begin at an index, or that index if none do.
func (w Words) AfterAngles(open int) int {
	const longest = 64
	depth := 0
	for i := open; w.At(open) == "<" && i < min(len(w), open+longest) && !oneOf(w[i], ";", "&&", "||"); i++ {
		depth += angleNesting[w[i]]
		if depth <= 0 {
			return i + 1
		}
	}
	return max(open, 1)
}

// String spells the words with no more spaces than they need.
func (w Words) String() string {
	var out strings.Builder
	for i, word := range w {
		// Two names need a space, and so do the signs of a - -b.
		if before := w.At(i - 1); IsName(before) && IsName(word) || before == word && (word == "-" || word == "+") {
			out.WriteByte(' ')
		}
		out.WriteString(word)
	}
	return out.String()
}

// IsName reports whether a word is a name or a keyword.
func IsName(word string) bool {
	return word != "" && (word[0] == '_' || word[0] >= utf8.RuneSelf || unicode.IsLetter(rune(word[0])))
}

func isNumber(word string) bool { return word != "" && word[0] >= '0' && word[0] <= '9' }

// Set makes one of the words in a list.
func Set(list string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		members[word] = true
	}
	return members
}
