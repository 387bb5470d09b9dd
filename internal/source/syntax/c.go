package syntax

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"text/scanner"
	"unicode"
)

// ScanC yields the smallest parts of C or C++. Each sign is a token of its own, also within an operator or a
// number such as 1.5e-3. A backslash at the end of a line is a Sign, and continues no comment and no literal.
// A literal that is not closed takes the rest of its line, with the newline.
func ScanC(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		s := newCScanner(text)
		for s.scan() && yield(s.token) {
		}
	}
}

// C returns the tokens that a compiler sees in C or C++: continued lines are
// joined, and an operator or a number is one token. The last token is a Newline.
func C(text string) (tokens []Token) {
	text, lineEnds := spliceLines(text)
	line := 1
	previousEnd := -1
	for s := newCScanner(text); s.scan(); {
		for line <= len(lineEnds) && lineEnds[line-1] <= s.start {
			line++
		}
		token := s.token
		token.Line, token.Column = line, s.start
		if line > 1 {
			token.Column -= lineEnds[line-2]
		}
		if token.Kind == Literal && strings.HasSuffix(token.Text, "\n") {
			// A lone quote, as in prose under #if 0, must not hide the rest of its line.
			token.Text = token.Text[:1]
			s.restartAt(s.start + 1)
		}
		switch {
		case token.Kind == Sign && strings.TrimSpace(token.Text) == "": // such as a form feed
			continue
		case s.start == previousEnd && continuesToken(tokens[len(tokens)-1], token):
			tokens[len(tokens)-1].Text += token.Text
		default:
			tokens = append(tokens, token)
		}
		previousEnd = s.start + len(token.Text)
	}
	return tokens
}

// spliceLines joins each line that ends in a backslash to the next, and ends the text with a newline.
// lineEnds has the offset in the result at which each of the original lines ends.
func spliceLines(text string) (spliced string, lineEnds []int) {
	var out strings.Builder
	for line := range strings.SplitSeq(strings.TrimPrefix(text, byteOrderMark), "\n") {
		line, continued := strings.CutSuffix(strings.TrimSuffix(line, "\r"), `\`)
		out.WriteString(line)
		if !continued {
			out.WriteByte('\n')
		}
		lineEnds = append(lineEnds, out.Len())
	}
	if !strings.HasSuffix(out.String(), "\n") {
		out.WriteByte('\n')
	}
	return out.String(), lineEnds
}

// cOperators has those of several signs. Each is a shorter operator, or one sign, with one sign more.
var cOperators = strings.Fields("-> ++ -- && || :: << >> <<= >>= += -= *= /= %= &= |= ^= <= >= == !=")

// continuesToken reports whether a part that follows a token with nothing in between belongs to it.
func continuesToken(token, part Token) bool {
	isWord := part.Kind == Name || part.Kind == Number
	switch token.Kind {
	case Name:
		return isWord || part.Text == "$"
	case Number:
		afterExponent := strings.ContainsAny(token.Text[len(token.Text)-1:], "eEpP")
		return isWord || part.Text == "." || afterExponent && (part.Text == "+" || part.Text == "-")
	case Sign:
		return part.Kind == Sign && slices.Contains(cOperators, token.Text+part.Text)
	}
	return false
}

// cScanner reads C++ with Go's scanner, since comments, strings and characters are alike in both.
type cScanner struct {
	token Token // the one read last
	start int   // its offset in the text

	text     string
	inner    scanner.Scanner
	base     int  // the offset at which inner began
	inNumber bool // the word that is being read began with a digit
}

func newCScanner(text string) *cScanner {
	s := &cScanner{text: text}
	s.restartAt(0)
	return s
}

// restartAt makes the scanner go on at an offset. It counts lines from there.
func (s *cScanner) restartAt(offset int) {
	s.base = offset
	s.inner.Init(strings.NewReader(s.text[offset:]))
	s.inner.Mode = scanner.ScanIdents | scanner.ScanChars | scanner.ScanStrings |
		scanner.ScanComments | scanner.SkipComments
	s.inner.Whitespace &^= 1 << '\n'
	s.inner.Error = func(*scanner.Scanner, string) {} // such as an escape that Go lacks, or a comment in Latin-1
	s.inner.IsIdentRune = s.isInWord
}

// isInWord reads numbers as it does names, so that the quote in 1'000 begins no character.
func (s *cScanner) isInWord(c rune, position int) bool {
	if position == 0 {
		s.inNumber = unicode.IsDigit(c)
	}
	return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) || c == '\'' && s.inNumber
}

var rawStringPrefixes = []string{"R", "LR", "uR", "UR", "u8R"}

// scan reads the next token, and reports whether there was one.
func (s *cScanner) scan() bool {
	kind := s.inner.Scan()
	s.token = Token{Kind: Sign, Text: s.inner.TokenText(), Line: s.inner.Line}
	s.start = s.base + s.inner.Offset
	switch {
	case kind == '\n':
		s.token.Kind = Newline
	case kind == scanner.String, kind == scanner.Char:
		s.token.Kind = Literal
	case kind == scanner.Ident && s.inner.Peek() == '"' && slices.Contains(rawStringPrefixes, s.token.Text):
		s.token.Kind = Literal
		s.token.Text += s.scanRawString()
	case kind == scanner.Ident && isDigit(s.token.Text[0]):
		s.token.Kind = Number
	case kind == scanner.Ident:
		s.token.Kind = Name
	}
	return kind != scanner.EOF
}

// scanRawString reads "tag(...)tag", and leaves out carriage returns.
func (s *cScanner) scanRawString() string {
	var literal, end []byte
	for c := s.inner.Next(); c != scanner.EOF; c = s.inner.Next() {
		if c == '(' && end == nil {
			end = []byte(")" + string(literal[1:]) + `"`)
		}
		if c != '\r' {
			literal = append(literal, string(c)...)
		}
		if end != nil && bytes.HasSuffix(literal, end) {
			break
		}
	}
	return string(literal)
}
