package emitter

import (
	"cmp"
	"slices"

	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/profile"
	"omptel/internal/text"
)

// The overview draws totals as bar charts: of the ranges, of MPI's calls, and of the sites.

// chart is one of those, while its bars are sent.
type chart struct {
	*Emitter
	part part
	root draft
	bars uint64
}

func (e *Emitter) newChart(at part, name, hint string, p *model.Result) *chart {
	c := &chart{Emitter: e, part: at, root: note(name, hint)}
	c.root.id, c.root.start, c.root.end = at.id(), at.start(), p.End
	return c
}

// add sends a bar under another or, with 0, under the chart's root, and returns its id.
func (c *chart) add(parent uint64, d draft, time int64) uint64 {
	d.id = idSummary | uint64(c.part)<<32 | c.bars
	d.start = c.root.start + int64(c.bars)*rowStep
	d.end = d.start + time
	c.bars++
	c.root.end = max(c.root.end, d.end)
	c.writeUnder(cmp.Or(parent, c.root.id), &d)
	return d.id
}

func (c *chart) finish() {
	if c.bars > 0 {
		c.writeUnder(idProcess, &c.root)
	}
}

// sendRangeTotals has the longest ranges, each under the one around it.
func (e *Emitter) sendRangeTotals(run *profile.Profile, p *model.Result) {
	c := e.newChart(partRanges, "ranges (totals)",
		"each bar is a range's total time; for all ranges: "+command("report --by range", p), p)
	shown := map[*profile.Range]bool{}
	for _, r := range run.Ranges {
		var lacking []*profile.Range
		for ; r != nil && !shown[r]; r = r.Parent {
			lacking = append(lacking, r)
		}
		if len(shown)+len(lacking) <= maxRangeTotals {
			for _, r := range lacking {
				shown[r] = true
			}
		}
	}
	var send func(around *profile.Range, parent uint64)
	send = func(around *profile.Range, parent uint64) {
		for _, r := range run.Ranges {
			if r.Parent != around || !shown[r] {
				continue
			}
			d := note(r.Name+" (total)", "")
			d.attributes.Text("omp.range", r.Path)
			d.attributes.Positive("omp.range.count", r.Count)
			d.attributes.Number("omp.range.time_ns", r.Time)
			d.attributes.Number("omp.range.region_time_ns", r.RegionTime)
			send(r, c.add(parent, d, r.Time))
		}
	}
	send(nil, 0)
	c.finish()
}

func (e *Emitter) sendMPITotals(run *profile.Profile, p *model.Result) {
	c := e.newChart(partMPI, "MPI (totals)", "each bar is the total time of a line's calls; "+
		"omptel report --by mpi, on the whole run, has all lines and says for which rank they waited", p)
	for _, s := range profile.Top(run.MPI, maxMPITotals) {
		if s.Time < run.MPI[0].Time/100 {
			break
		}
		d := note(atLine(s.At, s.Name+" "+s.At.Label()+" (total)"), "")
		d.attributes.Text("mpi.function", s.Name)
		d.attributes.Positive("mpi.calls", s.Count)
		d.attributes.Number("mpi.time_ns", s.Time)
		d.attributes.Site(s.At)
		c.add(0, d, s.Time)
	}
	c.finish()
}

func (e *Emitter) sendSiteTotals(p *model.Result) {
	c := e.newChart(partSummaries, "where the time went (totals)",
		"each bar is a site's total time, of all threads; its place on the time axis means nothing", p)
	rows := slices.SortedStableFunc(slices.Values(e.found.Totals.Rows), func(a, b *totals.Row) int {
		return cmp.Compare(b.Time(), a.Time())
	})
	if len(rows) > maxSummaries {
		rest := new(totals.Row)
		for _, row := range rows[maxSummaries-1:] {
			rest.Merge(row)
		}
		rows = append(rows[:maxSummaries-1], rest)
	}
	for _, row := range rows {
		c.add(0, summaryOf(row), row.Time())
	}
	c.finish()
}

func summaryOf(row *totals.Row) draft {
	d := note("the other sites (total)", "")
	a := &d.attributes
	a.Number("omp.count", int64(row.Own.Count))
	a.Number("omp.time_ns", row.Time())
	if row.Key != nil {
		d.name = atLine(row.Key.Site, text.Valid(row.Key.Name())+" (total)")
		a.Text("omp.summary.kind", row.Key.Kind.String())
		a.Number("omp.slowest_ns", row.Slowest)
		a.Site(row.Key.Site)
	}
	a.Positive("omp.regions", row.Regions.Count)
	a.Positive("omp.kernels", row.Kernels.Count)
	a.Positive("omp.allocs", row.Allocs.Count)
	a.Positive("omp.frees", row.Frees.Count)
	a.Positive("omp.memsets", row.Memsets.Count)
	a.Positive("omp.h2d.count", row.H2D.Count)
	a.Positive("omp.h2d.bytes", row.H2D.Bytes)
	a.Positive("omp.d2h.count", row.D2H.Count)
	a.Positive("omp.d2h.bytes", row.D2H.Bytes)
	a.Positive("omp.d2d.count", row.D2D.Count)
	a.Positive("omp.d2d.bytes", row.D2D.Bytes)
	return d
}
