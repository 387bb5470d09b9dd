package correlate

import (
	"slices"
	"testing"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
)

// Three kernels are launched on a device that CUPTI traces, with more spans after the first and the
// third than can be held. The records of those two come at the very end, and the second's never does.
func TestRecordsLaterThanSpansCanBeHeld(t *testing.T) {
	const allDevices = ^uint64(0)
	events := []journal.Record{
		event(0, journal.Device, ompt.Begin), event(0, journal.Tracing, ompt.Begin, 0, 1), event(0, journal.Clock, 0, allDevices, 1, 1),
	}
	var records []journal.Record
	var want [][2]int64
	for id := uint64(10); id <= 30; id += 10 {
		events = append(events, event(1, journal.Target, ompt.Begin, id, 1), event(1, journal.Submit, ompt.Begin, id+1, id),
			event(1, journal.DriverCall, 0, id, id+1), event(1, journal.Submit, ompt.End, id+1), event(1, journal.Target, ompt.End, id, 1))
		if id == 20 {
			continue
		}
		// The clocks agree, and an event's time is its number.
		now := uint64(len(events))
		records, want = append(records, event(2, journal.DeviceOp, 0, id, now-2, now-1, 0, 0, allDevices)), append(want, [2]int64{int64(now - 2), int64(now - 1)})
		events = append(events, slices.Repeat([]journal.Record{event(2, journal.Control, 0)}, maxHeld+1)...)
	}
	slices.Reverse(records)
	events = append(events, records...)

	var got [][2]int64
	var lastKernel uint64
	c := New(nil, catalog(), func(s *model.Span) {
		if s.Has(model.DeviceTimed) {
			got = append(got, [2]int64{s.Start, s.End})
		}
		if s.Kind == model.Kernel {
			lastKernel = s.ID
		} else if s.Kind == model.Target && lastKernel != s.ID+1 {
			t.Errorf("region %d came before its kernel", s.ID)
		}
	})
	ahead := events
	c.ReadAhead(func() (r *journal.Record) {
		if len(ahead) > 0 {
			r, ahead = &ahead[0], ahead[1:]
		}
		return r
	})
	for i := range events {
		events[i].Time = int64(i + 1)
	}
	for i := range events {
		c.Add(&events[i])
		if len(c.timing.held) > maxHeld {
			t.Fatalf("%d spans are held", len(c.timing.held))
		}
	}
	c.Finish()
	if !slices.Equal(got, want) || c.Unjoined != 0 || len(c.timing.lookahead.late)+c.timing.waiting.Len() != 0 {
		t.Errorf("got %v, want %v; %+v", got, want, c.Summary)
	}
}
