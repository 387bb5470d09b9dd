package correlate

import (
	"math"
	"time"

	"omptel/internal/model"
)

// A device's record of an operation comes later than the host's events. The
// operation is held back until it does, and so is every span behind it, which
// keeps the order that sinks rely on.
//
// The passing of time proves nothing, since a record may lie in a part-filled buffer
// until the program ends. It is given up only on a sign that it will not come.

const (
	// grace is for how long a record may still come after such a sign.
	grace   = int64(2 * time.Second)
	maxHeld = 1 << 17
)

// queue is the operations that one thread gives one device. Their records come roughly in order, whereas ROCm
// has a buffer for each such pair. It notices when later operations have had their records. All but since are
// the starts of launches.
type queue struct {
	newest    int64 // of all that have had a record
	overtaken int64 // of those that had it a while ago
	next      int64 // what overtaken becomes, a grace after since
	since     int64
}

func (d *deviceTiming) queueOf(s *pending) *queue {
	const most = 1 << 12
	key := uint64(s.TID)<<32 | uint64(uint32(s.Device))
	q, _ := d.queues.Get(key)
	if q == nil {
		if d.queues.Len() >= most {
			d.queues.Clear()
		}
		q = new(queue)
		d.queues.Put(key, q)
	}
	return q
}

// hold moves the held spans to the start of their memory when they have reached its end.
func (d *deviceTiming) hold(s *pending) {
	if n := len(d.held); n == cap(d.held) {
		if 2*n >= len(d.heldRoom) {
			d.heldRoom = make([]*pending, 2*n+64)
		}
		d.held = d.heldRoom[:copy(d.heldRoom, d.held)]
		clear(d.heldRoom[n:])
	}
	d.held = append(d.held, s)
}

// answered notes that the operation with that launch has had its record now.
func (q *queue) answered(launch, now int64) {
	if q.overtakenAt(now) == q.next {
		q.since = now
	}
	q.newest = max(q.newest, launch)
	if now-q.since < grace/2 {
		q.next = q.newest
	}
}

// overtakenAt returns the latest launch whose record came at least a grace ago.
func (q *queue) overtakenAt(now int64) int64 {
	if now-q.since >= grace {
		q.overtaken = q.next
	}
	return q.overtaken
}

// workEnd is a time by which an operation's work has ended: that of its region.
func workEnd(s *pending) int64 {
	switch {
	case s.region == nil:
		return s.End
	case s.region.ended:
		return max(s.End, s.region.End)
	}
	return math.MaxInt64
}

// hasDelivered reports whether the device has sent all that it will of the work that had ended by then.
func (d *tracedDevice) hasDelivered(end, now int64) bool {
	return d.clock.deliveredUntil > end || d.stopped != 0 && now-d.stopped >= grace
}

func (c *Correlator) recordMayCome(s *pending) bool {
	switch a := s.awaited; {
	case a.unknown:
		return false
	case len(a.unanswered) > 0:
		end := workEnd(s)
		return !a.device.hasDelivered(end, c.End) && a.queue.overtakenAt(c.End)-grace <= end
	case a.answeredAt != 0:
		return a.inParts && c.End-a.answeredAt < grace
	}
	// It has not called the driver. After a non-EMI callback it still may.
	return s.Has(model.Untimed) && c.End-s.End < grace
}

// release hands on the spans that need not, or may not, be held any longer.
func (c *Correlator) release(all bool) {
	d := &c.timing
	for len(d.held) > 0 {
		s := d.held[0]
		if s.awaited != nil {
			if !all && c.recordMayCome(s) {
				if len(d.held) < maxHeld {
					return
				}
				c.fetchRecords(s)
			}
			c.endWait(s)
		}
		d.held[0] = nil
		d.held = d.held[1:]
		c.handOn(s)
	}
}
