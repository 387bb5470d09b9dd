package report

import (
	"fmt"

	"omptel/internal/analysis/totals"
	"omptel/internal/profile"
	"omptel/internal/text"
)

// always is for a column that even a narrow terminal has. Of the others, that with the highest number goes first.
const always = 0

func left(title string, optional int) text.Column {
	return text.Column{Title: title, Optional: optional}
}

func right(title string, optional int) text.Column {
	return text.Column{Title: title, Right: true, Optional: optional}
}

// workColumns and workCells end the rows of a tree.
var workColumns = []text.Column{
	right("kernels", 1), right("kernel time", 3),
	right("to device", 1), right("from device", 1),
}

func workCells(w *totals.Work) []string {
	return []string{
		countCell(w.Kernels.Count), workCell(w.Kernels), bytesCell(w.H2D.Bytes), bytesCell(w.D2H.Bytes),
	}
}

// moreRows says how many profile.Top has left out, or is "".
func moreRows(all, top int, noun string) string {
	if top <= 0 || all <= top {
		return ""
	}
	return text.Plural(all-top, noun) + "; --top 0 shows all."
}

// TotalsTable has a row for each kind of work that was done.
func TotalsTable(r *profile.Profile) *text.Table {
	t := &text.Table{Columns: []text.Column{
		left("total", always), right("count", always), right("time", always),
		right("bytes", always), right("bandwidth", 1),
	}}
	row := func(name string, tally totals.Tally, time, bandwidth string) {
		if tally.Count > 0 {
			t.Rows = append(t.Rows, []string{name, text.Count(tally.Count), time, bytesCell(tally.Bytes), bandwidth})
		}
	}
	add := func(name string, tally totals.Tally, bandwidth string) {
		row(name, tally, workCell(tally), bandwidth)
	}
	w := &r.Tallies
	row("regions", w.Regions, boundCell(w.Regions.Time, w.EndedAtEnqueue > 0), "")
	add("kernels", w.Kernels, "")
	add("copies to device", w.H2D, bandwidthCell(w.H2D))
	add("copies from device", w.D2H, bandwidthCell(w.D2H))
	add("copies between devices", w.D2D, bandwidthCell(w.D2D))
	add("memsets", w.Memsets, "")
	add("allocs", w.Allocs, "")
	add("frees", w.Frees, "")
	add("pinned host allocs", w.PinnedAllocs, "")
	add("pinned host frees", w.PinnedFrees, "")
	return t
}

func imbalanceCell(m *profile.Imbalance) Cell {
	if m == nil {
		return Cell{}
	}
	return figure(fmt.Sprintf("%.2f (rank %d)", m.Ratio, m.SlowestRank), m.Ratio)
}

// SiteTable has the top sites, or with 0 all, and a sentence on the others.
func SiteTable(r *profile.Profile, top int) (t *text.Table, more string) {
	t = &text.Table{Columns: []text.Column{
		left("site", always), left("kind", always), right("count", always), right("time", always),
		right("kernels", 5), right("waiting", 5),
		right("to device", 1), right("from device", 1),
		right("total bytes", 4), right("bandwidth", 3),
		right("max/mean", 2),
	}}
	for _, s := range profile.Top(r.Sites, top) {
		t.Rows = append(t.Rows, []string{
			s.At.Label(), s.Kind, countCell(s.Count), boundCell(s.Time, s.LowerBound),
			workCell(s.Row.Kernels), timeCell(s.Waited),
			bytesCell(s.H2D.Bytes), bytesCell(s.D2H.Bytes),
			bytesCell(s.Row.Copies().Bytes), bandwidthCell(s.Row.Copies()),
			imbalanceCell(s.Imbalance).Text,
		})
	}
	return t, moreRows(len(r.Sites), top, "more site")
}
