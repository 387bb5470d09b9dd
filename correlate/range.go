package correlate

import (
	"cmp"
	"maps"
	"slices"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
)

// The recorder says in which range something lies by a reference: the id of a
// range, or that of a task or parallel region that lies in one. tool/range.h says why.

const maxRangeSpans = 1 << 15 // that have not been handed on

// opening is one time that a range was open. It outlives its span, for the tasks that were made in it.
type opening struct {
	id     uint64 // of its span
	path   *model.Range
	span   *pending // nil once it has been handed on
	parent *opening // nil from then on too, so that no chain is kept alive

	// While it is open, it is in a list of those that its thread has begun.
	thread         *thread
	earlier, later *opening

	// The path changes when a range around it ends first; see pathNow.
	outerPath *model.Range
	pathSince int64
	crossings uint64 // their count when the path was last checked

	started bool // by a start, so it need not nest as a push does
	nested  bool // its parent was open on its thread when it began, and not only inherited
	ended   bool
	endTime int64
	// lastSeen is the latest time at which a record showed it open; see leaveOutDoubtfulRanges.
	lastSeen int64
	// holds counts the target tasks and inner ranges for which its span waits, so that it follows theirs.
	holds int
}

type ranges struct {
	paths      rangePaths
	open       map[uint64]*opening // by the recorder's id
	unsent     map[uint64]*opening // by the span's id
	references recent[*opening]    // ended ranges, tasks and parallel regions
	crossings  uint64              // how many have ended while a later one of their thread was open
	earlyEnds  recent[bool]        // that came before their begins, by another thread's clock
}

// resolve returns the opening that a reference stands for, or nil.
func (c *Correlator) resolve(reference uint64) *opening {
	reference &^= journal.InheritsBit
	if reference == 0 || c.ranges.open == nil {
		return nil
	}
	if o := c.ranges.open[reference]; o != nil {
		return o
	}
	o, known := c.ranges.references.get(reference)
	if !known && reference&journal.RangeBit != 0 {
		c.Ranges.Forgotten++
	}
	return o
}

// refer makes the id of a task or a parallel region stand for the range that it lies in.
func (c *Correlator) refer(id uint64, o *opening) {
	if o != nil {
		c.ranges.references.put(id, o)
	}
}

func (c *Correlator) rangeRecord(t *thread, r *journal.Record) {
	fields := r.Range()
	switch step := fields.Step(); {
	case r.Endpoint == ompt.Begin && fields.Again() && c.knowsRange(fields.ID()):
		if o := c.ranges.open[fields.ID()]; o != nil {
			o.lastSeen = r.Time
		}
	case r.Endpoint == ompt.Begin:
		c.beginRange(t, r)
	case r.Endpoint == ompt.End:
		c.rangeEnd(fields.ID(), r.Time, step)
	case step == journal.StepEnter:
		t.within = c.resolve(fields.Within())
	case step == journal.StepInherit:
		c.refer(fields.Task(), c.resolve(fields.Within()))
	case step == journal.StepStray:
		c.Ranges.Stray += fields.Count()
	case step == journal.StepExcess:
		c.Ranges.Excess += fields.Count()
	case step == journal.StepEarly:
		c.Ranges.Early += fields.Count()
	case step == journal.StepUnnamed:
		c.Ranges.Unnamed += fields.Count()
	default:
		c.Unknown++
	}
}

func (c *Correlator) knowsRange(id uint64) bool {
	_, ended := c.ranges.references.get(id)
	return ended || c.ranges.open[id] != nil
}

func (c *Correlator) beginRange(t *thread, r *journal.Record) {
	fields := r.Range()
	all := &c.ranges
	c.makeRoomForRange()
	if twin := all.open[fields.ID()]; twin != nil { // only in a damaged journal
		c.endRange(fields.ID(), twin, r.Time, model.Unfinished)
	}
	name, domain := splitRangeText(r.Text, &c.Ranges)
	s := c.begin(model.NamedRange, r)
	o := &opening{id: s.ID, span: s, started: fields.Step() == journal.StepStart, lastSeen: r.Time}
	o.nestIn(c.resolve(fields.Within()), t, name)
	s.Flags = model.EmptyRange
	if c.kept.lacksBeginOf(fields) || fields.Age() > uint64(max(0, r.Time)) {
		s.Start = min(0, r.Time)
		s.Flags |= model.BeganEarlier
	} else {
		s.Start -= int64(fields.Age())
	}
	if domain != "" {
		c.detail(s).Type = domain
	}
	if in, ok := c.tasks.get(fields.Task()); ok {
		s.Parent = in.holder()
	}
	c.lieIn(s, o.parent)
	o.parent.hold()
	o.link(t)
	o.outerPath = s.Range
	o.path = all.paths.intern(o.outerPath, name, &c.Ranges)
	s.Range = o.path
	all.open[fields.ID()] = o
	all.unsent[o.id] = o
	if _, ended := all.earlyEnds.get(fields.ID()); ended {
		all.earlyEnds.remove(fields.ID())
		c.endRange(fields.ID(), o, r.Time, 0)
	}
}

func (c *Correlator) makeRoomForRange() {
	all := &c.ranges
	if all.open == nil {
		all.open = map[uint64]*opening{}
		all.unsent = map[uint64]*opening{}
	}
	if len(all.unsent) >= maxRangeSpans {
		c.stopHolding()
		c.Ranges.Excess += c.abandonRanges(max(0, len(all.unsent)-maxRangeSpans*3/4))
	}
}

// nestIn chooses a new range's parent, given the innermost one around it. Started
// ranges may overlap others, as those of requests in flight do, and paths would grow
// without end. So a range lies in none that has outlived its parent, and a started
// one in none of its own name.
func (o *opening) nestIn(outer *opening, t *thread, name string) {
	isNoParent := func(r *opening) bool { return r.hasOutlivedParent() || o.started && r.path.Name == name }
	for outer != nil && outer.started && outer.thread == t && isNoParent(outer) {
		for outer.hasOutlivedParent() {
			outer = outer.parent
		}
		outer = outer.parent
	}
	o.parent = outer
	o.nested = outer != nil && outer.thread == t
}

func (o *opening) hasOutlivedParent() bool { return o.nested && o.parent != nil && o.parent.ended }

// pathNow returns the path of work that begins in a range now, or nil for no range. It leaves
// out the ranges of its thread that have ended around it, which must not be charged that work.
func (c *Correlator) pathNow(o *opening) *model.Range {
	if o == nil {
		return nil
	}
	if o.ended || o.crossings == c.ranges.crossings {
		return o.path
	}
	o.crossings = c.ranges.crossings
	inner := o
	since := o.pathSince
	for inner.hasOutlivedParent() {
		inner = inner.parent
		since = max(since, inner.endTime)
	}
	if outerPath := c.pathNow(inner.parent); outerPath != o.outerPath {
		if inner.parent != nil {
			since = max(since, inner.parent.pathSince)
		}
		o.path = c.ranges.paths.intern(outerPath, o.path.Name, &c.Ranges)
		o.outerPath = outerPath
		o.pathSince = since
		detail := c.detail(o.span)
		detail.Moves = append(detail.Moves, model.Move{Time: since, To: o.path})
	}
	return o.path
}

func (c *Correlator) rangeEnd(id uint64, end int64, step journal.Step) {
	switch o := c.ranges.open[id]; {
	case o == nil && step == journal.StepStart:
		c.ranges.earlyEnds.put(id, true)
	case o == nil: // it was given up, or its begin is in a damaged part; both are said
	case step == journal.StepAbandon:
		c.Ranges.Unended++
		c.endRange(id, o, end, model.Unfinished)
	default:
		c.endRange(id, o, end, 0)
	}
}

func (c *Correlator) endRange(id uint64, o *opening, end int64, flags model.Flags) {
	delete(c.ranges.open, id)
	c.refer(id, o)
	c.pathNow(o)
	o.ended = true
	o.endTime = end
	o.span.End = end
	o.span.Flags |= flags
	if o.later != nil {
		o.span.Flags |= model.Crossing
		c.ranges.crossings++
	}
	o.unlink()
	c.emitIfFree(o)
}

// emitIfFree hands on a range that has ended and waits for nothing, and then those that waited for it.
func (c *Correlator) emitIfFree(o *opening) {
	for o != nil && o.span != nil && o.ended && o.holds <= 0 {
		s, parent := o.span, o.parent
		o.span, o.parent = nil, nil
		delete(c.ranges.unsent, o.id)
		if !s.Has(model.EmptyRange) {
			parent.markNotEmpty()
		}
		c.emit(s)
		o = parent
		if o != nil {
			o.holds--
		}
	}
}

// link appends a range to its thread's list of open ones.
func (o *opening) link(t *thread) {
	o.thread = t
	o.earlier = t.lastRange
	t.lastRange = o
	if o.earlier != nil {
		o.earlier.later = o
	}
}

func (o *opening) unlink() {
	if o.earlier != nil {
		o.earlier.later = o.later
	}
	if o.later != nil {
		o.later.earlier = o.earlier
	} else {
		o.thread.lastRange = o.earlier
	}
	o.thread, o.earlier, o.later = nil, nil, nil
}

func (o *opening) hold() {
	if o != nil {
		o.holds++
	}
}

func (o *opening) markNotEmpty() {
	if o != nil && o.span != nil {
		o.span.Flags &^= model.EmptyRange
	}
}

// releaseRange is for a task that has ended.
func (c *Correlator) releaseRange(t *task) {
	if t.holdsRange {
		t.holdsRange = false
		t.within.holds--
		c.emitIfFree(t.within)
	}
}

// lieIn puts a span into a range, which may be nil. Of that range and the host's
// construct that is the span's Parent so far, the one that began later is the inner one.
func (c *Correlator) lieIn(s *pending, o *opening) {
	if o == nil {
		return
	}
	s.within = o
	s.Range = c.pathNow(o)
	s.Parent = max(s.Parent, o.id)
	o.lastSeen = max(o.lastSeen, s.Start)
	if s.Kind != model.NamedRange {
		o.markNotEmpty()
	}
}

// stopHolding hands on the ranges that have ended, the inner ones first, whatever they wait for.
func (c *Correlator) stopHolding() {
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(c.ranges.unsent))) {
		if o := c.ranges.unsent[id]; o != nil && o.ended {
			o.holds = 0
			c.emitIfFree(o)
		}
	}
}

// abandonRanges ends the n oldest open ranges as unfinished, and returns n.
func (c *Correlator) abandonRanges(n int) uint64 {
	open := c.ranges.open
	oldest := slices.SortedFunc(maps.Keys(open), func(a, b uint64) int { return cmp.Compare(open[a].id, open[b].id) })
	for _, id := range slices.Backward(oldest[:n]) {
		c.endRange(id, open[id], c.End, model.Unfinished)
	}
	c.stopHolding()
	return uint64(n)
}
