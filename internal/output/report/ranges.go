package report

import (
	"cmp"
	"slices"

	"omptel/internal/analysis"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/text"
)

// Range is one path of ranges, in all processes. Its work includes that of the ranges inside it.
type Range struct {
	Name       string `json:"name"`
	Path       string `json:"path"`
	Count      uint64 `json:"count"`
	Time       int64  `json:"time_ns"`
	Unfinished bool   `json:"unfinished,omitempty"`
	Work

	parent *Range
	work   totals.Work
}

// rangeKey is not the path, because a name may hold a slash.
type rangeKey struct {
	parent *Range
	name   string
}

func (r *Report) addRanges(a *analysis.Analysis) {
	merged := map[*model.Range]*Range{}
	for _, row := range a.Ranges.Finish() {
		key := rangeKey{merged[row.Range.Parent], row.Range.Name}
		if r.ranges[key] == nil {
			r.ranges[key] = &Range{Name: row.Range.Name, Path: row.Range.Path, parent: key.parent}
			r.Ranges = append(r.Ranges, r.ranges[key])
		}
		entry := r.ranges[key]
		entry.Count, entry.Time, entry.Unfinished = entry.Count+row.Openings, entry.Time+row.Time, entry.Unfinished || row.Unfinished
		entry.work.Add(&row.Work)
		merged[row.Range] = entry
	}
}

func (r *Report) rankRanges() {
	for _, entry := range r.Ranges {
		entry.Work = workOf(&entry.work)
	}
	slices.SortStableFunc(r.Ranges, func(a, b *Range) int { return cmp.Compare(b.Time, a.Time) })
}

// RangeTable is the tree of the top ranges by time, or with 0 of all.
func (r *Report) RangeTable(top int) (t *text.Table, more string) {
	root := new(node[*Range])
	var place func(entry *Range) *node[*Range]
	place = func(entry *Range) *node[*Range] {
		if entry == nil {
			return root
		}
		n := place(entry.parent).child(entry, cmp.Or(entry.Name, "(no name)"), true)
		n.value = entry
		return n
	}
	for _, entry := range firstRows(r.Ranges, top) {
		place(entry)
	}
	t = &text.Table{Columns: slices.Concat([]text.Column{
		{Title: "range"}, {Title: "count", Right: true, Optional: 2}, {Title: "time", Right: true}, {Title: "in regions", Right: true},
	}, workColumns)}
	root.walk(func(entry **Range) int64 { return (*entry).Time }, func(label string, entry **Range) {
		e := *entry
		cells := []string{label, countCell(e.Count), boundCell(e.Time, e.Unfinished), boundCell(e.RegionTime, e.EndedAtEnqueue > 0)}
		t.Rows = append(t.Rows, append(cells, workCells(&e.work)...))
	})
	if len(r.Ranges) == 0 {
		return t, "This trace has no ranges. omptel run --ranges records those of NVTX and ROCTx."
	}
	if n := len(r.Ranges) - len(t.Rows); n > 0 {
		more = text.Plural(n, "more range") + "; --by range --top 0 shows all."
	}
	return t, more
}
