package hoist

import (
	"slices"
	"strings"
)

// words are tokens: names, numbers and signs. Every string or character literal is the one word aString.
type words []string

const aString = `""`

// at returns a word, or "" beyond either end.
func (w words) at(i int) string {
	if i < 0 || i >= len(w) {
		return ""
	}
	return w[i]
}

// from returns the words from an index on, which may be beyond the end.
func (w words) from(i int) words { return w[min(i, len(w)):] }

func (w words) has(any ...string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return slices.Contains(any, word) })
}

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
		if depth += nesting(w[i]); depth <= 0 {
			return w[min(open+1, i):i], i + 1
		}
	}
	return w.from(open + 1), len(w)
}

// split cuts at each separator that is outside all brackets.
func (w words) split(separator string) (parts []words) {
	depth, start := 0, 0
	for i, word := range w {
		if depth += nesting(word); depth == 0 && word == separator {
			parts, start = append(parts, w[start:i]), i+1
		}
	}
	return append(parts, w[start:])
}

// enclosing returns the index of the bracket that is open at an index, or -1.
func (w words) enclosing(i int) int {
	for depth := 0; i > 0; {
		i--
		if depth += nesting(w[i]); depth > 0 {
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
	return word != "" && (word[0] == '_' || word[0]|0x20 >= 'a' && word[0]|0x20 <= 'z' || word[0] >= 0x80)
}

func isNumber(word string) bool { return word != "" && word[0] >= '0' && word[0] <= '9' }

var arithmetic = set("+ - * / % ( ) << >>")

func isArithmetic(word string) bool { return arithmetic[word] }

func set(list string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		members[word] = true
	}
	return members
}
