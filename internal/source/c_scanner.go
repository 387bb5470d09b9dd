package source

import (
	"bytes"
	"text/scanner"
	"unicode"
)

// newCScanner reads C++ with Go's scanner: comments, strings and characters are alike in both.
func newCScanner(text []byte) *scanner.Scanner {
	s := new(scanner.Scanner).Init(bytes.NewReader(text))
	s.Mode = scanner.ScanIdents | scanner.ScanChars | scanner.ScanStrings | scanner.ScanComments | scanner.SkipComments
	s.Error = func(*scanner.Scanner, string) {} // such as an escape that Go lacks, or a comment in Latin-1
	// Numbers are read as names, so that the quote in 1'000 begins no character.
	var inNumber bool
	s.IsIdentRune = func(c rune, i int) bool {
		if i == 0 {
			inNumber = unicode.IsDigit(c)
		}
		return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) || c == '\'' && inNumber
	}
	return s
}

func isRawPrefix(name string) bool {
	return name == "R" || name == "LR" || name == "uR" || name == "UR" || name == "u8R"
}

// scanRawString reads "tag(...)tag".
func scanRawString(s *scanner.Scanner) string {
	var literal, end []byte
	for c := s.Next(); c != scanner.EOF; c = s.Next() {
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
