package correlate

import (
	"time"

	"omptel/internal/journal"
)

// A device's record of an operation comes later than the host's events. The
// operation is held back until it does, and so is every span behind it, which
// keeps the order that sinks rely on.

const (
	// horizon is for how long after its region has ended an operation is held.
	horizon = int64(2 * time.Second)
	maxHeld = 1 << 17
	// clockError is by how much a device's time may be impossible and not count as that.
	clockError = int64(5 * time.Microsecond)
)

type deviceTiming struct {
	clocks  map[int32]*deviceClock // of the devices that are being traced
	waiting map[uint64]*Span       // by host_op_id
	times   map[*Span][2]int64     // the device's, until the span is handed on
	held    []*Span
}

func (d *deviceTiming) tracing(e *journal.Event) {
	if d.clocks == nil {
		d.clocks, d.waiting, d.times = map[int32]*deviceClock{}, map[uint64]*Span{}, map[*Span][2]int64{}
	}
	if device := int32(e.F[0]); e.Endpoint == journal.Begin && len(d.clocks) < maxDevices {
		d.clocks[device] = &deviceClock{rate: 1}
	} else if clock := d.clocks[device]; clock != nil {
		clock.stopped = true
	}
}

func (d *deviceTiming) calibrate(e *journal.Event) {
	if clock := d.clocks[int32(e.F[0])]; clock != nil {
		clock.calibrate(e)
	}
}

func (d *deviceTiming) await(s *Span) {
	if clock := d.clocks[s.Device]; clock != nil && !clock.stopped && !s.Has(hidden) {
		s.Flags |= awaited
		d.waiting[s.key] = s
	}
}

func (c *Correlator) deviceRecord(e *journal.Event) {
	optype := plainOptype(e.F[3])
	if optype == opAlloc || optype == opDelete || optype == opAssociate || optype == opDisassociate {
		return // the host's times of these are true
	}
	// AMD's runtime has been seen to put a submit's id on the record of a copy.
	s, clock := c.timing.waiting[e.F[0]], c.timing.clocks[int32(e.F[5])]
	if s == nil || clock == nil || (s.Kind == Kernel) != (optype == 0) || e.F[1] == 0 {
		c.Unjoined++
		return
	}
	delete(c.timing.waiting, s.key)
	s.Flags &^= awaited
	if len(clock.points) == 0 {
		clock.estimate(e.F[1], s.Start)
		s.Flags |= Estimated
	}

	// Work cannot begin before its launch, end before it begins, or end after its record has come.
	start, end := clock.onHost(e.F[1]), clock.onHost(e.F[2])
	possibleStart := max(min(start, e.Time), s.Start)
	possibleEnd := max(min(end, e.Time), possibleStart)
	if e.F[2] < e.F[1] || start < s.Start-clockError || end > e.Time+clockError {
		s.Flags |= Clamped
		c.Clamped++
	}
	s.detail().Launch = &Launch{GrantedTeams: uint32(e.F[4])}
	c.timing.times[s] = [2]int64{possibleStart, possibleEnd}
}

// release hands on the spans that need not, or may not, be held any longer.
func (c *Correlator) release(all bool) {
	d := &c.timing
	for len(d.held) > 0 {
		s := d.held[0]
		if s.Has(awaited) {
			open, end := false, s.End
			if s.Region != nil {
				open, end = !s.Region.Has(ended), max(end, s.Region.End)
			}
			if !all && len(d.held) < maxHeld && (open || c.End-end < horizon) {
				return
			}
			if d.waiting[s.key] == s {
				delete(d.waiting, s.key)
			}
		}
		if s.Launch != nil {
			times := d.times[s]
			delete(d.times, s)
			s.Launch.Start, s.Launch.End, s.Start, s.End = s.Start, s.End, times[0], times[1]
			s.Flags = s.Flags&^(Enqueued|Untimed) | DeviceTimed
		}
		d.held[0], d.held = nil, d.held[1:]
		c.handOn(s)
	}
}
