package hoist

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"omptel/internal/source/syntax"
)

// words are tokens: names, numbers and signs. Every string or character literal is the one word aString.
type words []string

const aString = `""`

func wordOf(token syntax.Token) string {
	if token.Kind == syntax.Literal {
		return aString
	}
	return token.Text
}

// at returns a word, or "" beyond either end.
func (w words) at(i int) string {
	if i < 0 || i >= len(w) {
		return ""
	}
	return w[i]
}

// from returns the words from an index on, which may be beyond the end.
func (w words) from(i int) words { return w[min(i, len(w)):] }

// last returns the last word, or "".
func (w words) last() string { return w.at(len(w) - 1) }

// has reports whether any of the wanted words is among them.
func (w words) has(wanted ...string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return slices.Contains(wanted, word) })
}

func (w words) all(test func(word string) bool) bool {
	return !slices.ContainsFunc(w, func(word string) bool { return !test(word) })
}

// assigns reports whether there is an = outside all brackets.
func (w words) assigns() bool { return len(w.split("=")) > 1 }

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

// group returns what the bracket at an index encloses, and the index after its partner.
func (w words) group(open int) (inside words, next int) {
	depth := 0
	for i := open; i < len(w); i++ {
		depth += nesting(w[i])
		if depth <= 0 {
			return w[min(open+1, i):i], i + 1
		}
	}
	return w.from(open + 1), len(w)
}

// split cuts at each separator that is outside all brackets.
func (w words) split(separator string) (parts []words) {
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

// enclosing returns the index of the bracket that is open at an index, or -1.
func (w words) enclosing(i int) int {
	for depth := 0; i > 0; {
		i--
		depth += nesting(w[i])
		if depth > 0 {
			return i
		}
	}
	return -1
}

// isVariable reports whether the word at an index is a name, and not that of a member.
func (w words) isVariable(i int, fortran bool) bool {
	if fortran {
		return isName(w[i]) && w.at(i-1) != "%"
	}
	return isName(w[i]) && w.at(i-1) != "." && w.at(i-1) != "->"
}

// String spells the words with no more spaces than they need.
func (w words) String() string {
	var out strings.Builder
	for i, word := range w {
		// Two names need a space, and so do the signs of a - -b.
		if before := w.at(i - 1); isName(before) && isName(word) || before == word && (word == "-" || word == "+") {
			out.WriteByte(' ')
		}
		out.WriteString(word)
	}
	return out.String()
}

func isName(word string) bool {
	return word != "" && (word[0] == '_' || word[0] >= utf8.RuneSelf || unicode.IsLetter(rune(word[0])))
}

func isNumber(word string) bool { return word != "" && word[0] >= '0' && word[0] <= '9' }

var arithmetic = set("+ - * / % ( ) << >>")

func isArithmetic(word string) bool { return arithmetic[word] }

// set makes one of the words in a list.
func set(list string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		members[word] = true
	}
	return members
}
