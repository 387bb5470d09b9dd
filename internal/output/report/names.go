package report

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"omptel/internal/source"
)

// withNamesAsCode returns the remedy with its variables between backquotes, for Markdown.
// A name of only letters stays as it is, since a or data may as well be a word of the sentence.
func (a LinkedAdvice) withNamesAsCode() string {
	var names []string
	for _, variable := range a.Variables {
		for _, name := range source.Variables(variable) {
			if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }) && !strings.Contains(name, "`") {
				names = append(names, name)
			}
		}
	}
	slices.SortFunc(names, func(a, b string) int { return len(b) - len(a) })
	var out strings.Builder
	for rest := a.Remedy; rest != ""; {
		word := nextWord.FindString(rest)
		if i := slices.IndexFunc(names, func(name string) bool {
			after, found := strings.CutPrefix(rest, name)
			return found && endOfName.MatchString(after)
		}); i >= 0 {
			word = names[i]
			out.WriteString("`" + word + "`")
		} else {
			out.WriteString(word)
		}
		rest = rest[len(word):]
	}
	return out.String()
}

var (
	nextWord  = regexp.MustCompile("^(?: |(?:`[^`]+`|[^ ])+)") // a line to paste is one word
	endOfName = regexp.MustCompile(`^[,.:;]?(?: |$)`)
)
