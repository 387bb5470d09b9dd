package emitter

import (
	"cmp"
	"fmt"

	otel "go.opentelemetry.io/otel/trace"

	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/profile"
	"omptel/internal/text"
)

// sendEnding sends the process, its findings and its summaries ahead of all detail that
// still waits, since time may be short.
func (e *Emitter) sendEnding(p *model.Result) {
	e.writer.out.beginSummaries()
	e.sendProcess(p)
	if !e.detailOnly {
		// Events after the close come too late for live export to know of, and a later export must agree with it.
		known := *p
		known.Late = 0
		run := profile.Of(e.found, &known)
		e.sendFindings(run, &known)
		e.sendRangeTotals(run, p)
		e.sendMPITotals(run, p)
	}
	e.sendSiteTotals(p)
	e.sendEmptyRanges(p)
	e.sendLimit(p)
	e.sendIndexRoot(p)
	e.sendDetailRoot()
	isOneTrace := e.index.segments == 0 // and then mostly one request
	if isOneTrace {
		e.sendExamples()
	}
	e.writer.flush()
	e.writer.out.endSummaries()
	e.budget.release(e.sendSegment)
	e.sendPage()
	e.sendSlowest()
	e.sendExportRecord(p)
	if !isOneTrace {
		e.sendExamples()
		e.sendSignpost(p)
	}
}

func (e *Emitter) sendProcess(p *model.Result) {
	a := p.AppendAttributes(nil, e.total)
	a.Text("omp.ending", ending(p))
	d := draft{name: ofRank(p.Process, p.Program), trace: e.ids.overview, id: idProcess, end: p.End, attributes: a}
	if p.View.Name != "" {
		d.name += " (" + p.View.Name + ")"
	}
	if !p.Complete() && !p.IsRunning() {
		d.problem = cmp.Or(ending(p), "has an incomplete trace")
	}
	if p.StatusAtClose != 0 {
		d.problem = cmp.Or(d.problem, exitedWith(p.StatusAtClose))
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
		return "has recorded no clean exit" + p.LastPlace()
	}
	return p.Ending()
}

func exitedWith(status int) string { return fmt.Sprint("exited with status ", status) }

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
	e.sendRoot(&d)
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
