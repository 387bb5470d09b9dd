package source

import (
	"regexp"
	"strings"
)

// otherConstruct matches the argument of an if clause that is not for the target construct.
var otherConstruct = regexp.MustCompile(`^(parallel|simd|teams):[^:]`)

// Placement returns a hash of the clauses by which the target construct on a site's line may run on the
// host, and whether an if is among them. The hash is "" if there are none, or the text cannot be read.
func Placement(site *Site) (hash string, hasIf bool) {
	all, first, _ := piecesAt(site)
	if first == len(all) || !all[first].isDirective() || all[first].firstLine > site.Line {
		return "", false
	}
	var kept []string
	for rest := strings.ReplaceAll(all[first].text, " ", ""); rest != ""; {
		var name, argument string
		name, argument, rest = cutClause(rest)
		switch {
		case strings.HasSuffix(name, "if") && !otherConstruct.MatchString(argument):
			kept, hasIf = append(kept, "if", strings.TrimPrefix(argument, "target:")), true
		case strings.HasSuffix(name, "device"), strings.HasSuffix(name, "when"): // when is a metadirective's
			kept = append(kept, "device", argument)
		}
	}
	return hashWords(kept), hasIf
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
