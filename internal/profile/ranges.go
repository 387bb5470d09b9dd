package profile

import (
	"cmp"
	"slices"

	"omptel/internal/analysis"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
)

// Range is one path of ranges, in all processes. Its work includes that of the ranges inside it.
type Range struct {
	Name       string `json:"name"`
	Path       string `json:"path"`
	Count      uint64 `json:"count"`
	Time       int64  `json:"time_ns"`
	Unfinished bool   `json:"unfinished,omitempty"`
	Work

	Parent  *Range      `json:"-"`
	Tallies totals.Work `json:"-"`
}

// rangeKey is not the path, because a name may hold a slash.
type rangeKey struct {
	parent *Range
	name   string
}

func (r *Profile) addRanges(a *analysis.Analysis) {
	merged := map[*model.Range]*Range{}
	for _, row := range a.Ranges.Finish() {
		key := rangeKey{merged[row.Range.Parent], row.Range.Name}
		if r.ranges[key] == nil {
			r.ranges[key] = &Range{Name: row.Range.Name, Path: row.Range.Path, Parent: key.parent}
			r.Ranges = append(r.Ranges, r.ranges[key])
		}
		entry := r.ranges[key]
		entry.Count += row.Openings
		entry.Time += row.Time
		entry.Unfinished = entry.Unfinished || row.Unfinished
		entry.Tallies.Add(&row.Work)
		merged[row.Range] = entry
	}
}

func (r *Profile) finishRanges() {
	for _, entry := range r.Ranges {
		entry.Work = WorkOf(&entry.Tallies)
	}
	slices.SortStableFunc(r.Ranges, func(a, b *Range) int { return cmp.Compare(b.Time, a.Time) })
}
