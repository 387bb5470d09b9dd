package fingerprint

import (
	"strings"

	"omptel/internal/source/syntax"
)

// cPieces cuts C or C++ at its directives, its braces, and the semicolons that end statements.
func cPieces(text string) []piece {
	var c cCutter
	for token := range syntax.ScanC(text) {
		if token.Kind != syntax.Newline {
			c.add(token)
		}
	}
	if len(c.words) > 0 {
		c.finish(c.current.kind)
	}
	return c.pieces
}

// cCutter collects tokens into pieces.
type cCutter struct {
	pieces   []piece
	current  piece
	words    []string // of the current piece
	open     []string // the braces and parentheses that are not closed yet
	lastLine int      // of the last token, or the next line if that token was a backslash
}

func (c *cCutter) add(token syntax.Token) {
	beginsLine := token.Line > c.lastLine
	beginsDirective := beginsLine && token.Text == "#"
	if beginsLine && c.current.kind == directive || beginsDirective && len(c.words) > 0 {
		c.finish(c.current.kind)
	}
	c.lastLine = token.Line
	if token.Text == `\` {
		c.lastLine++
		return
	}
	if len(c.words) == 0 {
		c.current.firstLine = token.Line
	}
	c.current.lastLine = token.Line
	if beginsDirective {
		c.current.kind = directive
	}
	if c.current.kind == directive {
		c.words = append(c.words, token.Text)
	} else {
		c.addCode(token.Text)
	}
}

func (c *cCutter) addCode(word string) {
	if word == "(" || word == "{" {
		c.open = append(c.open, word)
	} else if (word == ")" || word == "}") && len(c.open) > 0 {
		c.open = c.open[:len(c.open)-1]
	}
	inParentheses := len(c.open) > 0 && c.open[len(c.open)-1] == "("
	switch {
	case word == "{":
		c.finish(beforeOpeningBrace)
	case word == "}":
		c.finish(beforeClosingBrace)
	case word == ";" && !inParentheses:
		c.finish(statement)
	default:
		c.words = append(c.words, word)
	}
}

func (c *cCutter) finish(kind pieceKind) {
	c.current.kind = kind
	c.current.text = strings.Join(c.words, " ")
	c.current.depth = len(c.open)
	c.pieces = append(c.pieces, c.current)
	c.current = piece{}
	c.words = c.words[:0]
}

// cBody returns the first statement without its directives, or nil if it never ends.
// Where a macro makes the directive, the macro's call is part of the statement.
func cBody(pieces []piece) (body []piece) {
	depth := pieces[0].depth
	if pieces[0].kind == beforeOpeningBrace {
		depth--
	}
	for i, p := range pieces {
		if p.kind == directive {
			continue
		}
		body = append(body, p)
		ends := p.depth <= depth && (p.kind == statement || p.kind == beforeClosingBrace)
		elseFollows := i+1 < len(pieces) && strings.HasPrefix(pieces[i+1].text+" ", "else ")
		if ends && !elseFollows {
			return body
		}
	}
	return nil
}
