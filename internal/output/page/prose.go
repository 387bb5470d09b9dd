package page

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"omptel/internal/output/report"
	"omptel/internal/source"
	"omptel/internal/text"
)

// piece is a part of a sentence: plain words, a name or a line to paste, or a place.
type piece struct {
	Text        string
	Name, Paste bool
	Place       *place
}

// finding is advice as the page shows it.
type finding struct {
	report.Subject
	Loop             *place
	Headline, Remedy []piece
}

func (p *places) finding(a report.LinkedAdvice) finding {
	f := finding{Subject: a.Subject}
	if a.Loop != nil {
		f.Loop = p.loop(a.Loop, a.Remedy)
	}
	var terms []piece
	for _, site := range a.Sites {
		terms = append(terms, piece{Text: site.Label(), Place: p.of(site)}, piece{Text: site.Brief(), Place: p.of(site)})
	}
	terms = append(terms, p.mentioned(a.Headline+" "+a.Remedy)...)
	f.Headline = cut(a.Headline, terms)
	if f.Loop != nil && f.Loop.Name == "" {
		terms = append(terms, piece{Text: f.Loop.Where, Place: f.Loop})
	}
	for _, line := range toPaste.FindAllString(a.Remedy, -1) {
		terms = append(terms, piece{Text: line, Paste: true})
	}
	for _, variable := range a.Variables {
		for _, name := range source.Variables(variable) {
			terms = append(terms, piece{Text: name, Name: true})
		}
	}
	f.Remedy = cut(a.Remedy, terms)
	return f
}

// sentence is for words that may name any of the report's sites.
func (p *places) sentence(words string) []piece { return cut(words, p.mentioned(words)) }

func (p *places) mentioned(words string) (terms []piece) {
	for label, site := range p.byLabel {
		if strings.Contains(words, label) {
			terms = append(terms, piece{Text: label, Place: p.of(site)})
		}
	}
	return terms
}

var (
	toPaste   = regexp.MustCompile("`[^`]+`")
	endOfTerm = regexp.MustCompile(`^[,.:;)]*(?: |$)`)
	// A variable may be called a, data or loop. These tell it from the word, by what the remedies have around a name.
	beforeWord = regexp.MustCompile(`(?i)\b(?:the|an?|its|this|that|each|no|any|every|one|target|enter|exit|type|as|use|firstprivate) $`)
	afterName  = regexp.MustCompile(`^(?:[,.]|$| \(| (?:as|was|is|while|came|before|after|changes|back|mapped|inside|since|and|to the device)\b)`)
)

// cut takes a sentence apart where it has the terms, the longest first.
func cut(words string, terms []piece) (pieces []piece) {
	terms = slices.Clone(terms)
	slices.SortStableFunc(terms, func(a, b piece) int { return len(b.Text) - len(a.Text) })
	done := 0
	for at := 0; at < len(words); at++ {
		if at > 0 && words[at-1] != ' ' && words[at-1] != '(' {
			continue
		}
		i := slices.IndexFunc(terms, func(term piece) bool { return term.standsAt(words, at) })
		if i < 0 {
			continue
		}
		term := terms[i]
		pieces, done = append(pieces, piece{Text: text.Line(words[done:at])}), at+len(term.Text)
		if term.Paste {
			term.Text = strings.Trim(term.Text, "`")
		}
		pieces, at = append(pieces, term), done
	}
	return append(pieces, piece{Text: text.Line(words[done:])})
}

func (term piece) standsAt(words string, at int) bool {
	rest, found := strings.CutPrefix(words[at:], term.Text)
	if !found || term.Text == "" || !endOfTerm.MatchString(rest) {
		return false
	}
	isWord := term.Name && !strings.ContainsFunc(term.Text, func(r rune) bool { return !unicode.IsLetter(r) })
	return !isWord || afterName.MatchString(rest) && !beforeWord.MatchString(words[max(0, at-20):at])
}
