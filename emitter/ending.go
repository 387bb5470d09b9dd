package emitter

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	otel "go.opentelemetry.io/otel/trace"

	"omptel/internal/analysis/totals"
	"omptel/internal/text"
)

// sendEnding sends the process and its summaries first, since time may be short.
func (e *Emitter) sendEnding() {
	e.sendProcess()
	rows := slices.SortedStableFunc(slices.Values(e.profile.Rows), func(a, b *totals.Row) int {
		return cmp.Compare(b.Own.Time, a.Own.Time)
	})
	if len(rows) > maxSummaries {
		rest := &totals.Row{First: e.process.End}
		for _, row := range rows[maxSummaries-1:] {
			rest.Own.Add(row.Own)
			rest.Add(&row.Work)
			rest.First, rest.Last = min(rest.First, row.First), max(rest.Last, row.Last)
		}
		rows = append(rows[:maxSummaries-1], rest)
	}
	for i, row := range rows {
		e.sendSummary(idSummary|uint64(i), row)
	}
	e.writer.flush()
	e.budget.release(e.sendSegment)
	e.sendPage()
	e.sendNotes()
}

func (e *Emitter) sendProcess() {
	p := e.process
	var a attributes
	a.text("omp.kind", "process")
	a.flag("omp.unfinished", !p.Complete())
	a.flag("omp.paused", p.Paused)
	a.number("omp.spans", int64(e.total))
	a.positive("omp.lost_events", p.Lost)
	a.positive("omp.unmatched_events", p.Unmatched)
	a.positive("omp.device_records.unjoined", p.Unjoined)
	a.positive("omp.device_records.clamped", p.Clamped)
	a.flag("omp.damaged", len(p.Damage) > 0)
	d := draft{name: p.Program, trace: e.ids.overview, id: idProcess, end: p.End, attributes: a}
	if !p.Complete() {
		d.problem = "the process had no clean exit"
	}
	if caller := e.ids.caller; !e.ids.linked {
		d.parent = caller
	} else if caller.IsValid() {
		d.links = append(d.links, otel.Link{SpanContext: caller})
	}
	e.writer.write(&d)
}

func (e *Emitter) sendSummary(id uint64, row *totals.Row) {
	d := draft{name: "summary of the other sites", id: id, start: row.First, end: row.Last}
	var a attributes
	a.text("omp.kind", "summary")
	a.number("omp.count", int64(row.Own.Count))
	a.number("omp.time_ns", row.Own.Time)
	if row.Place != nil {
		d.name = "summary " + verb(row.Kind, 0) + " " + row.Place.Label()
		a.text("omp.summary.kind", row.Kind.String())
		a.number("omp.slowest_ns", row.Slowest)
		a.place(row.Place)
	}
	a.positive("omp.regions", row.Regions.Count)
	a.positive("omp.kernels", row.Kernels.Count)
	a.positive("omp.allocs", row.Allocs.Count)
	a.positive("omp.frees", row.Frees.Count)
	a.positive("omp.memsets", row.Memsets.Count)
	a.positive("omp.h2d.count", row.H2D.Count)
	a.positive("omp.h2d.bytes", row.H2D.Bytes)
	a.positive("omp.d2h.count", row.D2H.Count)
	a.positive("omp.d2h.bytes", row.D2H.Bytes)
	a.positive("omp.d2d.count", row.D2D.Count)
	a.positive("omp.d2d.bytes", row.D2D.Bytes)
	d.attributes = a
	e.writeInOverview(&d)
}

// sendNotes says what was left out, and leads to the slowest region if that is in a segment.
// The notes take no time, and stand at the beginning so that Jaeger shows them first.
func (e *Emitter) sendNotes() {
	if omitted := e.total - e.budget.spent; omitted > 0 {
		var a attributes
		a.text("omp.kind", "summary")
		a.number("omp.spans.sent", int64(e.budget.spent))
		a.number("omp.spans.omitted", int64(omitted))
		a.text("omp.hint", "for all spans: omptel export --max-spans 0 "+text.ShellWord(text.Valid(filepath.Base(e.process.File.Path))))
		e.writeInOverview(&draft{
			name: fmt.Sprintf("%s of %s spans left out", text.Count(uint64(omitted)), text.Count(uint64(e.total))),
			id:   e.selectionID("omitted"), attributes: a,
		})
	}
	var slowest *totals.Row
	for _, row := range e.profile.Rows {
		if row.Kind.IsRegion() && (slowest == nil || row.Slowest > slowest.Slowest) {
			slowest = row
		}
	}
	if at, ok := e.slowest[slowest]; ok && slices.Contains(e.index.sent, at.segment) && e.options.Filter.Everything() {
		var a attributes
		a.text("omp.kind", "summary")
		a.number("omp.slowest_ns", slowest.Slowest)
		a.place(slowest.Place)
		e.writeInOverview(&draft{
			name: "slowest region: " + slowest.Place.Label() + " took " + text.Duration(slowest.Slowest), id: idSummary | maxSummaries,
			attributes: a, links: []otel.Link{e.link(e.ids.trace(at.segment), at.id, "slowest")},
		})
	}
}
