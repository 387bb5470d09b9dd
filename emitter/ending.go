package emitter

import (
	"cmp"
	"slices"
	"strings"

	otel "go.opentelemetry.io/otel/trace"

	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/source"
)

// sendEnding sends the process, its findings and its summaries ahead of all detail that
// still waits, since time may be short.
func (e *Emitter) sendEnding(p *model.Result) {
	e.writer.out.beginSummaries()
	e.sendProcess(p)
	e.sendFindings(p)
	e.sendSummaries(p)
	e.sendIndexRoot(p)
	e.sendDetailRoot()
	e.writer.flush()
	e.writer.out.endSummaries()
	e.budget.release(e.sendSegment)
	e.sendVacant()
	e.sendPage()
	e.sendNotes(p.Path)
}

// sendSummaries draws the sites as a bar chart, the longest first.
func (e *Emitter) sendSummaries(p *model.Result) {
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
	if len(rows) == 0 {
		return
	}
	var a model.Attributes
	a.Text("omp.kind", "summary")
	a.Text("omp.hint", "each bar is a site's total time, of all threads; its place on the time axis means nothing")
	root := draft{name: "where the time went (totals)", id: partSummaries.id(), start: partSummaries.start(), end: p.End, attributes: a}
	for i, row := range rows {
		start := root.start + int64(i)*rowStep
		root.end = max(root.end, start+row.Time())
		e.sendSummary(idSummary|uint64(i), start, row)
	}
	e.writeUnder(idProcess, &root)
}

func (e *Emitter) sendProcess(p *model.Result) {
	var a model.Attributes
	a.Text("omp.kind", "process")
	a.Flag("omp.unfinished", !p.Complete())
	a.Flag("omp.paused", p.Paused)
	a.Number("omp.spans", int64(e.total))
	a.Positive("omp.lost_events", p.Lost)
	a.Positive("omp.dropped_ns", uint64(p.DroppedTime))
	a.Positive("omp.unmatched_events", p.Unmatched)
	a.Positive("omp.device_records.unjoined", p.Unjoined)
	a.Positive("omp.device_records.clamped", p.Clamped)
	a.Flag("omp.damaged", len(p.Damage) > 0)
	a.Text("omp.ending", ending(p))
	d := draft{name: p.Program, trace: e.ids.overview, id: idProcess, end: p.End, attributes: a, problem: ending(p)}
	if d.problem == "" && !p.Complete() {
		d.problem = "has an incomplete trace"
	}
	if caller := e.ids.caller; !e.ids.linked {
		d.parent = caller
	} else if caller.IsValid() {
		d.links = append(d.links, otel.Link{SpanContext: caller})
	}
	e.writer.write(&d)
}

// ending says how a process ended, or is "" after a clean exit. Where that is
// not known, the words must not depend on which machine exports.
func ending(p *model.Result) string {
	if fate := p.Fate; !p.Closed && fate.Signal == 0 && !fate.Exited && !fate.Running {
		return "has recorded no clean exit"
	}
	return p.Ending()
}

// summaryName has the line first. Jaeger's column shows about 25 letters, in which the sites of one function must differ.
func summaryName(key *model.Key) string {
	where := shortLabel(key.Site)
	return "summary " + where + " " + strings.TrimSuffix(key.Name(), " "+where)
}

// shortLabel is a site's file and line, or where the file is not known, its brief label.
func shortLabel(site *source.Site) string {
	if site.File == "" {
		return site.Brief()
	}
	return site.Where()
}

func (e *Emitter) sendSummary(id uint64, start int64, row *totals.Row) {
	d := draft{name: "summary of the other sites", id: id, start: start, end: start + row.Time()}
	var a model.Attributes
	a.Text("omp.kind", "summary")
	a.Number("omp.count", int64(row.Own.Count))
	a.Number("omp.time_ns", row.Time())
	if row.Key != nil {
		d.name = summaryName(row.Key)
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
	d.attributes = a
	e.writeUnder(partSummaries.id(), &d)
}

// sendNotes says what was left out, and leads to the slowest region if that is in a segment.
func (e *Emitter) sendNotes(journalPath string) {
	if omitted := e.total - e.budget.spent; omitted > 0 {
		var a model.Attributes
		a.Text("omp.kind", "summary")
		a.Number("omp.spans.sent", int64(e.budget.spent))
		a.Number("omp.spans.omitted", int64(omitted))
		a.Text("omp.hint", "for all spans: omptel export --max-spans 0 "+journalName(journalPath))
		e.writeUnder(idProcess, &draft{
			name: "spans left out", id: e.selectionID("omitted"), start: partOmitted.start(), attributes: a,
		})
	}
	var slowest *totals.Row
	for _, row := range e.found.Totals.Rows {
		if row.Key.Kind.IsRegion() && (slowest == nil || row.Slowest > slowest.Slowest) {
			slowest = row
		}
	}
	if at := e.slowest[slowest]; at.home != nil && at.home.sent && e.options.Filter.Everything() {
		var a model.Attributes
		a.Text("omp.kind", "summary")
		a.Number("omp.slowest_ns", slowest.Slowest)
		a.Site(slowest.Key.Site)
		e.writeUnder(idProcess, &draft{
			name: "slowest region: " + slowest.Key.Site.Label(), id: partSlowest.id(),
			start: partSlowest.start(), end: partSlowest.start() + slowest.Slowest,
			attributes: a, links: []otel.Link{e.link(e.ids.trace(at.home.number), at.id, "slowest")},
		})
	}
}
