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
func (c *Correlator) ReadAhead(next func() *journal.Record) { c.timing.scout.next = next }

type scout struct {
	next    func() *journal.Record
	now     int64
	records int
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
	end, sc := workEnd(s), &c.timing.scout
	if s.awaited.inParts || c.timing.queueOf(s).newest-grace > end {
		return
	}
	for _, key := range slices.Clone(s.awaited.unanswered) {
		for sc.late[key] == nil && sc.mayFind(s.Device, end, c.End) {
			sc.step(c.End, key)
		}
		if w := sc.late[key]; w != nil && !w.handedOver {
			w.handedOver = true
			c.joinWork(w.deviceWork)
		}
	}
}

func (sc *scout) mayFind(number int32, end, from int64) bool {
	device := sc.devices.byNumber[number]
	return sc.next != nil && (sc.now < from || device != nil && !device.hasDelivered(end, sc.now))
}

// step reads a record. The correlator's own reading has taken those before from.
func (sc *scout) step(from int64, wanted uint64) {
	r := sc.next()
	if r == nil {
		sc.next = nil
		return
	}
	if sc.records == 0 {
		sc.late = map[uint64]*lateWork{}
	}
	if sc.records%(maxHeld/2) == 0 {
		sc.launched = [2]map[uint64]bool{{}, sc.launched[0]}
	}
	sc.records, sc.now = sc.records+1, max(sc.now, r.Time)
	sc.devices.add(r)
	switch {
	case r.Type == journal.Submit && r.Endpoint != ompt.End:
		sc.launched[0][r.Submit().ID()] = true
	case r.Type == journal.DataOp && r.Endpoint != ompt.End:
		sc.launched[0][r.DataOp().ID()] = true
	case r.Type == journal.DriverCall:
		sc.calls.put(callKey(r.DriverCall().ID()), sc.records)
	case r.Type == journal.DeviceOp:
		w, useful := sc.devices.workOf(r)
		if late := sc.cameLate(w.key); useful && r.Time >= from && sc.late[w.key] == nil && (w.key == wanted || late && len(sc.late) < maxHeld) {
			sc.late[w.key] = &lateWork{deviceWork: w}
		}
	}
}

func (sc *scout) cameLate(key uint64) bool {
	if !isCallKey(key) {
		return !sc.launched[0][key] && !sc.launched[1][key]
	}
	called, ok := sc.calls.get(key)
	sc.calls.remove(key)
	return ok && sc.records-called >= maxHeld/2
}

// hasHandedOver takes a record that the correlator's own reading has reached.
func (sc *scout) hasHandedOver(key uint64) bool {
	w := sc.late[key]
	delete(sc.late, key)
	return w != nil && w.handedOver
}
