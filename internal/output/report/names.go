package report

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"omptel/internal/source"
)

// Piece is a part of a sentence that a format may set off from the rest.
type Piece struct {
	Text string
	Kind PieceKind
}

// PieceKind says what a Piece is.
type PieceKind int

// The kinds of piece.
const (
	Words       PieceKind = iota
	Place                 // in the program
	LineToPaste           // its Text has the backquotes around it
	Name                  // of a variable
)

var (
	lineToPaste = regexp.MustCompile("`[^`]+`")
	endOfPiece  = regexp.MustCompile(`^[,.:;)]*(?: |$)`)
	// A variable may be called a, data or loop. These tell it from the word, by what the remedies have around a name.
	beforeWord = regexp.MustCompile(`(?i)\b(?:the|an?|its|this|that|each|no|any|every|one|target|enter|exit|type|as|use|firstprivate) $`)
	afterName  = regexp.MustCompile(`^(?:[,.]|$| \(| (?:as|was|is|while|came|before|after|changes|back|mapped|inside|since|and|to the device)\b)`)
)

// Cut takes a sentence apart at its lines to paste, and where it has one of the places or variables.
func Cut(sentence string, places, variables []string) (pieces []Piece) {
	var sought []Piece
	seek := func(kind PieceKind, texts []string) {
		for _, text := range texts {
			sought = append(sought, Piece{text, kind})
		}
	}
	seek(Place, places)
	seek(LineToPaste, lineToPaste.FindAllString(sentence, -1))
	for _, variable := range variables {
		seek(Name, source.Variables(variable))
	}
	slices.SortStableFunc(sought, func(a, b Piece) int { return len(b.Text) - len(a.Text) }) // one may begin with another
	done := 0
	for at := 0; at < len(sentence); at++ {
		if at > 0 && sentence[at-1] != ' ' && sentence[at-1] != '(' {
			continue
		}
		if i := slices.IndexFunc(sought, func(p Piece) bool { return p.standsAt(sentence, at) }); i >= 0 {
			pieces = append(pieces, Piece{Text: sentence[done:at]}, sought[i])
			at += len(sought[i].Text)
			done = at
		}
	}
	return append(pieces, Piece{Text: sentence[done:]})
}

func (p Piece) standsAt(sentence string, at int) bool {
	rest, found := strings.CutPrefix(sentence[at:], p.Text)
	if !found || p.Text == "" || !endOfPiece.MatchString(rest) {
		return false
	}
	return !p.readsLikeAWord() || afterName.MatchString(rest) && !beforeWord.MatchString(sentence[max(0, at-20):at])
}

func (p Piece) readsLikeAWord() bool {
	return p.Kind == Name && !strings.ContainsFunc(p.Text, func(r rune) bool { return !unicode.IsLetter(r) })
}

// withNamesAsCode returns the remedy with its variables between backquotes, for Markdown.
// A name of only letters stays as it is, since Markdown escapes nothing in it.
func (a LinkedAdvice) withNamesAsCode() string {
	var out strings.Builder
	for _, p := range Cut(a.Remedy, nil, a.Variables) {
		if p.Kind == Name && !p.readsLikeAWord() && !strings.Contains(p.Text, "`") {
			p.Text = "`" + p.Text + "`"
		}
		out.WriteString(p.Text)
	}
	return out.String()
}
