package correlate

import "omptel/internal/model"

// A journal that has dropped its oldest events begins with a lead-in, whose times are negative.
// Its records supply the stacks, ranges, tasks and clock readings that later ones refer to.
// But it may lack some threads' events, so what ended in it is left out, and what outlasts it is cut.

type leadIn struct {
	active bool // no record after it has come yet
	// wholeFrom is the time from which no thread's records are missing. Older ones are those of
	// quiet threads, and the answer to one may have been in a chunk that a busy thread has dropped.
	wholeFrom  int64
	lastID     uint64          // of the spans that began in it
	outlasting map[uint64]bool // the ids of those that are handed on all the same
}

// SetDropped is called before the first record, with journal.File's Dropped and LeadIn.
func (c *Correlator) SetDropped(dropped, leadInTime int64) {
	c.DroppedTime, c.leadIn = dropped, leadIn{active: dropped > 0, wholeFrom: -leadInTime}
	c.timing.devices.origin, c.timing.scout.devices.origin = dropped, dropped
}

// mayLackAnswer reports whether another thread's answer to an event at that time may have been
// dropped: a task's completion, a device's record, or a range's end.
func (c *Correlator) mayLackAnswer(time int64) bool {
	return c.DroppedTime > 0 && time < c.leadIn.wholeFrom
}

// endLeadIn forgets what was counted in it. What is still open stays, since later spans lie in it.
func (c *Correlator) endLeadIn() {
	l := &c.leadIn
	l.active, l.lastID, l.outlasting = false, c.lastID, map[uint64]bool{}
	for _, o := range c.ranges.open {
		l.outlasting[o.id] = true
	}
	for _, s := range c.hostSpans {
		l.outlasting[s.ID] = true
	}
	for _, t := range c.threads {
		for _, s := range t.open {
			l.outlasting[s.ID] = true
		}
	}
	for _, s := range c.draining.byTask {
		l.outlasting[s.ID] = true
	}
	c.Ranges = model.RangeCounts{}
	c.Events, c.Unmatched, c.Unjoined, c.Dropped, c.Timeless, c.Clamped = 0, 0, 0, 0, 0, 0
}

// isKept reports whether a span that has ended reaches into the kept part, and has what it is a part of there.
func (c *Correlator) isKept(s *pending) bool {
	switch {
	case s.orphan:
		return false
	case s.load != nil:
		return !s.load.early
	case s.region != nil && s.region.early:
		return c.leadIn.outlasting[s.region.ID] && s.End >= 0
	case s.early: // by its device's times, an operation can end long after its launch
		return c.leadIn.outlasting[s.ID] || s.Launch != nil && s.Launch.Start < 0 && s.End >= 0
	}
	return true
}

// cutToKeptPart reports whether a span is to be handed on. If so, the span
// begins no earlier than the kept part does, and has no parent that is left out.
func (c *Correlator) cutToKeptPart(s *pending) bool {
	l := &c.leadIn
	if !c.isKept(s) {
		return false
	}
	if s.early {
		s.Start = max(s.Start, 0)
		if s.Waited = min(s.Waited, s.Duration()); s.Kind == model.NamedRange {
			s.Flags |= model.BeganEarlier
		}
		if launch := s.Launch; launch != nil {
			launch.Start, launch.End = max(launch.Start, 0), max(launch.End, 0)
		}
	}
	if s.Parent <= l.lastID && !l.outlasting[s.Parent] {
		s.Parent = 0
	}
	return true
}

// leaveOutDoubtfulRanges is for the journal's end. A started range may end on any thread, so one that
// has not been heard of since the journal is whole may have ended long ago.
func (c *Correlator) leaveOutDoubtfulRanges() {
	for id, o := range c.ranges.open {
		if o.started && c.mayLackAnswer(o.lastSeen) {
			delete(c.leadIn.outlasting, o.id)
			c.endRange(id, o, c.End, 0)
		}
	}
}

// countUnmatched takes an end without a begin. A thread's kept records may start in the middle of a region.
func (c *Correlator) countUnmatched(t *thread) {
	if c.DroppedTime == 0 || t.hasBegunRegion {
		c.Unmatched++
	}
}

// lostItsRegion takes an operation that has found no region, and reports whether the region's begin has been dropped.
func (c *Correlator) lostItsRegion(t *thread, s *pending, regionID, task uint64) bool {
	isLateFree := s.Kind == model.Free && isDeferred(task) && s.block == nil
	return c.DroppedTime > 0 && (regionID != 0 && !t.hasBegunRegion || isLateFree)
}
