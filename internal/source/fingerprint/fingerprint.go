// Package fingerprint makes short hashes of source text, by which a baseline knows a site again after it has
// moved. Neither a text's place nor its layout nor its comments count. It imports syntax.
//
// The hashes are in files that users commit, so the hash of a given text must never change.
// Each is "" where there is no such text.
package fingerprint

import (
	"crypto/sha256"
	"encoding/hex"
	"sort"
	"strings"

	"omptel/internal/source/syntax"
)

// File is a source file, cut into pieces. It never changes.
type File struct {
	language syntax.Language
	pieces   []piece
	macros   map[string][]string // of C; see macrosOf
}

// piece is a directive, a simple statement, or in C what stands before a brace.
type piece struct {
	kind                pieceKind
	text                string // without layout and comments
	firstLine, lastLine int
	depth               int // in C, how many braces and parentheses are open after it
}

type pieceKind uint8

const (
	unfinished pieceKind = iota // a directive or the file's end cuts it short
	statement
	directive
	beforeOpeningBrace
	beforeClosingBrace
)

// Read cuts a file's text into pieces.
func Read(text string, language syntax.Language) *File {
	if language.IsFortran() {
		return &File{language, fortranPieces(text, language), nil}
	}
	pieces := cPieces(text)
	return &File{language, pieces, macrosOf(pieces)}
}

// from returns the pieces from the first one on a line to the file's end, or nil if the line has none.
func (f *File) from(line int) []piece {
	first := sort.Search(len(f.pieces), func(i int) bool { return f.pieces[i].lastLine >= line })
	if first == len(f.pieces) || f.pieces[first].firstLine > line {
		return nil
	}
	return f.pieces[first:]
}

// Statement hashes the directive or the statements on a line.
func (f *File) Statement(line int) string {
	var all, statements []piece
	for _, p := range f.from(line) {
		if p.firstLine > line {
			break
		}
		all = append(all, p)
		if p.kind == statement {
			statements = append(statements, p)
		}
	}
	if statements == nil { // a directive, or a call in the head of a block
		return hashPieces(all)
	}
	return hashPieces(statements)
}

// Kernel hashes the body of the target construct on a line. It leaves out all
// directives, so that a kernel keeps its hash when its clauses are edited.
func (f *File) Kernel(line int) string {
	pieces := f.from(line)
	switch {
	case pieces == nil:
		return ""
	case f.language.IsFortran():
		return hashPieces(fortranBody(pieces))
	}
	return hashPieces(cBody(pieces))
}

// hashPieces leaves out the braces, so that those around a single statement count as layout.
func hashPieces(pieces []piece) string {
	var texts []string
	for _, p := range pieces {
		if p.text == "" {
			continue
		}
		texts = append(texts, p.text)
		if p.kind == statement {
			texts = append(texts, ";")
		}
	}
	if texts == nil {
		return ""
	}
	return hashWords(strings.Join(texts, " "))
}

func hashWords(words ...string) string {
	const size = 6 // in bytes
	if len(words) == 0 {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.Join(words, "\x00")))
	return hex.EncodeToString(sum[:size])
}
