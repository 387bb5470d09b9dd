package correlate

import (
	"slices"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
)

// When a thread has stopped offloading, its last records stay in their buffer while
// the others go on, for more spans than can be held. A second reading of the journal
// then runs ahead to fetch them. It keeps only the records that come that late, and
// never turns back, so it costs bounded memory and at most one more pass.

// ReadAhead gives the correlator that second reading. next yields the journal's records
// from the first on, and nil at the end. While the journal grows, it waits for them.
func (c *Correlator) ReadAhead(next func() *journal.Record) { c.timing.lookahead.next = next }

// lookahead is that second reading, and what it has found.
type lookahead struct {
	next    func() *journal.Record // nil at the journal's end
	now     int64                  // the time that it has reached
	records int                    // how many it has read
	devices tracedDevices
	// launched has the ids of the operations in the last maxHeld records, or half as many.
	launched [2]map[uint64]bool
	calls    recent[int] // the value of records at each call that has had no record
	late     map[uint64]*lateWork
}

type lateWork struct {
	deviceWork
	handedOver bool
}

// fetchRecords joins the records that the oldest held operation lacks, if the journal has them further on.
func (c *Correlator) fetchRecords(s *pending) {
	end := workEnd(s)
	ahead := &c.timing.lookahead
	if s.awaited.inParts || s.awaited.queue.newest-grace > end {
		return
	}
	for _, key := range slices.Clone(s.awaited.unanswered) {
		for ahead.late[key] == nil && ahead.mayFind(s.Device, end, c.End) {
			ahead.step(c.End, key)
		}
		if w := ahead.late[key]; w != nil && !w.handedOver {
			w.handedOver = true
			c.joinWork(w.deviceWork)
		}
	}
}

func (ahead *lookahead) mayFind(number int32, end, from int64) bool {
	device := ahead.devices.byNumber[number]
	return ahead.next != nil && (ahead.now < from || device != nil && !device.hasDelivered(end, ahead.now))
}

// step reads a record. The correlator's own reading has taken those before from.
func (ahead *lookahead) step(from int64, wanted uint64) {
	r := ahead.next()
	if r == nil {
		ahead.next = nil
		return
	}
	if ahead.records == 0 {
		ahead.late = map[uint64]*lateWork{}
	}
	if ahead.records%(maxHeld/2) == 0 {
		ahead.launched = [2]map[uint64]bool{{}, ahead.launched[0]}
	}
	ahead.records++
	ahead.now = max(ahead.now, r.Time)
	ahead.devices.add(r)
	switch {
	case r.Type == journal.Submit && r.Endpoint != ompt.End:
		ahead.launched[0][r.Submit().ID()] = true
	case r.Type == journal.DataOp && r.Endpoint != ompt.End:
		ahead.launched[0][r.DataOp().ID()] = true
	case r.Type == journal.DriverCall:
		ahead.calls.put(callKey(r.DriverCall().ID()), ahead.records)
	case r.Type == journal.DeviceOp:
		w, useful := ahead.devices.workOf(r)
		late := ahead.cameLate(w.key)
		needed := w.key == wanted || late && len(ahead.late) < maxHeld
		if useful && needed && r.Time >= from && ahead.late[w.key] == nil {
			ahead.late[w.key] = &lateWork{deviceWork: w}
		}
	}
}

// cameLate reports whether a record is so far behind its launch that the operation cannot be held until then.
func (ahead *lookahead) cameLate(key uint64) bool {
	if !isCallKey(key) {
		return !ahead.launched[0][key] && !ahead.launched[1][key]
	}
	called, ok := ahead.calls.get(key)
	ahead.calls.remove(key)
	return ok && ahead.records-called >= maxHeld/2
}

// hasHandedOver takes a record that the correlator's own reading has reached.
func (ahead *lookahead) hasHandedOver(key uint64) bool {
	w := ahead.late[key]
	delete(ahead.late, key)
	return w != nil && w.handedOver
}
