package model

import "slices"

// Lanes spreads spans that overlap over the rows of a picture. It holds when each row is free again.
type Lanes []int64

// Place returns the first row that is free for a span. If none of the most rows is, it returns the last.
func (l *Lanes) Place(s *Span, most int) int {
	row := slices.IndexFunc(*l, func(free int64) bool { return free <= s.Start })
	if row < 0 {
		if len(*l) < most {
			*l = append(*l, 0)
		}
		row = len(*l) - 1
	}
	(*l)[row] = max((*l)[row], s.End)
	return row
}
