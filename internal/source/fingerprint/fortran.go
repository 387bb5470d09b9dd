package fingerprint

import (
	"regexp"
	"slices"
	"strings"

	"omptel/internal/source/syntax"
)

// These match pieces, which have no blanks.
var (
	fortranLoopDirective = regexp.MustCompile(`^target(teams)?(parallel)?(distribute|do|loop|simd)`)
	// A loop or a block: its label and name, and for a loop the label that ends it.
	fortranOpening = regexp.MustCompile(`^\d*(?:\w+:)?` +
		`(?:block$|do(\d*),?(?:$|while\(|concurrent\(|\w+=(?:[^(),]|\(.*\))+,))`)
	fortranClosing = regexp.MustCompile(`^\d*end(?:do|block)\w*$`)
	fortranLabel   = regexp.MustCompile(`^\d*`)
)

// fortranPieces returns the statements and the OpenMP directives, in lower case and without blanks
// outside strings. Lines of any other kind count as comments.
func fortranPieces(text string, form syntax.Language) (pieces []piece) {
	lines := slices.DeleteFunc(syntax.FortranLines(text, form), func(line syntax.Line) bool {
		return line.Kind != syntax.Code && line.Kind != syntax.OpenMP
	})
	for _, s := range syntax.FortranStatements(lines) {
		var code strings.Builder
		for _, token := range s.Tokens {
			code.WriteString(token.Text)
		}
		p := piece{kind: statement, text: code.String(), firstLine: s.FirstLine(), lastLine: s.LastLine()}
		if s.Kind == syntax.OpenMP {
			p.kind = directive
		}
		pieces = append(pieces, p)
	}
	return pieces
}

// fortranBody returns the statements of the construct whose directive comes first, or nil if it never ends.
func fortranBody(pieces []piece) (body []piece) {
	if pieces[0].kind != directive {
		return nil
	}
	// After a loop or a block, the end directive is optional.
	endsByItself := fortranLoopDirective.MatchString(pieces[0].text)
	var open openConstructs
	for _, p := range pieces[1:] {
		if p.kind == directive {
			if strings.HasPrefix(p.text, "endtarget") {
				return body
			}
			continue
		}
		if body == nil && (p.text == "block" || strings.HasSuffix(p.text, ":block")) {
			endsByItself = true
		}
		body = append(body, p)
		if !endsByItself {
			continue
		}
		open = open.after(p.text)
		if len(open) == 0 {
			return body
		}
	}
	return nil
}

// openConstructs has, for each loop and block that is open, the label that ends it, or "".
type openConstructs []string

// after returns those that are open after a statement.
func (open openConstructs) after(statement string) openConstructs {
	label := fortranLabel.FindString(statement)
	endedByLabel := false
	for label != "" && len(open) > 0 && open[len(open)-1] == label {
		open = open[:len(open)-1]
		endedByLabel = true
	}
	if match := fortranOpening.FindStringSubmatch(statement); match != nil {
		return append(open, match[1])
	}
	if !endedByLabel && len(open) > 0 && fortranClosing.MatchString(statement) {
		return open[:len(open)-1]
	}
	return open
}
