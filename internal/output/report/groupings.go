package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"omptel/internal/analysis/ledger"
	"omptel/internal/profile"
	"omptel/internal/text"
)

// GapTable has the top gaps, or with 0 all, and then start-up and exit.
func GapTable(r *profile.Profile, top int) (t *text.Table, more string) {
	t = &text.Table{Columns: []text.Column{
		left("nothing offloaded after", always), left("and before", always), right("count", 1), right("time", always),
		right("longest", 3), left("range", 2), left("of which MPI", 1),
	}}
	if len(r.Processes) > 1 {
		t.Columns[3].Title = "summed time"
	}
	for _, g := range profile.Top(r.Gaps, top) {
		time, in := atMostCell(g.Time, g.UpperBound), ""
		if g.GapContext != nil {
			in = text.Shorten(g.Range, 30)
		}
		t.Rows = append(t.Rows, []string{
			g.After.At.Label(), text.Shorten(g.Before.At.Label(), 40), countCell(g.Count), time, timeCell(g.Longest), in,
			gapMPI(g),
		})
	}
	startUp, exit := r.Edges()
	if startUp > 0 {
		t.Rows = append(t.Rows, []string{"(start-up)", "the first offload", "", timeCell(startUp), "", "", ""})
	}
	if startUp+exit > 0 {
		t.Rows = append(t.Rows, []string{"the last offload", "(exit)", "", timeCell(exit), "", "", ""})
	}
	if n := len(r.Gaps) - len(profile.Top(r.Gaps, top)); n > 0 {
		more = text.Plural(n, "shorter gap") + "; --by gap --top 0 shows all."
	}
	return t, strings.TrimSpace(more + " " + r.GapNote())
}

// gapMPI names the call that has most of a gap's time in MPI.
func gapMPI(g *profile.Gap) string {
	if g.InMPI() == 0 || g.InMPI() < g.Time/100 {
		return ""
	}
	cell := text.Percent(g.InMPI(), g.Time) + " " + g.MPI[0].Name
	if g.MPI[0].Time < g.InMPI()-g.Time/100 {
		cell += ", …"
	}
	return cell
}

// MPITable has the top sites of MPI's calls, or with 0 all.
func MPITable(r *profile.Profile, top int) (t *text.Table, more string) {
	t = &text.Table{Columns: []text.Column{
		left("MPI call", always), left("site", always), right("count", 1), right("time", always), right("longest", 2),
		right("waiting", always), left("for", always),
	}}
	if len(r.Processes) > 1 {
		t.Columns[3].Title = "summed time"
	}
	for _, s := range profile.Top(r.MPI, top) {
		t.Rows = append(t.Rows, []string{
			s.Name, text.Shorten(s.At.Label(), 48), countCell(s.Count), timeCell(s.Time), timeCell(s.Longest),
			waitingCell(s).Text, s.Slower(),
		})
	}
	if n := len(r.MPI) - len(t.Rows); n > 0 {
		more = text.Plural(n, "more site") + "; --by mpi --top 0 shows all."
	}
	if !slices.Contains(r.Notes(), r.MPINote()) {
		more += r.MPINote()
	}
	return t, more
}

func waitingCell(s *profile.MPISite) Cell {
	cell := duration(s.Waiting)
	if s.Estimated && s.Waiting > 0 {
		cell.Text = "about " + cell.Text
	}
	return cell
}

// VariableTable has the top variables by the bytes copied, or with 0 all. So that
// none which fills a device is missed, it has the few largest at the peak too.
func VariableTable(r *profile.Profile, top int) (t *text.Table, more string) {
	const largest = 3
	t = &text.Table{Columns: []text.Column{
		left("variable", always), right("to device", always), right("from device", always), right("between", 2),
		right("at the peak", always), right("allocs", 3), left("mapped at", 1),
	}}
	bySize := slices.SortedStableFunc(slices.Values(r.Variables), func(a, b *profile.Variable) int {
		return cmp.Compare(b.PeakBytes, a.PeakBytes)
	})
	var bytes, unnamed uint64
	for i, v := range r.Variables {
		if top > 0 && i >= top && (v.PeakBytes == 0 || !slices.Contains(profile.Top(bySize, largest), v)) {
			continue
		}
		bytes += v.Copied() + v.PeakBytes
		if v.Name == "" && v.At.Routine == "" {
			unnamed += v.Copied() + v.PeakBytes
		}
		t.Rows = append(t.Rows, []string{
			v.Label(), bytesCell(v.H2D.Bytes), bytesCell(v.D2H.Bytes), bytesCell(v.D2D.Bytes),
			bytesCell(v.PeakBytes), countCell(v.Allocs), text.Shorten(v.At.Label(), 48),
		})
	}
	more = moreRows(len(r.Variables), len(t.Rows), "more variable")
	if unnamed > bytes/100 { // less is the compiler's own, such as Fortran's descriptors
		more = strings.TrimSpace(more + " Names need a build with -g, and omptel run, which records them; " +
			"small firstprivate data, descriptors and a runtime's scratch memory have none even so.")
	}
	return t, more
}

// ArrayTable has the top arrays by the bytes moved, or with 0 all.
func ArrayTable(r *profile.Profile, top int) (t *text.Table, more string) {
	t = &text.Table{Columns: []text.Column{
		left("array", always), right("size", 2), right("to device", always), right("needed", always),
		right("from device", always), right("needed", always), left(arrayPlaceTitle(r), 1),
	}}
	for _, a := range profile.Top(r.Arrays, top) {
		t.Rows = append(t.Rows, []string{
			text.Shorten(a.Label(), 40), bytesCell(a.Bytes), bytesCell(a.H2D.Bytes), neededCell(a.NeededH2D).Text,
			bytesCell(a.D2H.Bytes), neededCell(a.NeededD2H).Text, text.Shorten(a.AllocatedAt.At.Label(), 48),
		})
	}
	return t, moreRows(len(r.Arrays), top, "more array")
}

func arrayPlaceTitle(r *profile.Profile) string {
	if r.Check != nil && r.Check.Accesses {
		return "allocated or first mapped at"
	}
	return "first mapped at"
}

// neededCell has a figure for 0 too, which says the most.
func neededCell(bytes *uint64) Cell {
	if bytes == nil {
		return Cell{}
	}
	return figure(text.Bytes(*bytes), *bytes)
}

// RankTable has the slowest ranks, or with 0 all. It is empty unless there are several.
func RankTable(r *profile.Profile, top int) (t *text.Table, more string) {
	t = &text.Table{Columns: slices.Concat([]text.Column{
		left("rank", always), left("host", 4), right("wall time", always), right("in regions", always),
		right("in MPI", always), right("waiting", always),
	}, workColumns, []text.Column{right("peak memory", 1)})}
	if len(r.Ranks) < 2 {
		return t, ""
	}
	severalHosts := slices.ContainsFunc(r.Ranks, func(rank *profile.Rank) bool { return rank.Host != r.Ranks[0].Host })
	for _, rank := range profile.Top(r.Ranks, top) {
		host := ""
		if severalHosts {
			host = text.Shorten(rank.Host, 24)
		}
		inRegions := boundCell(rank.InRegions, rank.EndedAtEnqueue > 0)
		cells := []string{strconv.Itoa(rank.Rank), host, timeCell(rank.Duration), inRegions}
		cells = append(cells, timeCell(rank.InMPI), timeCell(rank.Waiting))
		t.Rows = append(t.Rows, slices.Concat(cells, workCells(&rank.Tallies), []string{bytesCell(rank.PeakBytes)}))
	}
	return t, moreRows(len(r.Ranks), top, "faster rank")
}

// deviceTable shows those with the highest peaks.
func deviceTable(r *profile.Profile, top int) (t *text.Table, more string) {
	t = &text.Table{Columns: []text.Column{
		left("device", always), right("busy", always), right("idle", 1),
		right("longest gap", 4), right("overlap", 3),
		right("peak memory", always), left("largest part", 2),
	}}
	devices := slices.SortedStableFunc(slices.Values(r.Devices), func(a, b *profile.Device) int {
		return cmp.Compare(b.PeakBytes, a.PeakBytes)
	})
	for _, d := range profile.Top(devices, top) {
		name, holder := fmt.Sprintf("%d %s", d.Device, d.Type), ""
		if r.IsOneJob() && len(r.Processes) == len(r.Ranks) {
			name += fmt.Sprint(" in rank ", d.Rank)
		} else if len(r.Processes) > 1 {
			name += " in " + d.Process.Name()
		}
		if m := d.Largest.Mapping; m != nil && m.Variable != "" {
			holder = text.Shorten(m.Variable, 24) + " at " + text.Shorten(m.Site.Where(), 30) + shareOfPeak(d.Largest.Bytes, d)
		} else if len(d.PeakSites) > 0 {
			holder = text.Shorten(d.PeakSites[0].At.Brief(), 40) + shareOfPeak(d.PeakSites[0].Bytes, d)
		}
		u := cmp.Or(d.Usage, &ledger.Usage{})
		idle, gap := atMostCell(u.Idle, u.Incomplete), atMostCell(u.LongestGap, u.Incomplete)
		if d.IdleUpperBound {
			idle, gap = "", ""
		}
		t.Rows = append(t.Rows, []string{
			name, boundCell(u.Busy, u.Incomplete), idle, gap,
			boundCell(u.Overlap, u.Incomplete), bytesCell(d.PeakBytes), holder,
		})
	}
	return t, moreRows(len(devices), top, "more device")
}

func shareOfPeak(bytes uint64, d *profile.Device) string {
	if bytes == d.PeakBytes {
		return ""
	}
	return " (" + text.Percent(bytes, d.PeakBytes) + ")"
}
