package correlate

import "omptel/internal/model"

// A journal that has dropped its oldest events begins with a lead-in, whose times are negative.
// Its records supply the stacks, ranges, tasks and clock readings that later ones refer to.
// But it may lack some threads' events, so the work that began in it is left out.

// SetDropped is called before the first record, with journal.File's Dropped.
func (c *Correlator) SetDropped(nanoseconds int64) {
	c.DroppedTime, c.inLeadIn, c.timing.devices.origin, c.timing.scout.devices.origin = nanoseconds, nanoseconds > 0, nanoseconds, nanoseconds
}

// InLeadIn reports whether no record after the lead-in has come yet.
func (c *Correlator) InLeadIn() bool { return c.inLeadIn }

// endLeadIn forgets what was counted in it.
func (c *Correlator) endLeadIn() {
	c.inLeadIn, c.Ranges = false, model.RangeCounts{}
	c.Events, c.Unmatched, c.Unjoined, c.Dropped, c.Timeless, c.Clamped = 0, 0, 0, 0, 0, 0
}

// isOfLeadIn reports whether a span, or what it is a part of, began in the lead-in.
func (s *pending) isOfLeadIn() bool {
	return s.early || s.region != nil && s.region.early || s.load != nil && s.load.early
}

// outlastsLeadIn takes a span of the lead-in. It keeps a range, a device or a host construct that
// went on afterwards, since later spans lie in it, and makes it begin where the kept part does.
func (s *pending) outlastsLeadIn() bool {
	if s.End <= 0 || s.Kind.IsOffload() || s.Kind.IsMarker() || s.Kind == model.Load {
		return false
	}
	if s.Start = 0; s.Kind == model.NamedRange {
		s.Flags |= model.BeganEarlier
	}
	return true
}
