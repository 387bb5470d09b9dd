package page

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"omptel/internal/output/report"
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
	// The sites of two folders may read alike. Then the advice means its own, and of those the first.
	own := map[string]*place{}
	for _, site := range a.Sites {
		for _, label := range []string{site.Label(), site.Brief()} {
			own[label] = cmp.Or(own[label], p.of(site))
		}
	}
	links := p.mentioned(a.Headline + " " + a.Remedy)
	maps.Copy(links, own)
	f.Headline = cut(a.Headline, links, nil)
	if f.Loop != nil && f.Loop.Name == "" && links[f.Loop.Where] == nil {
		links[f.Loop.Where] = f.Loop
	}
	f.Remedy = cut(a.Remedy, links, a.Variables)
	return f
}

// sentence is for words that may name any of the report's sites.
func (p *places) sentence(words string) []piece { return cut(words, p.mentioned(words), nil) }

// mentioned returns the places whose labels are in some words, by those labels.
func (p *places) mentioned(words string) map[string]*place {
	links := map[string]*place{}
	for label, site := range p.byLabel {
		if strings.Contains(words, label) {
			links[label] = p.of(site)
		}
	}
	return links
}

// cut is report.Cut in the form that the template takes.
func cut(words string, links map[string]*place, variables []string) (pieces []piece) {
	for _, p := range report.Cut(words, slices.Collect(maps.Keys(links)), variables) {
		switch p.Kind {
		case report.Words:
			pieces = append(pieces, piece{Text: text.Line(p.Text)})
		case report.Place:
			pieces = append(pieces, piece{Text: p.Text, Place: links[p.Text]})
		case report.LineToPaste:
			pieces = append(pieces, piece{Text: strings.Trim(p.Text, "`"), Paste: true})
		case report.Name:
			pieces = append(pieces, piece{Text: p.Text, Name: true})
		}
	}
	return pieces
}
