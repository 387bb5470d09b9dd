package correlate

import (
	"time"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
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
	waiting map[uint64]*pending    // by host_op_id
	times   map[*pending][2]int64  // the device's, until the span is handed on
	held    []*pending
}

func (d *deviceTiming) tracing(r *journal.Record) {
	if d.clocks == nil {
		d.clocks, d.waiting, d.times = map[int32]*deviceClock{}, map[uint64]*pending{}, map[*pending][2]int64{}
	}
	if device := r.Tracing().Device(); r.Endpoint == ompt.Begin && len(d.clocks) < maxDevices {
		d.clocks[device] = &deviceClock{rate: 1}
	} else if clock := d.clocks[device]; clock != nil {
		clock.stopped = true
	}
}

func (d *deviceTiming) calibrate(r *journal.ClockFields) {
	if clock := d.clocks[r.Device()]; clock != nil {
		clock.calibrate(r)
	}
}

func (d *deviceTiming) delivered(r *journal.DeliveredFields) {
	if clock := d.clocks[r.Device()]; clock != nil {
		clock.deliveredUntil = r.Until()
	}
}

func (d *deviceTiming) await(s *pending) {
	if clock := d.clocks[s.Device]; clock != nil && !clock.stopped && !s.hidden {
		s.awaited = true
		d.waiting[s.pairID] = s
	}
}

func (c *Correlator) deviceRecord(r *journal.Record) {
	record := r.DeviceOp()
	optype := record.Optype().Plain()
	if optype == ompt.Alloc || optype == ompt.Delete || optype == ompt.Associate || optype == ompt.Disassociate {
		return // the host's times of these are true
	}
	s, clock := c.timing.waiting[record.ID()], c.timing.clocks[record.Device()]
	if s == nil || clock == nil || !recordFits(record, s) {
		c.Unjoined++
		return
	}
	delete(c.timing.waiting, s.pairID)
	s.awaited = false
	if len(clock.points) == 0 {
		clock.estimate(record.Start(), s.Start)
		s.Flags |= model.Estimated
	}

	// Work cannot begin before its launch, end before it begins, or end after its record has come.
	start, end := clock.onHost(record.Start()), clock.onHost(record.End())
	possibleStart := max(min(start, r.Time), s.Start)
	possibleEnd := max(min(end, r.Time), possibleStart)
	if record.End() < record.Start() || start < s.Start-clockError || end > r.Time+clockError {
		s.Flags |= model.Clamped
		c.Clamped++
	}
	s.detail().Launch = &model.Launch{GrantedTeams: record.Teams()}
	c.timing.times[s] = [2]int64{possibleStart, possibleEnd}
}

// recordMayCome judges an operation that has had no record. Its work has ended when its region has.
func (c *Correlator) recordMayCome(s *pending) bool {
	end := s.End
	if s.region != nil {
		if !s.region.ended {
			return true
		}
		end = max(end, s.region.End)
	}
	return c.End-end < horizon && c.timing.clocks[s.Device].deliveredUntil <= end
}

// release hands on the spans that need not, or may not, be held any longer.
func (c *Correlator) release(all bool) {
	d := &c.timing
	for len(d.held) > 0 {
		s := d.held[0]
		if s.awaited {
			if !all && len(d.held) < maxHeld && c.recordMayCome(s) {
				return
			}
			if d.waiting[s.pairID] == s {
				delete(d.waiting, s.pairID)
			}
		}
		if s.Launch != nil {
			times := d.times[s]
			delete(d.times, s)
			s.Launch.Start, s.Launch.End, s.Start, s.End = s.Start, s.End, times[0], times[1]
			s.Flags = s.Flags&^(model.Enqueued|model.Untimed) | model.DeviceTimed
		}
		d.held[0], d.held = nil, d.held[1:]
		c.handOn(s)
	}
}
