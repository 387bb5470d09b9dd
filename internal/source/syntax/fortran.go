package syntax

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// LineKind says what a line of Fortran holds, by how it begins.
type LineKind uint8

const (
	// Code is ordinary statements.
	Code LineKind = iota
	// OpenMP is a directive, after !$omp.
	OpenMP
	// Conditional is statements that are compiled only with OpenMP, after !$.
	Conditional
	// CompilerDirective begins with !dir$, and keeps the dir$.
	CompilerDirective
	// Preprocessor is a directive, after #.
	Preprocessor
)

// Line is a line of Fortran that is neither blank nor a comment.
type Line struct {
	Kind   LineKind
	Number int

	code      string // without the sentinel, and without the mark in column 6
	end       int    // the column after that
	continues bool   // it has that mark, so it goes on with the statement before it
	fixedForm bool
}

// Statement is a statement or a directive of Fortran, with its continuation lines.
type Statement struct {
	Kind LineKind // of its first line
	// Tokens are in lower case, except for literals. There is at least one. A
	// literal that is continued is one token on each line, and no token has an &.
	Tokens []Token
	// SharesLine says that it cannot be told from its neighbours by whole lines, because of a semicolon.
	SharesLine bool
}

// FirstLine is the line of the first token.
func (s Statement) FirstLine() int { return s.Tokens[0].Line }

// LastLine is the line of the last token.
func (s Statement) LastLine() int { return s.Tokens[len(s.Tokens)-1].Line }

// Fortran returns the statements that a compiler with OpenMP sees. In fixed form a line ends at column 72.
func Fortran(text string, form Language) []Statement {
	const columns = 72
	text = strings.TrimPrefix(text, byteOrderMark)
	if form == FixedForm {
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			lines[i] = line[:min(len(line), columns)]
		}
		text = strings.Join(lines, "\n")
	}
	return FortranStatements(FortranLines(text, form))
}

// FortranLines classifies the lines of a file, whatever their length.
func FortranLines(text string, form Language) (lines []Line) {
	number := 0
	for text := range strings.Lines(strings.TrimPrefix(text, byteOrderMark)) {
		number++
		line := classify(text, form == FixedForm)
		line.Number = number
		if line.code != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// classify returns a line without code for a comment.
func classify(text string, fixedForm bool) Line {
	const beforeMark = "     " // columns 1 to 5
	if fixedForm && strings.ContainsAny(text[:1], "cC*") {
		text = "!" + text[1:]
	}
	line := Line{code: strings.TrimSpace(text), fixedForm: fixedForm}
	line.end = len(strings.TrimRightFunc(text, unicode.IsSpace))
	switch {
	case hasPrefixFold(line.code, "!$omp"):
		line.Kind = OpenMP
		line.code = line.code[len("!$omp"):]
		line.continues = fixedForm && beginsWithMark(line.code)
	case fixedForm && strings.HasPrefix(text, beforeMark) && beginsWithMark(text[len(beforeMark):]):
		line.continues = true
	case strings.HasPrefix(line.code, "!$ "):
		line.Kind = Conditional
		line.code = line.code[len("!$"):]
	case hasPrefixFold(line.code, "!dir$"):
		line.Kind = CompilerDirective
		line.code = line.code[len("!"):]
	case strings.HasPrefix(line.code, "#"):
		line.Kind = Preprocessor
		line.code = line.code[len("#"):]
	case strings.HasPrefix(line.code, "!"):
		line.code = ""
	}
	if line.continues && line.code != "" {
		line.code = line.code[1:]
	}
	return line
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// beginsWithMark reports whether the text from column 6 on makes its line a continuation.
func beginsWithMark(text string) bool {
	return text != "" && !strings.ContainsAny(text[:1], " \t\r\n0")
}

// FortranStatements joins continued lines, and cuts at semicolons.
func FortranStatements(lines []Line) []Statement {
	var r fortranReader
	for _, line := range lines {
		r.read(line)
	}
	r.finish()
	return r.statements
}

// fortranReader holds what one line of Fortran leaves to the next.
type fortranReader struct {
	statements    []Statement
	current       Statement
	quote         string // that began the literal which is still open, or ""
	continued     bool   // an & has come since the last token
	semicolonLine int    // the last line that had one
}

func (r *fortranReader) finish() {
	if len(r.current.Tokens) > 0 {
		r.statements = append(r.statements, r.current)
	}
	r.current = Statement{}
	r.quote = ""
}

func (r *fortranReader) read(line Line) {
	if !line.continues && !r.continued {
		r.finish()
	}
	cuts := line.Kind != Preprocessor // in whose lines & and ; are ordinary signs
	for rest := line.code; rest != ""; {
		c, size := utf8.DecodeRuneInString(rest)
		switch {
		case r.quote != "" || c == '"' || c == '\'':
			size = r.readLiteral(line, rest)
		case c == '!':
			return
		case c == '&' && cuts:
			r.continued = !line.fixedForm
		case c == ';' && cuts:
			r.current.SharesLine = true
			r.semicolonLine = line.Number
			r.finish()
		case !unicode.IsSpace(c):
			kind, word := fortranWord(rest)
			r.add(line, rest, kind, strings.ToLower(word))
			size = len(word)
		}
		rest = rest[size:]
	}
}

// readLiteral reads up to the closing quote or the end of the line, and returns how many bytes that was.
func (r *fortranReader) readLiteral(line Line, rest string) (size int) {
	if r.quote == "" {
		r.quote = rest[:1]
		size = 1
	}
	if inside := strings.Index(rest[size:], r.quote); inside >= 0 {
		size += inside + 1
		r.quote = ""
	} else {
		size = len(rest)
	}
	if text := strings.Map(withoutAmpersand, rest[:size]); text != "" {
		r.add(line, rest, Literal, text)
	}
	if rest[size-1] == '&' {
		r.continued = !line.fixedForm
	}
	return size
}

func withoutAmpersand(c rune) rune {
	if c == '&' {
		return -1
	}
	return c
}

// add takes the token with which the rest of a line begins.
func (r *fortranReader) add(line Line, rest string, kind Kind, text string) {
	if len(r.current.Tokens) == 0 {
		r.current.Kind = line.Kind
		r.current.SharesLine = r.semicolonLine == line.Number || r.continued // the latter after "; &"
	}
	r.current.Tokens = append(r.current.Tokens, Token{kind, text, line.Number, line.end - len(rest)})
	r.continued = false
}

var (
	fortranNumber      = regexp.MustCompile(`^\d+(?:\.\d+)?(?:[edED][-+]?\d+)?(?:_\w+)?`)
	fortranDotOperator = regexp.MustCompile(`^\.[a-zA-Z]+\.`)
	fortranOperators   = strings.Fields(":: => ** == /= <= >=")
)

// fortranWord returns the name, the number or the sign that a text begins with.
func fortranWord(text string) (kind Kind, word string) {
	switch {
	case isLetter(text[0]):
		end := 1
		for end < len(text) && (isLetter(text[end]) || isDigit(text[end]) || text[end] == '$') {
			end++
		}
		return Name, text[:end]
	case isDigit(text[0]):
		return Number, fortranNumber.FindString(text)
	case text[0] == '.' && fortranDotOperator.MatchString(text):
		return Sign, fortranDotOperator.FindString(text)
	case len(text) >= 2 && slices.Contains(fortranOperators, text[:2]):
		return Sign, text[:2]
	}
	_, size := utf8.DecodeRuneInString(text)
	return Sign, text[:size]
}

func isLetter(c byte) bool { return c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
