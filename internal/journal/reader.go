package journal

import (
	"container/heap"
	"math"
	"slices"
	"time"
)

// Reader merges a journal's threads by time, then thread, then order in the
// thread. It holds one chunk for each thread whose events overlap in time.
// One goroutine may use it; the recorder may be writing meanwhile.
type Reader struct {
	file        *File
	processOnly bool
	scanned     int64          // the offset, or in a ring the position, of the first block that has not been seen
	pinned      map[int64]bool // the cells of a ring that have been seen, and will not change
	slots       []*slot
	snapshots   []block // of slots, taken during a refresh
	streams     map[uint32]*stream
	heap        streamHeap
	taken       bool     // the top stream's records have been delivered
	run         []Record // those records
	given       int      // how many of them Next has returned
	limit       int64    // events from this time on are held back
	consumed    int64

	missing       int64 // bytes that are cut off the end
	headerDamaged bool
	overtaken     bool // a ring dropped chunks before they were read
	damagedBytes  int64
	damagedPlaces int
	notes         []string
}

// Records returns a reader of all that the journal holds now.
func (f *File) Records() *Reader {
	r := f.Follow()
	r.ReadAll()
	return r
}

// Follow returns a reader that has no events until ReadUntil or ReadAll is called.
func (f *File) Follow() *Reader {
	r := &Reader{file: f, streams: map[uint32]*stream{}}
	if !f.IsRing() {
		r.scanned = f.firstBlock
	}
	return r
}

// FollowProcess is Follow for the process's own stream: modules, sites, devices and state.
func (f *File) FollowProcess() *Reader {
	r := f.Follow()
	r.processOnly = true
	return r
}

// ReadAll makes every event now in the file available.
func (r *Reader) ReadAll() {
	r.refresh(func(slot *slot) {
		if _, ok := r.readSlot(slot); !ok {
			r.damaged(int64(slot.length), "the latest records of a thread, at byte %d, are damaged", slot.offset)
		}
	})
	r.limit = math.MaxInt64
}

// ReadUntil makes those events available that no thread can still precede, and
// returns the time up to which that is so. now is the journal's clock, read
// just before the call.
func (r *Reader) ReadUntil(now int64) int64 {
	// Covers a thread's store of busy that is not yet visible, and its clock's error.
	const slack = int64(500 * time.Microsecond)
	limit := now - slack
	r.refresh(func(slot *slot) {
		floor, ok := r.readSlot(slot)
		limit = min(limit, floor)
		if !ok {
			limit = 0
		}
	})
	r.limit = max(r.limit, limit)
	return r.limit - r.file.Dropped
}

// refresh finds the blocks that are new, reads each slot by a function, and begins to merge the threads that have more.
func (r *Reader) refresh(readSlot func(*slot)) {
	r.run = slices.Clone(r.run) // its stream may decode more
	r.settle()
	for _, s := range r.streams {
		s.inSlot = false
	}
	r.scan()
	for _, slot := range r.slots {
		readSlot(slot)
	}
	// A chunk is appended before its slot is emptied, so this finds what left a slot.
	r.scan()
	for _, b := range r.snapshots {
		r.add(b)
	}
	r.snapshots = nil
	for thread, s := range r.streams {
		if s.merging {
			continue
		}
		if r.advance(s) {
			s.merging = true
			heap.Push(&r.heap, s)
		} else if !s.inSlot && !s.unsealed() {
			delete(r.streams, thread)
		}
	}
}

func (r *Reader) add(b block) {
	if r.processOnly && b.thread != 0 {
		return
	}
	s := r.streams[b.thread]
	if s == nil {
		s = &stream{thread: b.thread}
		r.streams[b.thread] = s
	}
	s.inSlot = s.inSlot || b.snapshot != nil
	s.add(b)
}

// Next returns the next available record, or nil. The next call may overwrite
// it; a copy stays valid.
func (r *Reader) Next() *Record {
	if r.given == len(r.run) {
		r.run, r.given = r.nextRun(), 0
		if len(r.run) == 0 {
			return nil
		}
	}
	r.given++
	return &r.run[r.given-1]
}

// nextRun returns as many available records of one thread as follow each other.
func (r *Reader) nextRun() []Record {
	for {
		r.settle()
		if len(r.heap) == 0 || r.heap[0].nextTime >= r.limit {
			return nil
		}
		s := r.heap[0]
		r.taken = true
		if len(s.decoded) > 0 {
			return r.rebase(s.take(r.ownUntil()))
		}
		if !r.load(s) {
			return r.rebase([]Record{{Time: s.nextTime, Thread: s.thread, Type: Gap}})
		}
	}
}

// rebase makes times count from where a ring's kept part begins.
func (r *Reader) rebase(run []Record) []Record {
	if dropped := r.file.Dropped; dropped != 0 {
		for i := range run {
			run[i].Time -= dropped
		}
	}
	return run
}

// ownUntil is the time before which the top stream's records are the next of all.
func (r *Reader) ownUntil() int64 {
	until := r.limit
	for _, other := range r.heap[1:min(3, len(r.heap))] {
		until = min(until, other.nextTime)
	}
	return until
}

// Consumed returns how many bytes of records have been loaded since the last call.
func (r *Reader) Consumed() int64 {
	n := r.consumed
	r.consumed = 0
	return n
}

// settle moves the stream that gave the last event to its new place.
func (r *Reader) settle() {
	if !r.taken {
		return
	}
	r.taken = false
	s := r.heap[0]
	switch {
	case !r.advance(s):
		heap.Pop(&r.heap)
		s.merging = false
		s.release()
	case len(r.heap) > 1:
		r.heap.sink()
	}
}

func (r *Reader) advance(s *stream) bool {
	more, malformed := s.advance()
	if malformed && len(s.payload) == s.chunk.length { // else the end of the file cut it
		r.damaged(int64(s.chunk.length), "the records at byte %d are malformed", s.chunk.offset)
	}
	return more
}

// load begins a stream's next chunk, and reports whether no event is missing before it.
func (r *Reader) load(s *stream) bool {
	b := s.queue[0]
	s.queue[0] = block{}
	s.queue = s.queue[1:]
	follows := !s.begun || b.sequence-s.chunk.sequence <= 1
	payload := b.snapshot
	if payload == nil {
		s.buffer = r.file.read(b.offset, b.length, s.buffer)
		payload = s.buffer
		if !r.intact(b, payload) {
			r.noteLost(b)
			payload = nil
			follows = false
		}
	}
	r.consumed += int64(len(payload))
	s.begin(b, payload, r.file.newDecoder)
	return follows
}
