package report

import (
	"fmt"

	"omptel/internal/analysis/totals"
	"omptel/internal/profile"
	"omptel/internal/text"
)

// The helpers below give an empty cell for nothing.

func countCell(n uint64) string {
	if n == 0 {
		return ""
	}
	return text.Count(n)
}

func bytesCell(n uint64) string {
	if n == 0 {
		return ""
	}
	return text.Bytes(n)
}

func timeCell(ns int64) string {
	if ns == 0 {
		return ""
	}
	return text.Duration(ns)
}

// boundCell marks a time that leaves some of the work out.
func boundCell(ns int64, lowerBound bool) string {
	if lowerBound && ns > 0 {
		return "≥ " + timeCell(ns)
	}
	return timeCell(ns)
}

// atMostCell marks a time that may have some work in it.
func atMostCell(ns int64, upperBound bool) string {
	if upperBound && ns > 0 {
		return "≤ " + timeCell(ns)
	}
	return timeCell(ns)
}

// What the host's time in an operation is, where the device gave no times.
const (
	launchLabel  = "launch"
	waitingLabel = "with wait"
)

// workCell never lets the host's time pass for that of the work.
func workCell(t totals.Tally, label string) string {
	if t.Time == 0 && t.LaunchTime > 0 {
		return timeCell(t.LaunchTime) + " (" + label + ")"
	}
	return boundCell(t.Time, t.LaunchOnly > 0)
}

func bandwidthCell(t totals.Tally) string {
	if t.Bandwidth() < 1 {
		return ""
	}
	return text.Bytes(uint64(t.Bandwidth())) + "/s"
}

// workColumns and workCells end the rows of a tree.
var workColumns = []text.Column{
	{Title: "kernels", Right: true, Optional: 1}, {Title: "kernel time", Right: true, Optional: 3},
	{Title: "to device", Right: true, Optional: 1}, {Title: "from device", Right: true, Optional: 1},
}

func workCells(w *totals.Work) []string {
	return []string{countCell(w.Kernels.Count), workCell(w.Kernels, launchLabel), bytesCell(w.H2D.Bytes), bytesCell(w.D2H.Bytes)}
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
		{Title: "total"}, {Title: "count", Right: true}, {Title: "time", Right: true},
		{Title: "bytes", Right: true}, {Title: "bandwidth", Right: true, Optional: 1},
	}}
	row := func(name string, tally totals.Tally, time, bandwidth string) {
		if tally.Count > 0 {
			t.Rows = append(t.Rows, []string{name, text.Count(tally.Count), time, bytesCell(tally.Bytes), bandwidth})
		}
	}
	add := func(name string, tally totals.Tally, bandwidth string) {
		row(name, tally, workCell(tally, launchLabel), bandwidth)
	}
	w := &r.Tallies
	row("regions", w.Regions, boundCell(w.Regions.Time, w.EndedAtEnqueue > 0), "")
	add("kernels", w.Kernels, "")
	add("copies to device", w.H2D, bandwidthCell(w.H2D))
	row("copies from device", w.D2H, workCell(w.D2H, waitingLabel), bandwidthCell(w.D2H))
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
		{Title: "site"}, {Title: "kind"}, {Title: "count", Right: true}, {Title: "time", Right: true},
		{Title: "kernels", Right: true, Optional: 5}, {Title: "waiting", Right: true, Optional: 5},
		{Title: "to device", Right: true, Optional: 1}, {Title: "from device", Right: true, Optional: 1},
		{Title: "total bytes", Right: true, Optional: 4}, {Title: "bandwidth", Right: true, Optional: 3},
		{Title: "max/mean", Right: true, Optional: 2},
	}}
	for _, s := range profile.Top(r.Sites, top) {
		t.Rows = append(t.Rows, []string{
			s.At.Label(), s.Kind, countCell(s.Count), boundCell(s.Time, s.LowerBound), workCell(s.Row.Kernels, launchLabel), timeCell(s.Waited),
			bytesCell(s.H2D.Bytes), bytesCell(s.D2H.Bytes), bytesCell(s.Row.Copies().Bytes), bandwidthCell(s.Row.Copies()), imbalanceCell(s.Imbalance).Text,
		})
	}
	return t, moreRows(len(r.Sites), top, "more site")
}
