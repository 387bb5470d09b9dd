package emitter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	otel "go.opentelemetry.io/otel/trace"

	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/source"
	"omptel/internal/text"
)

// sendEnding sends the process, its findings and its summaries ahead of all detail that
// still waits, since time may be short.
func (e *Emitter) sendEnding(p *model.Result) {
	e.writer.out.beginSummaries()
	e.sendProcess(p)
	e.sendFindings(p)
	e.sendSummaries(p)
	e.sendEmptyRanges(p)
	e.sendLimit(p)
	e.sendIndexRoot(p)
	e.sendDetailRoot()
	e.writer.flush()
	e.writer.out.endSummaries()
	e.budget.release(e.sendSegment)
	e.sendPage()
	e.sendSlowest()
	e.sendExportRecord(p)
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
	root := draft{
		name: "where the time went (totals)", id: partSummaries.id(),
		start: partSummaries.start(), end: p.End, attributes: a,
	}
	for i, row := range rows {
		start := root.start + int64(i)*rowStep
		root.end = max(root.end, start+row.Time())
		e.sendSummary(idSummary|uint64(i), start, row)
	}
	e.writeUnder(idProcess, &root)
}

func (e *Emitter) sendProcess(p *model.Result) {
	a := p.AppendAttributes(nil, e.total)
	a.Text("omp.ending", ending(p))
	d := draft{name: p.Program, trace: e.ids.overview, id: idProcess, end: p.End, attributes: a}
	if p.View.Name != "" {
		d.name += " (" + p.View.Name + ")"
	}
	if !p.Complete() && !p.IsRunning() {
		d.problem = cmp.Or(ending(p), "has an incomplete trace")
	}
	caller := e.ids.caller
	if !e.ids.linked {
		d.parent = caller
	} else if caller.IsValid() {
		d.links = append(d.links, otel.Link{SpanContext: caller})
	}
	e.writer.write(&d)
}

// ending says how a process ended, or is "" if it closed its journal, after which live export learns
// no more. Where that is not known, the words must not depend on which machine exports.
func ending(p *model.Result) string {
	switch {
	case p.Closed:
		return ""
	case p.Observed.Signal == 0 && !p.Observed.Running && !p.EndedByItself():
		return "has recorded no clean exit"
	}
	return p.Ending()
}

// summaryName has the line first. Jaeger's column shows about 25 letters, in which the sites of
// one function must differ.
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

// sendLimit says that the process has more spans than its own limit. A later
// export may add the rest to this overview, so the row says nothing that would then be false.
func (e *Emitter) sendLimit(p *model.Result) {
	limit, _ := p.Facts.Number("max_spans")
	if limit <= 0 || int64(e.total) <= limit {
		return
	}
	hint := fmt.Sprintf("the process has %s, and an export sends up to %s unless asked for more; to send all: %s",
		text.Plural(e.total, "span"), text.Count(uint64(limit)), command("export --max-spans 0", p))
	d := note("span limit", hint)
	d.id = partLimit.id()
	d.start = partLimit.start()
	e.writeUnder(idProcess, &d)
}

// sendExportRecord says what this export left out, in a trace of its own.
func (e *Emitter) sendExportRecord(p *model.Result) {
	omitted := e.total - e.budget.spent
	if omitted <= 0 {
		return
	}
	hint := "another export may have sent what this one left out; to send all: " + command("export --max-spans 0", p)
	d := note("partial export", hint)
	d.attributes.Number("omp.spans.sent", int64(e.budget.spent))
	d.attributes.Number("omp.spans.omitted", int64(omitted))
	d.id = e.selectionID("omitted")
	d.trace = e.ids.derive(d.id)
	d.links = []otel.Link{e.link(e.ids.overview, idProcess, "overview")}
	e.writer.write(&d)
}

// sendSlowest leads to the slowest region, if that is in a segment.
func (e *Emitter) sendSlowest() {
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
