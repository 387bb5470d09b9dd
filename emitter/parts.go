package emitter

import "time"

// part is a child of the process span, which Jaeger can fold. They are listed in the order in which it shows them.
type part uint64

const (
	partFindings part = iota
	partRanges
	partMPI
	partSummaries
	partSlowest
	partLimit
	partIndex
	partDetail
)

// Jaeger orders a span's children by their start, in whole microseconds. So what is
// no event, and has no start of its own, begins this long after the row above it.
const rowStep = int64(time.Microsecond)

func (p part) id() uint64   { return idPart | uint64(p) }
func (p part) start() int64 { return int64(p) * rowStep }

// writeUnder writes a span of the overview.
func (e *Emitter) writeUnder(parent uint64, d *draft) {
	d.trace = e.ids.overview
	d.parent = e.ids.context(e.ids.overview, parent)
	e.writer.write(d)
}

// sendDetailRoot sends the parent of the overview's own events, which is segment 0.
func (e *Emitter) sendDetailRoot() {
	o := &e.overview
	if len(o.members) == 0 {
		return
	}
	first := segment{start: o.start, size: len(o.members)}
	e.writeUnder(idProcess, &draft{
		name: "first segment (events)", id: partDetail.id(),
		start: max(o.start, partDetail.start()), end: o.end, attributes: first.attributes(),
	})
}
