package source

import (
	"regexp"
	"strings"
	"unicode"
)

// These match pieces, which have no blanks.
var (
	fortranLoopDirective = regexp.MustCompile(`^target(teams)?(parallel)?(distribute|do|loop|simd)`)
	// A loop or a block: its label and name, and for a loop the label that ends it.
	fortranOpening = regexp.MustCompile(`^\d*(?:\w+:)?(?:block$|do(\d*),?(?:$|while\(|concurrent\(|\w+=(?:[^(),]|\(.*\))+,))`)
	fortranClosing = regexp.MustCompile(`^\d*end(?:do|block)\w*$`)
	fortranLabel   = regexp.MustCompile(`^\d*`)
)

// fortranPieces cuts Fortran into statements and OpenMP directives, in lower case and without blanks outside strings.
func fortranPieces(text string, fixedForm bool) (pieces []piece) {
	var (
		code      strings.Builder
		current   piece
		quote     rune // that began the string which is open
		continued bool // the last line ended in &
		number    int
	)
	finish := func() {
		if current.text = code.String(); current.text != "" {
			pieces = append(pieces, current)
		}
		code.Reset()
		quote = 0
	}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		number++
		line, end, continues := fortranLine(line, fixedForm)
		if line == "" {
			continue
		}
		if !continues && !continued {
			finish()
		}
		for _, c := range line {
			if quote == 0 && c == '!' {
				break
			}
			switch {
			case c == '&':
				continued = !fixedForm
				continue
			case quote != 0:
				if c == quote {
					quote = 0
				}
			case unicode.IsSpace(c):
				continue
			case c == ';':
				finish()
				continue
			case c == '"' || c == '\'':
				quote = c
			default:
				c = unicode.ToLower(c)
			}
			if code.Len() == 0 {
				current = piece{firstLine: number, end: end}
			}
			code.WriteRune(c)
			current.lastLine, continued = number, false
		}
	}
	finish()
	return pieces
}

// fortranLine returns a line's code, or "" for a comment. end is as in a piece.
// continues says that a line of fixed form has a mark in column 6.
func fortranLine(line string, fixedForm bool) (code string, end rune, continues bool) {
	const sentinel = "!$omp"
	if fixedForm && strings.ContainsAny(line[:1], "cC*") {
		line = "!" + line[1:]
	}
	code, end = strings.TrimSpace(line), ';'
	switch {
	case len(code) >= len(sentinel) && strings.EqualFold(code[:len(sentinel)], sentinel):
		code, end = code[len(sentinel):], '#'
		continues = fixedForm && code != "" && !strings.ContainsAny(code[:1], " \t0")
	case fixedForm && len(line) > 5 && line[:5] == "     " && !strings.ContainsAny(line[5:6], " \t\r\n0"):
		continues = true
	case strings.HasPrefix(code, "!"), strings.HasPrefix(code, "#"):
		return "", end, false
	}
	if continues {
		code = code[1:]
	}
	return code, end, continues
}

// fortranBody returns the statements of the construct whose directive comes first, or nil if it never ends.
func fortranBody(pieces []piece) (body []piece) {
	if !pieces[0].isDirective() {
		return nil
	}
	// After a loop or a block, the end directive is optional.
	endsByItself := fortranLoopDirective.MatchString(pieces[0].text)
	var open []string // for each loop and block, the label that ends it, or ""
	for _, p := range pieces[1:] {
		if p.isDirective() {
			if strings.HasPrefix(p.text, "endtarget") {
				return body
			}
			continue
		}
		endsByItself = endsByItself || body == nil && (p.text == "block" || strings.HasSuffix(p.text, ":block"))
		if body = append(body, p); !endsByItself {
			continue
		}
		before := len(open)
		for label := fortranLabel.FindString(p.text); label != "" && len(open) > 0 && open[len(open)-1] == label; {
			open = open[:len(open)-1]
		}
		if match := fortranOpening.FindStringSubmatch(p.text); match != nil {
			open = append(open, match[1])
		} else if len(open) == before && before > 0 && fortranClosing.MatchString(p.text) {
			open = open[:len(open)-1]
		}
		if len(open) == 0 {
			return body
		}
	}
	return nil
}
