package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis/totals"
	"omptel/internal/profile"
	"omptel/internal/source"
)

// Sheet is a table for the page. Its rows know their subjects and its cells their values, so it can be sorted.
type Sheet struct {
	Name     string
	Columns  []string
	Rows     []Row
	SortedBy string // the column that has its largest value first, or ""
	More     string // on the rows that are left out, or missing
}

// Row is one row of a Sheet.
type Row struct {
	profile.Subject
	Cells []Cell
}

// Cell has a figure, words, or places in the program. The zero value is an empty cell.
type Cell struct {
	Text     string
	IsFigure bool
	Value    float64 // of a figure, before it was rounded
	Sites    []*source.Site
}

func figure[N int | int64 | uint64 | float64](words string, value N) Cell {
	return Cell{Text: words, IsFigure: true, Value: float64(value)}
}

// ShareCell is the time of a share.
func ShareCell(s profile.Share) Cell {
	if s.UpperBound {
		return atMost(s.Time, true)
	}
	return bound(s.Time, s.LowerBound)
}

func count(n uint64) Cell               { return figure(countCell(n), n) }
func size(n uint64) Cell                { return figure(bytesCell(n), n) }
func duration(ns int64) Cell            { return figure(timeCell(ns), ns) }
func bound(ns int64, lower bool) Cell   { return figure(boundCell(ns, lower), ns) }
func atMost(ns int64, upper bool) Cell  { return figure(atMostCell(ns, upper), ns) }
func places(sites ...*source.Site) Cell { return Cell{Sites: sites} }
func kernelTime(t totals.Tally) Cell {
	return figure(workCell(t), cmp.Or(t.Time, t.LaunchTime))
}

// copyTitles are the titles of copyCells.
var copyTitles = []string{"to device", "from device", "between devices", "total bytes"}

func copyCells(w *totals.Work) []Cell {
	return []Cell{size(w.H2D.Bytes), size(w.D2H.Bytes), size(w.D2D.Bytes), size(w.Copies().Bytes)}
}

func (s *Sheet) add(subject profile.Subject, cells ...[]Cell) {
	s.Rows = append(s.Rows, Row{subject, slices.Concat(cells...)})
}

// Sheets returns those of the page's tables that have rows: the top ones, or with 0 all.
func Sheets(r *profile.Profile, top int) []*Sheet {
	if r.MatchesNothing() {
		return nil
	}
	all := []*Sheet{
		siteSheet(r, top), rankSheet(r, top), callerSheet(r, top), rangeSheet(r, top), gapSheet(r, top),
		mpiSheet(r, top), variableSheet(r, top), arraySheet(r, top), deviceSheet(r),
	}
	return slices.DeleteFunc(all, func(s *Sheet) bool { return len(s.Rows) == 0 })
}

func siteSheet(r *profile.Profile, top int) *Sheet {
	sheet := &Sheet{Name: "Sites", SortedBy: "time", More: moreRows(len(r.Sites), top, "more site")}
	sheet.Columns = slices.Concat(
		[]string{"site", "time", "count", "kind", "slowest", "kernel time", "waiting"},
		copyTitles, []string{"bandwidth", "max/mean"})
	for _, s := range profile.Top(r.Sites, top) {
		bandwidth := figure(bandwidthCell(s.Row.Copies()), s.Row.Copies().Bandwidth())
		sheet.add(s.Subject(), []Cell{
			places(s.At), bound(s.Time, s.LowerBound), count(s.Count), {Text: s.Kind},
			duration(s.Slowest), kernelTime(s.Row.Kernels), duration(s.Waited),
		}, copyCells(&s.Row.Work), []Cell{bandwidth, imbalanceCell(s.Imbalance)})
	}
	return sheet
}

func callerSheet(r *profile.Profile, top int) *Sheet {
	const mostCallers = 6 // in a cell; the subject has all
	sheet := &Sheet{Name: "Callers", SortedBy: "time", More: moreRows(len(r.Callers), top, "more path"),
		Columns: []string{"site", "time", "count", "called from", "kind", "kernel time", "total bytes"}}
	if !slices.ContainsFunc(r.Callers, func(c *profile.Caller) bool { return len(c.Stack) > 1 }) {
		return sheet
	}
	for _, c := range profile.Top(r.Callers, top) {
		subject := c.Subject()
		callers := places(profile.Top(subject.Callers, mostCallers)...)
		if c.Cut || len(subject.Callers) > mostCallers {
			callers.Text = "…"
		}
		sheet.add(subject, []Cell{
			places(c.At), bound(c.Time, c.Row.IsLowerBound()), count(c.Count), callers, {Text: c.Kind},
			kernelTime(c.Row.Kernels), size(c.Row.Copies().Bytes),
		})
	}
	return sheet
}

func rangeSheet(r *profile.Profile, top int) *Sheet {
	sheet := &Sheet{Name: "Ranges", SortedBy: "time", More: moreRows(len(r.Ranges), top, "more range"),
		Columns: append([]string{"range", "count", "time", "in regions", "kernels", "kernel time"}, copyTitles...)}
	for _, e := range profile.Top(r.Ranges, top) {
		sheet.add(profile.Subject{Range: e.Path}, []Cell{
			{Text: cmp.Or(e.Path, "(no name)")}, count(e.Count), bound(e.Time, e.Unfinished),
			bound(e.RegionTime, e.EndedAtEnqueue > 0), count(e.Kernels), kernelTime(e.Tallies.Kernels),
		}, copyCells(&e.Tallies))
	}
	return sheet
}

func gapSheet(r *profile.Profile, top int) *Sheet {
	sheet := &Sheet{Name: "Gaps", SortedBy: "time", More: moreRows(len(r.Gaps), top, "shorter gap"),
		Columns: []string{"nothing offloaded after", "and before", "count", "time", "longest", "range", "of which MPI"}}
	sheet.More = strings.TrimSpace(sheet.More + " " + r.GapNote())
	for _, g := range profile.Top(r.Gaps, top) {
		in := cmp.Or(g.GapContext, new(profile.GapContext)).Range
		sheet.add(g.Subject(), []Cell{
			places(g.After.At), places(g.Before.At), count(g.Count), atMost(g.Time, g.UpperBound), duration(g.Longest),
			{Text: in}, {Text: gapMPI(g)},
		})
	}
	return sheet
}

func mpiSheet(r *profile.Profile, top int) *Sheet {
	sheet := &Sheet{Name: "MPI", SortedBy: "time", More: moreRows(len(r.MPI), top, "more site"),
		Columns: []string{"site", "call", "count", "time", "longest", "waiting", "for"}}
	for _, s := range profile.Top(r.MPI, top) {
		sheet.add(s.Subject(), []Cell{
			places(s.At), {Text: s.Name}, count(s.Count), duration(s.Time), duration(s.Longest), waitingCell(s),
			{Text: s.Slower()},
		})
	}
	return sheet
}

func variableSheet(r *profile.Profile, top int) *Sheet {
	sheet := &Sheet{Name: "Variables", SortedBy: "total bytes", More: moreRows(len(r.Variables), top, "more variable"),
		Columns: slices.Concat([]string{"variable", "mapped at"}, copyTitles, []string{"at the peak", "allocs"})}
	if !slices.ContainsFunc(r.Variables, func(v *profile.Variable) bool { return v.Name != "" || v.At.Routine != "" }) {
		sheet.More += " Names need a build with -g, and omptel run, which records them."
	}
	for _, v := range profile.Top(r.Variables, top) {
		sheet.add(profile.Subject{Sites: []*source.Site{v.At}, Variable: v.Label()},
			[]Cell{{Text: v.Label()}, places(v.At)},
			copyCells(&v.Tallies), []Cell{size(v.PeakBytes), count(v.Allocs)})
	}
	return sheet
}

func arraySheet(r *profile.Profile, top int) *Sheet {
	sheet := &Sheet{Name: "Arrays", SortedBy: "total bytes", More: moreRows(len(r.Arrays), top, "more array")}
	sheet.Columns = []string{
		"array", arrayPlaceTitle(r), "size", "to device", "needed there", "from device", "needed back", "total bytes",
	}
	for _, a := range profile.Top(r.Arrays, top) {
		sheet.add(a.Subject(), []Cell{
			{Text: a.Label()}, places(a.AllocatedAt.At), size(a.Bytes), size(a.H2D.Bytes), neededCell(a.NeededH2D),
			size(a.D2H.Bytes), neededCell(a.NeededD2H), size(a.Moved()),
		})
	}
	return sheet
}

func deviceSheet(r *profile.Profile) *Sheet {
	sheet := &Sheet{Name: "Devices",
		Columns: []string{"device", "busy", "idle", "longest gap", "overlap", "peak memory", "largest part", "mapped at"}}
	for _, d := range r.Devices {
		name, holder, times := fmt.Sprintf("%d %s", d.Device, d.Type), make([]Cell, 2), make([]Cell, 4)
		if len(r.Processes) > 1 {
			name += " in " + d.Process.Name()
		}
		if m := d.Largest.Mapping; m != nil && m.Variable != "" {
			holder = []Cell{{Text: m.Variable + shareOfPeak(d.Largest.Bytes, d)}, places(m.Site)}
		} else if len(d.PeakSites) > 0 {
			holder[1] = places(d.PeakSites[0].At)
		}
		if u := d.Usage; u != nil {
			times = []Cell{
				bound(u.Busy, u.Incomplete), atMost(u.Idle, u.Incomplete),
				atMost(u.LongestGap, u.Incomplete), bound(u.Overlap, u.Incomplete),
			}
		}
		if d.IdleUpperBound {
			times[1], times[2] = Cell{}, Cell{}
		}
		sheet.add(profile.Subject{}, []Cell{{Text: name}}, times, []Cell{size(d.PeakBytes)}, holder)
	}
	return sheet
}

func rankSheet(r *profile.Profile, top int) *Sheet {
	sheet := &Sheet{Name: "Ranks", SortedBy: "in regions"}
	sheet.More = strings.TrimSpace(r.SlowestRank() + " " + moreRows(len(r.Ranks), top, "faster rank"))
	sheet.Columns = slices.Concat(
		[]string{"rank", "host", "wall time", "in regions", "in MPI", "waiting", "kernels", "kernel time"},
		copyTitles, []string{"peak memory"})
	if len(r.Ranks) < 2 {
		return sheet
	}
	for _, rank := range profile.Top(r.Ranks, top) {
		sheet.add(profile.Subject{}, []Cell{
			{Text: fmt.Sprint(rank.Rank)}, {Text: rank.Host}, duration(rank.Duration),
			bound(rank.InRegions, rank.EndedAtEnqueue > 0), duration(rank.InMPI), duration(rank.Waiting),
			count(rank.Kernels), kernelTime(rank.Tallies.Kernels),
		}, copyCells(&rank.Tallies), []Cell{size(rank.PeakBytes)})
	}
	return sheet
}
