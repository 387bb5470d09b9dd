// Package prose is sentences whose parts know what they are, so that an output can link a place
// or set off a name without searching the words for it. It imports source and text.
package prose

import (
	"regexp"
	"slices"
	"strings"

	"omptel/internal/source"
	"omptel/internal/text"
)

// Text is one or more sentences. In JSON it is a string.
type Text []Piece

// Piece is a part of a Text.
type Piece struct {
	Kind  Kind
	Words string
	Site  *source.Site // of a Place; of a Line, one in the same function
	Line  int          // of a Line, in the file of its Site
	Table *Table
}

// Kind says what a Piece is.
type Kind int

// The kinds of piece.
const (
	Plain   Kind = iota
	Place        // a site of the program
	Line         // of the source, such as a loop's
	Name         // a variable
	Command      // for a shell
	Tabular      // a Table
	Break        // ends a paragraph
)

// Part is what Of makes a Text from: plain words, a Piece or a Text.
type Part any

// Of puts parts one after the other.
func Of(parts ...Part) (t Text) {
	for _, part := range parts {
		switch part := part.(type) {
		case Text:
			t = append(t, part...)
		case Piece:
			t = append(t, part)
		default:
			t = append(t, Piece{Words: part.(string)})
		}
	}
	return t
}

// At names a site.
func At(site *source.Site) Piece { return Piece{Kind: Place, Words: site.Brief(), Site: site} }

// Names lists variables, with commas between. Each may itself be a list, as a Site's Variable is.
func Names(variables ...string) Text {
	var names []Text
	for _, variable := range variables {
		for _, name := range source.Variables(variable) {
			names = append(names, Text{{Kind: Name, Words: name}})
		}
	}
	return Join(names, ", ")
}

// Join puts a separator between those texts that are not empty.
func Join(texts []Text, separator string) (joined Text) {
	for _, t := range texts {
		if len(joined) > 0 && len(t) > 0 {
			joined = append(joined, Piece{Words: separator})
		}
		joined = append(joined, t...)
	}
	return joined
}

// Sentences is Join with a space.
func Sentences(texts ...Text) Text { return Join(texts, " ") }

// Paragraphs puts a Break after each text.
func Paragraphs(texts ...Text) (joined Text) {
	for _, t := range texts {
		joined = Of(joined, t, Piece{Kind: Break})
	}
	return joined
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

// Fill puts the parts into a template, which has each one's name in braces.
func Fill(template string, parts map[string]Part) (t Text) {
	done := 0
	for _, at := range placeholder.FindAllStringIndex(template, -1) {
		t = append(t, Of(template[done:at[0]], parts[template[at[0]+1:at[1]-1]])...)
		done = at[1]
	}
	return append(t, Piece{Words: template[done:]})
}

// OneLine replaces the control characters that names from the program may have.
func (t Text) OneLine() Text {
	t = slices.Clone(t)
	for i := range t {
		t[i].Words = text.Line(t[i].Words)
	}
	return t
}

// String has a command between backquotes, and a line for each paragraph and each row of a table.
func (t Text) String() string {
	var out strings.Builder
	for i, block := range t.Blocks() {
		if i > 0 {
			out.WriteString("\n")
		}
		if block.Table != nil {
			out.WriteString(block.Table.String())
		}
		for _, p := range block.Text {
			if p.Kind == Command {
				out.WriteString("`" + p.Words + "`")
			} else {
				out.WriteString(p.Words)
			}
		}
	}
	return out.String()
}

// MarshalText is for JSON.
func (t Text) MarshalText() ([]byte, error) { return []byte(t.String()), nil }
