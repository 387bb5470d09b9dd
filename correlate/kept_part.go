package correlate

import (
	"slices"

	"omptel/internal/journal"
	"omptel/internal/model"
)

// A journal that is a ring may have dropped its oldest events. Only this file knows that: the
// others ask it what may be missing, and a sink gets the spans of a process that began later.
//
// Such a journal begins with a context period, whose times are negative. Its records supply the stacks,
// ranges, tasks and clock readings that later ones refer to. But it may lack some threads'
// events, so what ended in it is left out, and what outlasts it is cut.

// keptPart is what is known of the beginning of such a journal. The zero value is a journal that has dropped nothing.
type keptPart struct {
	hasDropped bool
	inContext  bool // no record after the context period has come yet
	// wholeFrom is the time from which no thread's records are missing. Older ones are those of
	// quiet threads, and the answer to one may have been in a chunk that a busy thread has dropped.
	wholeFrom  int64
	lastID     uint64          // of the spans that began in the context period
	outlasting map[uint64]bool // the ids of those that are handed on all the same
}

// SetDropped is called before the first record, with journal.File's Dropped and ContextTime.
func (c *Correlator) SetDropped(dropped, contextTime int64) {
	c.DroppedTime = dropped
	c.kept = keptPart{hasDropped: dropped > 0, inContext: dropped > 0, wholeFrom: -contextTime}
	c.timing.devices.origin = dropped
	c.timing.lookahead.devices.origin = dropped
}

// Where the kept part begins

// advanceTo takes the time of each record, before the record is correlated.
func (c *Correlator) advanceTo(time int64) {
	if c.kept.inContext && time >= 0 {
		c.endContext()
	}
	c.End = max(c.End, time)
}

// endContext forgets what was counted in the context period. What is still open stays, since later spans lie in it.
func (c *Correlator) endContext() {
	outlasting := map[uint64]bool{}
	for _, o := range c.ranges.open {
		outlasting[o.id] = true
	}
	for _, s := range c.hostSpans {
		outlasting[s.ID] = true
	}
	for _, t := range c.threads {
		for _, s := range slices.Concat(t.open, t.mpi) {
			if s != nil {
				outlasting[s.ID] = true
			}
		}
	}
	for _, s := range c.draining.byTask {
		outlasting[s.ID] = true
	}
	c.kept.inContext = false
	c.kept.lastID = c.lastID
	c.kept.outlasting = outlasting
	c.Ranges = model.RangeCounts{}
	c.Events, c.Unmatched, c.Unjoined, c.Dropped, c.Timeless, c.Clamped = 0, 0, 0, 0, 0, 0
}

// What is handed on

func (k *keptPart) beganInContext(id uint64) bool { return k.inContext || id <= k.lastID }

// has reports whether a span that has ended reaches into the kept part, and has what it is a part of there.
func (k *keptPart) has(s *pending) bool {
	switch {
	case !k.hasDropped:
		return true
	case s.orphan:
		return false
	case s.load != nil:
		return !k.beganInContext(s.load.ID)
	case s.region != nil && k.beganInContext(s.region.ID):
		return k.outlasting[s.region.ID] && s.End >= 0
	case k.beganInContext(s.ID): // by its device's times, an operation can end long after its launch
		return k.outlasting[s.ID] || s.Launch != nil && s.Launch.Start < 0 && s.End >= 0
	}
	return true
}

// cut takes a span that is about to be handed on. Nothing that it tells of then
// begins before the kept part does, and it has no parent that is left out.
func (k *keptPart) cut(s *model.Span) {
	if k.hasDropped { // apart from the rest, so that it is inlined
		k.cutAtZero(s)
	}
}

func (k *keptPart) cutAtZero(s *model.Span) {
	if k.beganInContext(s.ID) {
		s.Start = max(s.Start, 0)
		s.Waited = min(s.Waited, s.Duration())
		if s.Kind == model.NamedRange {
			s.Flags |= model.BeganEarlier
		}
		if launch := s.Launch; launch != nil {
			launch.Start, launch.End = max(launch.Start, 0), max(launch.End, 0)
		}
	}
	s.RegionStart = max(s.RegionStart, 0)
	if b := s.Block; b != nil && s.Kind == model.Alloc {
		b.Start, b.RegionStart = max(b.Start, 0), max(b.RegionStart, 0)
	}
	if s.Parent <= k.lastID && !k.outlasting[s.Parent] {
		s.Parent = 0
	}
}

// leaveOutDoubtfulRanges is for the journal's end. A started range may end on any thread, so one that
// has not been heard of since the journal is whole may have ended long ago.
func (c *Correlator) leaveOutDoubtfulRanges() {
	for id, o := range c.ranges.open {
		if o.started && c.kept.mayLackAnswer(o.lastSeen) {
			delete(c.kept.outlasting, o.id)
			c.endRange(id, o, c.End, 0)
		}
	}
}

// What may be missing, and is then no fault of the runtime's

// mayLackAnswer reports whether another thread's answer to an event at that time may be
// missing: a task's completion, a device's record, or a range's end.
func (k *keptPart) mayLackAnswer(time int64) bool { return k.hasDropped && time < k.wholeFrom }

// mayLackBegins reports whether a thread's records may have started in the middle of a region.
func (k *keptPart) mayLackBegins(t *thread) bool { return k.hasDropped && !t.hasBegunRegion }

// lacksRegionOf takes an operation that has found no region, and reports whether the region's begin is missing.
func (k *keptPart) lacksRegionOf(t *thread, s *pending, regionID, task uint64) bool {
	isLateFree := s.Kind == model.Free && isDeferred(task) && s.block == nil
	return regionID != 0 && k.mayLackBegins(t) || k.hasDropped && isLateFree
}

// lacksBeginOf takes a record that tells of an unknown range, and reports whether the range's begin is missing.
func (k *keptPart) lacksBeginOf(r *journal.RangeFields) bool { return k.hasDropped && r.Again() }

// mayLackAllocs reports whether there may be device memory whose allocation is missing.
func (k *keptPart) mayLackAllocs() bool { return k.hasDropped }

// lacksLaunchOf takes a device's record that fits no operation, and reports whether its work is too old to have one.
func (k *keptPart) lacksLaunchOf(w *deviceWork) bool {
	return k.hasDropped && w.clock != nil && w.clock.onHost(w.start) < 0
}

// mayLackClockFor reports whether the readings of the device's clock from an operation's time may be missing.
func (k *keptPart) mayLackClockFor(s *pending) bool { return s.orphan || k.beganInContext(s.ID) }
