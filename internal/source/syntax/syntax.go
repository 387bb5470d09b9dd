// Package syntax cuts source text into tokens, with one lexer for C and C++ and one for Fortran.
// It imports nothing of omptel's, and accepts any text.
//
// Each lexer has two levels. C and Fortran read a file as a compiler does, and are what new code should use.
// The level below them (ScanC; FortranLines and FortranStatements) also decides the hashes that baselines
// store, so what it makes of a given text must never change, even where a compiler would disagree.
package syntax

import (
	"path"
	"strings"
)

// Language is the rules by which a file is read.
type Language uint8

const (
	// CFamily is C and C++, which have the same tokens.
	CFamily Language = iota
	// FreeForm is Fortran as it is written today.
	FreeForm
	// FixedForm is Fortran in which the columns have meanings.
	FixedForm
)

// LanguageOf goes by a file's extension, as compilers do. Whatever is not Fortran counts as C.
func LanguageOf(file string) Language {
	switch strings.ToLower(path.Ext(file)) {
	case ".f90", ".f95", ".f03", ".f08", ".f18":
		return FreeForm
	case ".f", ".for", ".ftn", ".fpp", ".f77":
		return FixedForm
	}
	return CFamily
}

// IsFortran reports whether the language is either form of Fortran.
func (l Language) IsFortran() bool { return l != CFamily }

// Token is one word of the source. Comments and blanks make none.
type Token struct {
	Kind Kind
	Text string
	Line int // on which it begins, from 1
	// Column is where on that line, in bytes from 0 and after a byte order mark. ScanC leaves it out.
	Column int
}

// Kind is the class of a token.
type Kind uint8

const (
	// Sign is an operator, a bracket, or any character that no other kind takes.
	Sign Kind = iota
	// Name is an identifier or a keyword.
	Name
	// Number begins with a digit.
	Number
	// Literal is a string or a character, with its quotes.
	Literal
	// Newline is the end of a line of C, which is where a preprocessor's directive ends.
	Newline
)

const byteOrderMark = "\ufeff"

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
