package source

import (
	"crypto/sha256"
	"encoding/hex"
	"sort"
	"strings"
)

// StatementText returns a short hash of the directive or the statement on a site's line. Neither
// its place nor its layout nor comments count. The result is "" if the line is unknown or has no
// code, or the file cannot be read or is newer than the binary. It is safe for concurrent use.
func StatementText(site *Site) string {
	all, first, _ := piecesAt(site)
	end := first
	var statements []piece
	for ; end < len(all) && all[end].firstLine <= site.Line; end++ {
		if all[end].end == ';' {
			statements = append(statements, all[end])
		}
	}
	if statements == nil { // a directive, or a call in the head of a block
		statements = all[first:end]
	}
	return hashPieces(statements)
}

// KernelText is like StatementText for the body of the target construct on a site's line.
// It leaves out all directives, so that a kernel keeps its hash when its clauses are edited.
func KernelText(site *Site) string {
	all, first, fortran := piecesAt(site)
	if first == len(all) || all[first].firstLine > site.Line {
		return ""
	}
	read := cBody
	if fortran {
		read = fortranBody
	}
	return hashPieces(read(all[first:]))
}

// piece is a directive, a simple statement, or in C what stands before a brace.
type piece struct {
	text                string // without layout and comments
	firstLine, lastLine int
	end                 rune // ';' for a statement, '#' for a directive, or the brace
	depth               int  // in C, how many braces and parentheses are open after it
}

func (p piece) isDirective() bool { return p.end == '#' }

// piecesAt returns the pieces of a site's file, and the index of the first that is not above its line.
func piecesAt(site *Site) (all []piece, first int, fortran bool) {
	if site.File == "" || site.Line <= 0 {
		return nil, 0, false
	}
	file := ReadFile(site.Path(), site.Built, anySize)
	if file == nil {
		return nil, 0, false
	}
	fortran = IsFortran(site.File)
	file.split.Do(func() {
		if fortran {
			file.pieces = fortranPieces(file.Text(), IsFixedForm(site.File))
		} else {
			file.pieces = cPieces(file.text)
		}
	})
	all = file.pieces
	return all, sort.Search(len(all), func(i int) bool { return all[i].lastLine >= site.Line }), fortran
}

// hashPieces leaves out the braces, so that those around a single statement count as layout.
func hashPieces(pieces []piece) string {
	var texts []string
	for _, p := range pieces {
		if p.text != "" {
			texts = append(texts, p.text)
		}
		if p.text != "" && p.end == ';' {
			texts = append(texts, ";")
		}
	}
	if texts == nil {
		return ""
	}
	return hashWords([]string{strings.Join(texts, " ")})
}

func hashWords(words []string) string {
	if len(words) == 0 {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.Join(words, "\x00")))
	return hex.EncodeToString(sum[:6])
}
