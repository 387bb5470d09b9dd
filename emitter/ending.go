package emitter

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	otel "go.opentelemetry.io/otel/trace"

	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/text"
)

// sendEnding sends the process and its summaries ahead of all detail that
// still waits, since time may be short.
func (e *Emitter) sendEnding(p *model.Result) {
	e.writer.out.beginSummaries()
	e.sendProcess(p)
	e.sendSummaries(p)
	e.writer.flush()
	e.writer.out.endSummaries()
	e.budget.release(e.sendSegment)
	e.sendVacant()
	e.sendPage()
	e.sendNotes(p.Path)
}

func (e *Emitter) sendSummaries(p *model.Result) {
	rows := slices.SortedStableFunc(slices.Values(e.totals.Rows), func(a, b *totals.Row) int {
		return cmp.Compare(b.Time(), a.Time())
	})
	if len(rows) > maxSummaries {
		rest := &totals.Row{First: p.End}
		for _, row := range rows[maxSummaries-1:] {
			rest.Merge(row)
		}
		rows = append(rows[:maxSummaries-1], rest)
	}
	for i, row := range rows {
		e.sendSummary(idSummary|uint64(i), row)
	}
}

func (e *Emitter) sendProcess(p *model.Result) {
	var a model.Attributes
	a.Text("omp.kind", "process")
	a.Flag("omp.unfinished", !p.Complete())
	a.Flag("omp.paused", p.Paused)
	a.Number("omp.spans", int64(e.total))
	a.Positive("omp.lost_events", p.Lost)
	a.Positive("omp.unmatched_events", p.Unmatched)
	a.Positive("omp.device_records.unjoined", p.Unjoined)
	a.Positive("omp.device_records.clamped", p.Clamped)
	a.Flag("omp.damaged", len(p.Damage) > 0)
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
	var a model.Attributes
	a.Text("omp.kind", "summary")
	a.Number("omp.count", int64(row.Own.Count))
	a.Number("omp.time_ns", row.Time())
	if row.Key != nil {
		d.name = "summary " + row.Key.Name()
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
	e.writeInOverview(&d)
}

// sendNotes says what was left out, and leads to the slowest region if that is in a segment.
// The notes take no time, and stand at the beginning so that Jaeger shows them first.
func (e *Emitter) sendNotes(journalPath string) {
	if omitted := e.total - e.budget.spent; omitted > 0 {
		var a model.Attributes
		a.Text("omp.kind", "summary")
		a.Number("omp.spans.sent", int64(e.budget.spent))
		a.Number("omp.spans.omitted", int64(omitted))
		a.Text("omp.hint", "for all spans: omptel export --max-spans 0 "+text.ShellWord(text.Valid(filepath.Base(journalPath))))
		e.writeInOverview(&draft{
			name: fmt.Sprintf("%s of %s spans left out", text.Count(uint64(omitted)), text.Count(uint64(e.total))),
			id:   e.selectionID("omitted"), attributes: a,
		})
	}
	var slowest *totals.Row
	for _, row := range e.totals.Rows {
		if row.Key.Kind.IsRegion() && (slowest == nil || row.Slowest > slowest.Slowest) {
			slowest = row
		}
	}
	if at, ok := e.slowest[slowest]; ok && slices.Contains(e.index.sent, at.segment) && e.options.Filter.Everything() {
		var a model.Attributes
		a.Text("omp.kind", "summary")
		a.Number("omp.slowest_ns", slowest.Slowest)
		a.Site(slowest.Key.Site)
		e.writeInOverview(&draft{
			name: "slowest region: " + slowest.Key.Site.Label() + " took " + text.Duration(slowest.Slowest), id: idSummary | maxSummaries,
			attributes: a, links: []otel.Link{e.link(e.ids.trace(at.segment), at.id, "slowest")},
		})
	}
}
