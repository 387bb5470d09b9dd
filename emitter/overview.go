package emitter

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"path/filepath"
	"slices"

	otel "go.opentelemetry.io/otel/trace"

	"omptel/internal/profile"
	"omptel/internal/text"
)

// overview tracks the process's first trace, whose spans are sent as they come.
type overview struct {
	members map[uint64]bool
	awaited map[uint64]bool // parents of members, which join it when they end
	needed  map[uint64]bool // parents of members that were sent
}

func (e *Emitter) addToOverview(unit ...[]item) {
	o, size := &e.overview, 0
	for _, items := range unit {
		size += len(items)
	}
	fits := e.budget.allows(size + e.budget.heldSpans)
	for _, items := range unit {
		for i := range items {
			it := &items[i]
			o.members[it.ID] = true
			delete(o.awaited, it.ID)
			// Once segments have begun, a parent not yet seen here may be in one of them.
			if it.Parent != 0 && !o.members[it.Parent] && e.segment == nil && len(o.awaited) < maxLateParents {
				o.awaited[it.Parent] = true
			}
			if fits && it.selected || o.needed[it.ID] {
				o.needed[it.Parent] = true
				e.budget.spent++
				e.sendItem(it, e.ids.overview, idProcess, o.members[it.Parent] || o.awaited[it.Parent])
			}
		}
	}
}

// index lists the segments sent: in the overview, and when they are many, in
// pages that the overview lists.
type index struct {
	sent    []int
	entries []draft // of the page being filled
	pages   int
}

func (e *Emitter) addToIndex(s *segment) {
	x := &e.index
	x.sent = append(x.sent, s.number)
	d := draft{name: s.name(), id: idIndex | uint64(s.number), start: s.start, end: s.end, attributes: s.attributes()}
	d.links = append(d.links, e.link(e.ids.trace(s.number), idSegment|uint64(s.number), "segment"))
	if len(x.sent) <= maxDirectIndex {
		e.writeInOverview(&d)
	} else if x.entries = append(x.entries, d); len(x.entries) == pageEntries {
		e.sendPage()
	}
}

func (e *Emitter) writeInOverview(d *draft) {
	d.trace, d.parent = e.ids.overview, e.ids.context(e.ids.overview, idProcess)
	e.writer.write(d)
}

// selectionID numbers a span that depends on the options. Another export of the
// run with other options then adds its own, and does not clash with this one.
func (e *Emitter) selectionID(parts ...any) uint64 {
	sum := fnv.New64a()
	_, _ = fmt.Fprint(sum, e.options, parts)
	return idSelection | sum.Sum64()>>8
}

func (e *Emitter) sendPage() {
	x := &e.index
	if len(x.entries) == 0 {
		return
	}
	x.pages++
	var a attributes
	a.text("omp.kind", "segment")
	a.number("omp.page", int64(x.pages))
	root := draft{
		name: fmt.Sprintf("page %d of segments", x.pages), id: e.selectionID("page", x.pages),
		start: x.entries[0].start, attributes: a,
	}
	root.trace = e.ids.derive(root.id)
	for _, d := range x.entries {
		root.start, root.end = min(root.start, d.start), max(root.end, d.end)
		d.trace, d.parent, d.id = root.trace, e.ids.context(root.trace, root.id), e.selectionID("entry", d.id)
		e.writer.write(&d)
	}
	entry := root
	root.links = []otel.Link{e.link(e.ids.overview, idProcess, "overview")}
	e.writer.write(&root)
	if x.pages <= maxPages {
		entry.id, entry.links = e.selectionID("page entry", x.pages), []otel.Link{e.link(root.trace, root.id, "page")}
		e.writeInOverview(&entry)
	}
	x.entries = nil
}

// sendEnding sends the process and its summaries first, since time may be short.
func (e *Emitter) sendEnding() {
	e.sendProcess()
	rows := slices.SortedStableFunc(slices.Values(e.profile.Rows), func(a, b *profile.Row) int {
		return cmp.Compare(b.Own.Time, a.Own.Time)
	})
	if len(rows) > maxSummaries {
		rest := &profile.Row{First: e.process.End}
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

func (e *Emitter) sendSummary(id uint64, row *profile.Row) {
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
func (e *Emitter) sendNotes() {
	if omitted := e.total - e.budget.spent; omitted > 0 {
		var a attributes
		a.text("omp.kind", "summary")
		a.number("omp.spans.sent", int64(e.budget.spent))
		a.number("omp.spans.omitted", int64(omitted))
		a.text("omp.hint", "for all spans: omptel export --max-spans 0 "+text.ShellWord(text.Valid(filepath.Base(e.process.File.Path))))
		e.writeInOverview(&draft{
			name: fmt.Sprintf("%s of %s spans left out", text.Count(uint64(omitted)), text.Count(uint64(e.total))),
			id:   e.selectionID("omitted"), end: e.process.End, attributes: a,
		})
	}
	var slowest *profile.Row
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
			name: "slowest region: " + slowest.Place.Label(), id: idSummary | maxSummaries, end: e.process.End,
			attributes: a, links: []otel.Link{e.link(e.ids.trace(at.segment), at.id, "slowest")},
		})
	}
}
