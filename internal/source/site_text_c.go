package source

import (
	"strings"
	"text/scanner"
)

// cPieces cuts C or C++ at its directives, its braces, and the semicolons that end statements.
func cPieces(text []byte) (pieces []piece) {
	var (
		tokens   []string
		open     []rune // the brackets that are not closed yet
		current  piece
		codeLine int // of the last token
	)
	finish := func(end rune) {
		current.text, current.end, current.depth = strings.Join(tokens, " "), end, len(open)
		pieces, current, tokens = append(pieces, current), piece{}, tokens[:0]
	}
	s := newCScanner(text)
	for kind := s.Scan(); kind != scanner.EOF; kind = s.Scan() {
		token, line := s.TokenText(), s.Line
		if kind == scanner.Ident && s.Peek() == '"' && isRawPrefix(token) {
			token += scanRawString(s)
		}
		beginsDirective := kind == '#' && line > codeLine
		if current.isDirective() && line > codeLine || beginsDirective && len(tokens) > 0 {
			finish(current.end)
		}
		if codeLine = line; kind == '\\' { // continues a line
			codeLine++
			continue
		}
		if len(tokens) == 0 {
			current.firstLine = line
		}
		if current.lastLine = line; beginsDirective {
			current.end = '#'
		}
		if !current.isDirective() {
			if kind == '(' || kind == '{' {
				open = append(open, kind)
			} else if (kind == ')' || kind == '}') && len(open) > 0 {
				open = open[:len(open)-1]
			}
			if kind == '{' || kind == '}' || kind == ';' && (len(open) == 0 || open[len(open)-1] == '{') {
				finish(kind)
				continue
			}
		}
		tokens = append(tokens, token)
	}
	if len(tokens) > 0 {
		finish(current.end)
	}
	return pieces
}

// cBody returns the first statement without its directives, or nil if it never ends.
// Where a macro makes the directive, the macro's call is part of the statement.
func cBody(pieces []piece) (body []piece) {
	depth := pieces[0].depth
	if pieces[0].end == '{' {
		depth--
	}
	for i, p := range pieces {
		if p.isDirective() {
			continue
		}
		body = append(body, p)
		goesOn := i+1 < len(pieces) && strings.HasPrefix(pieces[i+1].text+" ", "else ")
		if p.depth <= depth && (p.end == ';' || p.end == '}') && !goesOn {
			return body
		}
	}
	return nil
}
