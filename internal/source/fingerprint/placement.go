package fingerprint

import (
	"regexp"
	"strings"
)

// otherConstruct matches the argument of an if clause that is not for the target construct.
var otherConstruct = regexp.MustCompile(`^(parallel|simd|teams):[^:]`)

// Placement hashes the clauses by which the target construct on a line may run on the host,
// and reports whether an if is among them.
func (f *File) Placement(line int) (hash string, hasIf bool) {
	pieces := f.from(line)
	if pieces == nil || pieces[0].kind != directive {
		return "", false
	}
	var kept []string
	// Fortran's pieces have no blanks, so a clause's name is only the end of what stands before its parentheses.
	for rest := strings.ReplaceAll(pieces[0].text, " ", ""); rest != ""; {
		var name, argument string
		name, argument, rest = cutClause(rest)
		switch {
		case strings.HasSuffix(name, "if") && !otherConstruct.MatchString(argument):
			kept = append(kept, "if", strings.TrimPrefix(argument, "target:"))
			hasIf = true
		case strings.HasSuffix(name, "device"), strings.HasSuffix(name, "when"): // when is a metadirective's
			kept = append(kept, "device", argument)
		}
	}
	return hashWords(kept...), hasIf
}

// cutClause returns what stands before the first parentheses, what they hold, and what follows them.
func cutClause(text string) (before, inside, after string) {
	before, text, _ = strings.Cut(text, "(")
	depth := 1
	for i, c := range text {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return before, text[:i], text[i+1:]
		}
	}
	return "", "", ""
}
