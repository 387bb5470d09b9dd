// Package emitter turns one process's spans into OpenTelemetry traces: an
// overview, and for a large process segments small enough for Jaeger's UI.
// What it sends is a function of the journal and the options, so live and later
// export agree. It and the packages below it are the only users of the
// OpenTelemetry SDK. It imports model and analysis.
package emitter

import (
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	otel "go.opentelemetry.io/otel/trace"

	"omptel/internal/analysis"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
)

// These keep every trace within 5,000 spans. The fullest is the overview: it has segmentSpans and unitSpans
// of its own, each max in this block, and ten spans for its parts and notes. If it has grown
// beyond the first two, so as to end between ranges, it lists that many fewer segments.
const (
	segmentSpans    = 2000 // a trace is cut at the first end of a region after this many, and between ranges
	unitSpans       = 500  // a region with more operations is placed in parts
	largestSegment  = 4400
	largestOverview = 2900
	maxLateParents  = 400
	maxDirectIndex  = 1000
	maxSummaries    = 800
	maxFindings     = 10 // more would push the summaries off the first screen
	maxPages        = 200
	pageEntries     = 4000
)

const (
	segmentTime    = int64(10 * time.Second)
	longestSegment = 3 * segmentTime // while it waits for a range to end
	maxLinkable    = 1 << 16
)

// Options choose which spans are sent. They never change a span, or where traces are cut.
type Options struct {
	MaxSpans int // 0 is all
	Filter   model.Filter
	// Exiting is for live export. Once it is closed, the emitter leaves detail for
	// later sooner than wait for a full queue; see Rest.
	Exiting <-chan struct{}
}

// item is a span that waits to be sent.
type item struct {
	model.Span
	links    []link
	selected bool
}

// link leads to a span that has been placed.
type link struct {
	segment int
	id      uint64
	kind    string
}

// slowestSpan is that of a row of the totals.
type slowestSpan struct {
	id   uint64
	home *segment // nil for the overview
}

// Emitter takes spans by Add, which is a model.Sink. One goroutine may use it.
type Emitter struct {
	detailOnly bool // it comes from Rest, and the findings went with the summaries
	options    Options
	ids        *ids
	writer     *writer
	off        bool // the sampler declined the process

	found   *analysis.Analysis // of all spans, whatever the options select
	slowest map[*totals.Row]slowestSpan
	groups  []group
	root    [1]item          // the span that is being added, unless it lies in a region
	spare   [][]item         // for the next groups
	scratch model.Attributes // for the next span
	// The segment of each recent span that another may link to.
	linkable, oldLinkable map[uint64]int

	overview overview
	segment  *segment // nil while the overview takes the spans
	boundary boundary
	vacant   vacancies
	budget   budget
	index    index
	total    int // detailed spans, sent or not
	selected int
}

// group holds the operations of a region that has not ended.
type group struct {
	region uint64
	items  []item
	split  bool // some have been placed
}

// New returns an emitter that passes batches to a queue.
func New(p *model.Process, options Options, queue Queue) *Emitter {
	e := &Emitter{
		options: options, ids: newIDs(p), found: analysis.New(model.Filter{}),
		slowest: map[*totals.Row]slowestSpan{}, linkable: map[uint64]int{},
		overview: newOverview(), boundary: boundary{open: map[uint64]int{}}, vacant: vacancies{isAside: map[uint64]bool{}},
		budget: budget{limit: options.MaxSpans, gap: 1},
	}
	e.writer = newWriter(e.ids, p.Start, NewResource(p), &outlet{queue: queue, exiting: options.Exiting})
	e.off = !e.writer.sampled()
	return e
}

// Sampled reports whether anything will be sent.
func (e *Emitter) Sampled() bool { return !e.off }

// IsSampled is Sampled for a process that has no emitter.
func IsSampled(p *model.Process) bool { return newWriter(newIDs(p), p.Start, nil, nil).sampled() }

// Add takes the next span.
func (e *Emitter) Add(s *model.Span) {
	if e.off {
		return
	}
	if !e.detailOnly {
		e.found.AddForAdvice(s)
	}
	e.cutIfOld(s.Seen)
	if s.Kind == model.Control {
		e.cut()
	}
	if s.Kind.IsMarker() {
		return
	}
	row := e.found.Totals.Add(s)
	selected := e.options.Filter.Match(s)
	if e.total++; selected {
		e.selected++
	}
	if !s.Has(model.Vacant) {
		e.vacant.others++
	}
	if s.Region != nil {
		g := e.group(s.Parent)
		g.items = slices.Grow(g.items, 1)[:len(g.items)+1] // a literal would be copied twice
		it := &g.items[len(g.items)-1]
		it.Span, it.links, it.selected = *s, nil, selected
		if len(g.items) >= unitSpans {
			g.split = true
			e.place(g.items)
			g.items = g.items[:0]
		}
		return
	}

	root := e.root[:]
	root[0].Span, root[0].links, root[0].selected = *s, e.links(s), selected
	if e.setAside(root) {
		return
	}
	home, number := e.segment, 0
	if home != nil && e.overview.awaited[s.ID] {
		e.addToOverview(root)
		root, home = nil, nil
	} else if home != nil {
		number = home.number
	}
	operations := e.takeGroup(s.ID)
	e.place(e.vacant.takeBack(s), root, operations)
	if operations != nil {
		e.spare = append(e.spare, operations[:0])
	}
	if row != nil && row.SlowestID == s.ID {
		e.slowest[row] = slowestSpan{s.ID, home}
	}
	if s.Kind == model.EnterData || s.Order.Depends {
		if len(e.linkable) >= maxLinkable {
			e.linkable, e.oldLinkable = map[uint64]int{}, e.linkable
		}
		e.linkable[s.ID] = number
	}
}

func (e *Emitter) group(region uint64) *group {
	for i := len(e.groups) - 1; i >= 0; i-- {
		if e.groups[i].region == region {
			return &e.groups[i]
		}
	}
	g := group{region: region}
	if n := len(e.spare); n > 0 {
		g.items, e.spare = e.spare[n-1], e.spare[:n-1]
	}
	e.groups = append(e.groups, g)
	return &e.groups[len(e.groups)-1]
}

func (e *Emitter) takeGroup(region uint64) []item {
	for i, g := range e.groups {
		if last := len(e.groups) - 1; g.region == region {
			e.groups[i], e.groups = e.groups[last], e.groups[:last]
			return g.items
		}
	}
	return nil
}

func (e *Emitter) links(s *model.Span) (links []link) {
	add := func(id uint64, kind string) {
		segment, ok := e.linkable[id]
		if !ok {
			segment, ok = e.oldLinkable[id]
		}
		if ok {
			links = append(links, link{segment, id, kind})
		}
	}
	for _, id := range s.Links {
		add(id, "depend")
	}
	if s.Opening != nil {
		add(s.Opening.ID, "target_data")
	}
	return links
}

// place puts spans that belong together into one trace.
func (e *Emitter) place(unit ...[]item) {
	for _, items := range unit {
		e.boundary.add(items)
	}
	if e.segment == nil {
		e.addToOverview(unit...)
		if n := len(e.overview.members); n >= largestOverview || n >= segmentSpans && e.boundary.reached() {
			e.index.crowded = max(0, n-segmentSpans-unitSpans)
			e.boundary.beginTrace()
			e.writer.flush()
			e.segment = &segment{number: 1}
		}
		return
	}
	for _, items := range unit {
		e.segment.add(items)
	}
	// A large region stays with its operations if the trace has room.
	if n := len(e.segment.items); n >= largestSegment ||
		n >= segmentSpans && e.boundary.reached() && !slices.ContainsFunc(e.groups, func(g group) bool { return g.split }) {
		e.cut()
	}
}

// CaughtUp sends what is ready, given that no span is still to be seen before now.
func (e *Emitter) CaughtUp(now int64) {
	e.cutIfOld(now)
	e.writer.flush()
}

func (e *Emitter) cutIfOld(now int64) {
	if s := e.segment; s != nil && len(s.items) > 0 &&
		(now-s.opened >= longestSegment || now-s.opened >= segmentTime && e.boundary.reached()) {
		e.cut()
	}
}

func (e *Emitter) cut() {
	if e.segment != nil && len(e.segment.items) > 0 {
		e.boundary.beginTrace()
		e.segment = e.offer(e.segment)
	}
}

// offer gives a full segment to the budget, and returns the next one.
func (e *Emitter) offer(full *segment) *segment {
	next := &segment{number: full.number + 1}
	if len(full.items) > 0 {
		e.index.segments++
	}
	e.selected += full.selectAncestors()
	e.postponeVacant(full)
	if done := e.budget.offer(full, e.sendSegment); done != nil {
		next.items, done.items = done.items[:0], nil
	} else if !full.aside {
		next.items = make([]item, 0, full.size+full.size/32) // it will be about as large
	}
	return next
}

// Finish sends what only the end of the process decides, and returns how many
// selected spans the limit left out.
func (e *Emitter) Finish(result *model.Result) (omitted int) {
	if e.off {
		return 0
	}
	e.cut()
	e.offerAside(len(e.vacant.aside))
	e.sendEnding(result)
	e.writer.flush()
	return max(0, e.selected-e.budget.spent)
}

// Rest returns nil if Finish has sent everything. Otherwise it returns an emitter
// that, given the same spans again, sends just the detail that was left for later.
func (e *Emitter) Rest(p *model.Process) *Emitter {
	out := e.writer.out
	if !out.postponing {
		return nil
	}
	rest := New(p, e.options, out.queue)
	rest.detailOnly = true
	rest.writer.out = out.rest()
	return rest
}

// sendItem sends a span under its parent if the trace has that, else under the trace's root.
func (e *Emitter) sendItem(it *item, traceID otel.TraceID, root uint64, parentIsHere bool) {
	d := draft{
		name: it.Name(), trace: traceID, id: it.ID, start: it.Start, end: it.End,
		problem: it.Problem(), region: regionOf(&it.Span),
	}
	a := it.AppendAttributes(e.scratch[:0])
	parent := it.Parent
	if !parentIsHere {
		if parent = root; it.Parent != 0 {
			a.Text("omp.parent.span_id", e.ids.span(it.Parent).String())
		}
	}
	for _, l := range it.links {
		d.links = append(d.links, e.link(e.ids.trace(l.segment), l.id, l.kind))
	}
	d.parent, d.attributes, e.scratch = e.ids.context(traceID, parent), a, a
	e.writer.write(&d)
}

func (e *Emitter) link(traceID otel.TraceID, id uint64, kind string) otel.Link {
	return otel.Link{SpanContext: e.ids.context(traceID, id), Attributes: []attribute.KeyValue{attribute.String("omp.link", kind)}}
}
