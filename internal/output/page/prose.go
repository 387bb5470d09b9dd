package page

import (
	"omptel/internal/profile"
	"omptel/internal/profile/prose"
	"omptel/internal/text"
)

// piece is a prose.Piece in the form that the template takes.
type piece struct {
	Text          string
	Name, Command bool
	Place         *place
}

// finding is advice as the page shows it.
type finding struct {
	profile.Subject
	Loop     *place
	Headline []piece
	Remedy   []block
}

// block is a prose.Block: a paragraph, or a table.
type block struct {
	Text    []piece
	Columns []text.Column
	Rows    [][][]piece
}

func (p *places) finding(a profile.Advice) finding {
	f := finding{Subject: a.Subject}
	if a.Loop != nil {
		f.Loop = p.loopOf(a)
	}
	f.Headline = p.pieces(a.Headline)
	for _, b := range a.Remedy.Blocks() {
		f.Remedy = append(f.Remedy, p.block(b))
	}
	return f
}

func (p *places) block(b prose.Block) block {
	if b.Table == nil {
		return block{Text: p.pieces(b.Text)}
	}
	shown := block{Columns: b.Table.Columns, Rows: make([][][]piece, len(b.Table.Rows))}
	for n, row := range b.Table.Rows {
		for _, cell := range row {
			shown.Rows[n] = append(shown.Rows[n], p.pieces(cell))
		}
	}
	return shown
}

// loopOf returns the loop's own line if the remedy has that, and else the call or the pragma that it holds.
func (p *places) loopOf(a profile.Advice) *place {
	if line := a.LoopLine(); line != nil {
		return p.line(*line)
	}
	return p.of(a.Loop)
}

func (p *places) pieces(t prose.Text) (all []piece) {
	for _, part := range t.OneLine() {
		shown := piece{Text: part.Words, Name: part.Kind == prose.Name, Command: part.Kind == prose.Command}
		switch part.Kind {
		case prose.Place:
			shown.Place = p.of(part.Site)
		case prose.Line:
			shown.Place = p.line(part)
		}
		all = append(all, shown)
	}
	return all
}
