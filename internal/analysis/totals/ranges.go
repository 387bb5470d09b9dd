package totals

import (
	"slices"

	"omptel/internal/model"
)

// RangeRow is the totals of one range.
type RangeRow struct {
	Range      *model.Range
	Openings   uint64
	Time       int64 // for which it was open
	Unfinished bool  // an opening never ended, and counts until the journal's end
	Work
}

// Ranges is one process's rows by range. The zero value is empty.
type Ranges struct{ byIndex []*RangeRow }

// Add takes any span.
func (r *Ranges) Add(s *model.Span) {
	switch {
	case s.Range == nil:
	case s.Kind == model.NamedRange:
		r.addOpening(s)
	case s.Counts():
		r.row(s.Range).Count(s)
	}
}

// addOpening counts a range under each path that it had, for as long as it had that.
func (r *Ranges) addOpening(s *model.Span) {
	row := r.row(s.Range)
	since := s.Start
	for _, move := range s.Moves {
		until := min(max(move.Time, since), s.End)
		row.Openings++
		row.Time += until - since
		row = r.row(move.To)
		since = until
	}
	row.Openings++
	row.Time += s.End - since
	row.Unfinished = row.Unfinished || s.Has(model.Unfinished)
}

func (r *Ranges) row(of *model.Range) *RangeRow {
	entry := model.Entry(&r.byIndex, of.Index)
	if *entry == nil {
		*entry = &RangeRow{Range: of}
	}
	return *entry
}

// Finish returns the rows, outer before inner, each with the work of the ranges inside it.
func (r *Ranges) Finish() []*RangeRow {
	for i := len(r.byIndex) - 1; i >= 0; i-- {
		if row := r.byIndex[i]; row != nil && row.Range.Parent != nil {
			r.row(row.Range.Parent).Add(&row.Work)
		}
	}
	return slices.DeleteFunc(r.byIndex, func(row *RangeRow) bool { return row == nil })
}
