package page

import (
	"omptel/internal/profile"
	"omptel/internal/profile/prose"
)

// piece is a prose.Piece in the form that the template takes.
type piece struct {
	Text        string
	Name, Paste bool
	Place       *place
}

// finding is advice as the page shows it.
type finding struct {
	profile.Subject
	Loop             *place
	Headline, Remedy []piece
}

func (p *places) finding(a profile.Advice) finding {
	f := finding{Subject: a.Subject}
	if a.Loop != nil {
		f.Loop = p.loopOf(a)
	}
	f.Headline, f.Remedy = p.pieces(a.Headline), p.pieces(a.Remedy)
	return f
}

// loopOf returns the loop's own line if the remedy has that, and else the call or the pragma that it holds.
func (p *places) loopOf(a profile.Advice) *place {
	for _, part := range a.Remedy {
		if part.Kind == prose.Loop && part.Site.Path() == a.Loop.Path() {
			return p.loop(part)
		}
	}
	return p.of(a.Loop)
}

func (p *places) pieces(t prose.Text) (all []piece) {
	for _, part := range t.OneLine() {
		shown := piece{Text: part.Words, Name: part.Kind == prose.Name, Paste: part.Kind == prose.Paste}
		switch part.Kind {
		case prose.Place:
			shown.Place = p.of(part.Site)
		case prose.Loop:
			shown.Place = p.loop(part)
		}
		all = append(all, shown)
	}
	return all
}
