package emitter

import (
	"fmt"

	otel "go.opentelemetry.io/otel/trace"

	"omptel/internal/model"
)

// index lists the segments sent: in the overview, and when they are many, in
// pages that the overview lists.
type index struct {
	segments int // sent or not
	sent     int
	entries  []draft // of the page being filled
	pages    int
	crowded  int // for how many entries the overview has no room
}

func (e *Emitter) addToIndex(s *segment) {
	x := &e.index
	x.sent++
	d := draft{name: segmentName, id: idIndex | uint64(s.number), start: s.start, end: s.end, attributes: s.attributes()}
	d.links = append(d.links, e.link(e.ids.trace(s.number), idSegment|uint64(s.number), "segment"))
	if x.sent <= maxDirectIndex-x.crowded {
		e.writeUnder(partIndex.id(), &d)
		return
	}
	x.entries = append(x.entries, d)
	if len(x.entries) == pageEntries {
		e.sendPage()
	}
}

// sendIndexRoot sends the parent of the entries. Like them, it is the same whichever segments are sent.
func (e *Emitter) sendIndexRoot(p *model.Result) {
	if e.index.segments == 0 {
		return
	}
	var a model.Attributes
	a.Text("omp.kind", "summary")
	a.Number("omp.segments", int64(e.index.segments))
	a.Text("omp.hint", "each segment is a trace of its own: open its row, and then References")
	e.writeUnder(idProcess, &draft{
		name: "index of later segments", id: partIndex.id(), start: partIndex.start(), end: p.End, attributes: a,
	})
}

// selectionID numbers a span that depends on the options. Another export of the
// run with other options then adds its own, and does not clash with this one.
func (e *Emitter) selectionID(parts ...any) uint64 {
	f := e.options.Filter
	return hashedID(idSelection, e.options.MaxSpans, f.From, f.To, fmt.Sprintf("%q %q", f.Sites, f.Ranges), parts)
}

// sendPage sends the entries that the overview has no room for, as a trace of their own.
func (e *Emitter) sendPage() {
	x := &e.index
	if len(x.entries) == 0 {
		return
	}
	x.pages++
	var a model.Attributes
	a.Text("omp.kind", "segment")
	a.Number("omp.page", int64(x.pages))
	root := draft{
		name: "page of segments", id: e.selectionID("page", x.pages),
		start: x.entries[0].start, attributes: a,
	}
	root.trace = e.ids.derive(root.id)
	for _, d := range x.entries {
		root.start, root.end = min(root.start, d.start), max(root.end, d.end)
		d.trace = root.trace
		d.parent = e.ids.context(root.trace, root.id)
		d.id = e.selectionID("entry", d.id)
		e.writer.write(&d)
	}
	entry := root
	e.sendRoot(&root)
	if x.pages <= maxPages {
		entry.id = e.selectionID("page entry", x.pages)
		entry.links = []otel.Link{e.link(root.trace, root.id, "page")}
		e.writeUnder(partIndex.id(), &entry)
	}
	x.entries = nil
}
