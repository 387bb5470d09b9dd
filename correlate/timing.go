package correlate

import (
	"slices"
	"strings"
	"time"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
	"omptel/internal/model/idmap"
)

// Joining a device's records to their operations. A record of OMPT's has the
// operation's id. One of CUPTI's or HSA's has the id of a call of the driver, of which
// an operation may make several. timing_hold.go decides how long a record is awaited.

// clockError is by how much a device's time may be impossible and not count as that.
const clockError = int64(5 * time.Microsecond)

type deviceTiming struct {
	devices   tracedDevices
	waiting   idmap.Map[*pending] // by the operation's id, and by the callKey of each of its calls
	givenUp   recent[struct{}]    // the keys of calls whose record is no longer awaited
	held      []*pending          // spans that have ended, in order, of which the first waits for a record
	heldRoom  []*pending          // the memory of which held is a part
	spares    spares[awaitedTimes]
	queues    idmap.Map[*queue] // by the thread and the device
	lookahead lookahead
}

// awaitedTimes is what the device has said of an operation so far.
type awaitedTimes struct {
	device     *tracedDevice
	queue      *queue
	unanswered []uint64 // the keys of the records that are to come
	answeredAt int64    // when the last record came; 0 before the first
	inParts    bool     // one call may have several records
	answered   []uint64 // then the keys that have had one, and may have more
	hasOwnKey  bool     // it is waiting under its own id too
	unknown    bool     // a record had no times
	start, end int64
	flags      model.Flags
	launch     model.Launch
}

// deviceWork is one record of a device.
type deviceWork struct {
	key                    uint64
	start, end             uint64 // by clock
	clock                  *deviceClock
	arrived                int64
	optype                 ompt.Optype
	teams, threads, stream uint32
}

// callKey keeps the ids of the driver's calls apart from those of operations.
func callKey(id uint64) uint64 { return id | 1<<63 }

func isCallKey(key uint64) bool { return key == callKey(key) }

// workOf reads a device_op record, and reports whether it is of use. The host's
// times of the operations that move no data are true already.
func (d *tracedDevices) workOf(r *journal.Record) (deviceWork, bool) {
	op := r.DeviceOp()
	w := deviceWork{
		key: op.ID(), start: op.Start(), end: op.End(), clock: d.clock(op.Device()), arrived: r.Time,
		optype: op.Optype().Plain(), teams: op.Teams(), threads: op.Threads(), stream: op.Stream(),
	}
	if op.Device() < 0 {
		w.key = callKey(w.key)
	}
	switch w.optype {
	case ompt.Alloc, ompt.Delete, ompt.Associate, ompt.Disassociate:
		return w, false
	}
	return w, true
}

// timingRecord takes the records of the device sources.
func (c *Correlator) timingRecord(r *journal.Record) {
	d := &c.timing
	d.devices.add(r)
	switch r.Type {
	case journal.Tracing:
		if device := r.Tracing().Device(); d.devices.byNumber[device] != nil {
			c.Traced[device] = true
		}
	case journal.Delivered:
		c.Dropped += r.Delivered().Dropped()
	case journal.CuptiAttempt:
		c.CUPTI = cuptiAttempt(r)
	case journal.HsaAttempt:
		c.HSA = &model.HSA{Outcome: r.HsaAttempt().Outcome(), Detail: strings.ToValidUTF8(string(r.Text), "\uFFFD")}
	case journal.DriverCall:
		d.driverCall(c.current, r.DriverCall())
	case journal.DeviceOp:
		if w, useful := d.devices.workOf(r); useful && !d.lookahead.hasHandedOver(w.key) {
			c.joinWork(w)
		}
	}
}

func cuptiAttempt(r *journal.Record) *model.CUPTI {
	attempt := r.CuptiAttempt()
	path, detail, _ := strings.Cut(strings.ToValidUTF8(string(r.Text), "\uFFFD"), "\x00")
	return &model.CUPTI{
		Outcome: attempt.Outcome(), Path: path, Detail: detail,
		Version: model.CUDARelease(attempt.Version()), Driver: model.CUDARelease(attempt.Driver()),
	}
}

// await takes a kernel, copy or memset that is beginning on an asynchronous device.
func (d *deviceTiming) await(s *pending, isOpen bool) {
	device := d.devices.byNumber[s.Device]
	if device == nil || device.stopped != 0 || s.hidden {
		return
	}
	a := d.spares.take()
	*a = awaitedTimes{device: device, queue: d.queueOf(s), unanswered: a.unanswered[:0], answered: a.answered[:0]}
	s.awaited = a
	if device.driver == journal.DriverNone || !isOpen { // else its calls of the driver find it on its thread
		a.hasOwnKey = true
		d.waiting.Put(s.pairID, s)
	}
	switch device.driver {
	case journal.DriverNone:
		a.unanswered = append(a.unanswered, s.pairID)
	case journal.DriverCupti: // between two GPUs without peer access, it copies through the host
		a.inParts = s.Direction == model.DeviceToDevice
	}
}

func (d *deviceTiming) driverCall(t *thread, call *journal.DriverCallFields) {
	const mostCalls = 1 << 12
	var s *pending
	if i := t.index(call.Operation(), false); i >= 0 {
		s = t.open[i]
	} else {
		s, _ = d.waiting.Get(call.Operation())
	}
	if s == nil || s.awaited == nil || s.awaited.device.driver == journal.DriverNone {
		return
	}
	if len(s.awaited.unanswered) >= mostCalls || d.waiting.Len() >= 4*maxHeld {
		s.awaited.unknown = true
		return
	}
	key := callKey(call.ID())
	s.awaited.unanswered = append(s.awaited.unanswered, key)
	d.waiting.Put(key, s)
}

// joinWork gives a device's record to the operation that waits for it.
func (c *Correlator) joinWork(w deviceWork) {
	d := &c.timing
	s, _ := d.waiting.Get(w.key)
	if s == nil && isCallKey(w.key) {
		// CUPTI also reports the program's own CUDA work, and what the runtime does unannounced.
		if _, late := d.givenUp.get(w.key); !late {
			return
		}
	}
	if s == nil && c.kept.lacksLaunchOf(&w) {
		return
	}
	if s == nil || w.clock == nil || !recordFits(w.optype, s) {
		c.Unjoined++
		return
	}
	a := s.awaited
	if i := slices.Index(a.unanswered, w.key); i >= 0 {
		a.unanswered = slices.Delete(a.unanswered, i, i+1)
		if a.inParts {
			a.answered = append(a.answered, w.key)
		}
	}
	if !a.inParts {
		d.waiting.Remove(w.key)
	}
	a.queue.answered(s.Start, c.End)
	if w.start == 0 || w.end == 0 || isStale(w, s) {
		c.Timeless++
		a.unknown = true
		return
	}
	start, end := c.placeWork(w, s)
	if a.answeredAt == 0 || start < a.start {
		a.start = start
		a.launch = model.Launch{GrantedTeams: w.teams, GrantedThreads: w.threads, Stream: w.stream}
	}
	a.end = max(a.end, end)
	a.answeredAt = max(c.End, 1)
}

// placeWork puts a record's times on the journal's clock. Work cannot begin before its
// launch, end before it begins, or end after its record has come.
func (c *Correlator) placeWork(w deviceWork, s *pending) (start, end int64) {
	if len(w.clock.points) == 0 {
		w.clock.estimate(w.start, s.Start)
		s.awaited.flags |= model.Estimated
	}
	start, end = w.clock.onHost(w.start), w.clock.onHost(w.end)
	if w.end < w.start || start < s.Start-clockError || end > w.arrived+clockError {
		s.awaited.flags |= model.Clamped
		if !c.kept.mayLackClockFor(s) {
			c.Clamped++
		}
	}
	start = max(min(start, w.arrived), s.Start)
	return start, max(min(end, w.arrived), start)
}

// endWait gives an operation the device's times, if those of all its work have come.
func (c *Correlator) endWait(s *pending) {
	d := &c.timing
	a := s.awaited
	s.awaited = nil
	d.spares.put(a) // nothing takes it before this returns
	forget := func(key uint64) {
		if waiting, _ := d.waiting.Get(key); waiting == s {
			d.waiting.Remove(key)
		}
	}
	if a.hasOwnKey {
		forget(s.pairID)
	}
	for _, key := range a.answered {
		forget(key)
	}
	for _, key := range a.unanswered {
		forget(key)
		if isCallKey(key) {
			d.givenUp.put(key, struct{}{})
		}
	}
	if a.answeredAt == 0 || a.unknown || len(a.unanswered) > 0 {
		return
	}
	s.Launch = c.memory.launches.new()
	*s.Launch = a.launch
	s.Launch.Start, s.Launch.End = s.Start, s.End
	s.Start, s.End = a.start, a.end
	s.Flags &^= model.Enqueued | model.Untimed
	s.Flags |= model.DeviceTimed | a.flags
}
