// Package emitter turns one process's spans into OpenTelemetry traces: an
// overview, and for a large process segments small enough for Jaeger's UI.
// What it sends is a function of the journal and the options, so live and later
// export agree. It and the packages below it are the only users of the
// OpenTelemetry SDK. It imports model, analysis and profile.
package emitter

import (
	"time"

	otel "go.opentelemetry.io/otel/trace"

	"omptel/internal/analysis"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
)

// These keep every trace within 5,000 spans. The fullest is the overview: it has segmentSpans and unitSpans
// of its own, each max in this block, and thirty spans for its parts and notes. If it has grown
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
	maxRangeTotals  = 24 // as would these
	maxMPITotals    = 8
	maxPages        = 200
	pageEntries     = 4000
)

const (
	segmentTime    = int64(10 * time.Second)
	longestSegment = 3 * segmentTime // while it waits for a range to end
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
	links         []link
	selected      bool // by the filter
	followsParent bool // its parent is a range that came before it
}

func (it *item) set(s *model.Span, selected bool) {
	it.Span = *s
	it.links = nil
	it.followsParent = false
	it.selected = selected
}

// slowestSpan is that of a row of the totals.
type slowestSpan struct {
	id   uint64
	home *segment // nil for the overview
}

// Emitter takes spans by Add, which is a model.Sink. One goroutine may use it.
type Emitter struct {
	detailOnly bool // it comes from Rest, and the findings went with the summaries
	process    *model.Process
	options    Options
	ids        *ids
	writer     *writer
	off        bool // the sampler declined the process

	found       *analysis.Analysis // of all spans, whatever the options select
	slowest     map[*totals.Row]slowestSpan
	groups      groups
	targets     linkTargets
	examples    examples
	findingRows []findingRow
	root        [1]item          // the span that is being added, unless it lies in a region
	scratch     model.Attributes // for the next span
	now         int64            // the clock of the stream of spans
	passedRange uint64           // the latest that a RangePassed marker has named

	overview    overview
	segment     *segment // nil while the overview takes the spans
	boundary    boundary
	emptyRanges emptyRanges
	budget      budget
	index       index
	total       int // the spans that have a place in a trace, sent or not
	selected    int // those of them that the filter selects
}

// New returns an emitter that passes batches to a queue.
func New(p *model.Process, options Options, queue Queue) *Emitter {
	e := &Emitter{
		process:  p,
		options:  options,
		ids:      newIDs(p),
		found:    analysis.New(model.Filter{}),
		slowest:  map[*totals.Row]slowestSpan{},
		overview: newOverview(),
		boundary: boundary{open: map[uint64]int{}},
		budget:   budget{limit: options.MaxSpans, gap: 1},
	}
	e.writer = newWriter(e.ids, p.Start, NewResource(p), &outlet{queue: queue, exiting: options.Exiting})
	e.off = !isSampled(e.ids)
	return e
}

// Sampled reports whether anything will be sent.
func (e *Emitter) Sampled() bool { return !e.off }

// IsSampled is Sampled for a process that has no emitter.
func IsSampled(p *model.Process) bool { return isSampled(newIDs(p)) }

// Add takes the next span.
func (e *Emitter) Add(s *model.Span) {
	if e.off {
		return
	}
	if !e.detailOnly {
		e.found.AddForAdvice(s)
	}
	e.now = max(e.now, s.End)
	e.cutIfOld(e.now)
	switch {
	case s.Kind == model.Control:
		e.cut()
	case s.Kind == model.RangePassed:
		e.passedRange = s.Parent
	case !s.Kind.IsMarker() && e.withinCap(s):
		e.addWork(s)
	}
}

func (e *Emitter) addWork(s *model.Span) {
	row := e.found.Totals.Add(s)
	selected := e.options.Filter.Match(s)
	e.total++
	if selected {
		e.selected++
	}
	if s.Region != nil {
		e.addOperation(s, selected)
		return
	}
	home := e.addRoot(s, selected)
	if row != nil && row.SlowestID == s.ID {
		e.slowest[row] = slowestSpan{s.ID, home}
	}
	if home == nil {
		e.targets.add(s, 0)
	} else {
		e.targets.add(s, home.number)
	}
}

// addOperation takes a span that lies in a region.
func (e *Emitter) addOperation(s *model.Span, selected bool) {
	if g := e.groups.add(s, selected); len(g.items) >= unitSpans {
		g.split = true
		e.place(g.items)
		g.items = g.items[:0]
	}
}

// addRoot places any other span with its operations, and returns its segment, or nil for the overview.
func (e *Emitter) addRoot(s *model.Span, selected bool) (home *segment) {
	root := e.root[:]
	root[0].set(s, selected)
	root[0].links = e.targets.linksOf(s)
	root[0].followsParent = s.Parent != 0 && s.Parent == e.passedRange
	operations := e.groups.take(s.ID)
	home = e.segment
	if home != nil && e.overview.awaited[s.ID] {
		e.addToOverview(root)
		e.place(operations)
		return nil
	}
	e.place(root, operations)
	return home
}

// place puts spans that belong together into one trace.
func (e *Emitter) place(unit ...[]item) {
	for _, items := range unit {
		e.boundary.add(items)
	}
	if e.segment == nil {
		e.addToOverview(unit...)
		e.endOverviewIfFull()
		return
	}
	for _, items := range unit {
		e.segment.add(items, e.now)
	}
	// A large region stays with its operations if the trace has room.
	n := len(e.segment.items)
	if n >= largestSegment || n >= segmentSpans && e.boundary.reached() && !e.groups.anySplit() {
		e.cut()
	}
}

func (e *Emitter) endOverviewIfFull() {
	if n := len(e.overview.members); n >= largestOverview || n >= segmentSpans && e.boundary.reached() {
		e.index.crowded = max(0, n-segmentSpans-unitSpans)
		e.boundary.beginTrace()
		e.writer.flush()
		e.segment = &segment{number: 1}
	}
}

// CaughtUp sends what is ready, given that the journal has been read up to now.
func (e *Emitter) CaughtUp(now int64) {
	// The stream's clock will be at least this at the next span, so a later export makes the same cut.
	e.cutIfOld(now - model.MaxClockLag)
	e.writer.flush()
}

func (e *Emitter) cutIfOld(now int64) {
	if e.segment == nil || len(e.segment.items) == 0 {
		return
	}
	if age := now - e.segment.opened; age >= longestSegment || age >= segmentTime && e.boundary.reached() {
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
	e.index.segments++
	e.selected += full.selectAncestors()
	if done := e.budget.offer(full, e.sendSegment); done != nil {
		next.items = done.items[:0]
		done.items = nil
	} else {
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
	rest.findingRows = e.findingRows
	rest.writer.out = out.rest()
	return rest
}

// sendItem sends a span under its parent if the trace has that, else under the trace's root.
func (e *Emitter) sendItem(it *item, traceID otel.TraceID, root uint64, parentIsHere bool) {
	d := draft{
		name: nameOf(&it.Span), trace: traceID, id: it.ID, start: it.Start, end: it.End,
		problem: it.Problem(), region: regionOf(&it.Span),
	}
	a := it.AppendAttributes(e.scratch[:0])
	parent := it.Parent
	if !parentIsHere {
		parent = root
		if it.Parent != 0 {
			a.Text("omp.parent.span_id", e.ids.span(it.Parent).String())
		}
	}
	for _, l := range it.links {
		d.links = append(d.links, e.link(e.ids.trace(l.segment), l.id, l.kind))
	}
	d.parent = e.ids.context(traceID, parent)
	d.attributes = a
	e.scratch = a
	e.examples.add(&it.Span, traceID, traceID == e.ids.overview)
	e.writer.write(&d)
}
