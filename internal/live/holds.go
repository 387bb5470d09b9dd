package live

import (
	"slices"
	"sync"

	"omptel/emitter"
	"omptel/internal/pipeline"
)

// The readers for which a ring may have to wait.
const (
	traceReader = iota
	metricReader
	readerCount
)

// holds tells the recorder from which position on a ring's chunks are still needed, so that it
// drops only those that have been read.
type holds struct {
	tell func(position int64)

	mu   sync.Mutex
	from [readerCount]int64
}

func newHolds(tell func(int64)) *holds {
	return &holds{tell: tell, from: [...]int64{pipeline.NothingNeeded, pipeline.NothingNeeded}}
}

// set returns the reader's earlier position.
func (h *holds) set(reader int, position int64) (earlier int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	earlier = h.from[reader]
	h.from[reader] = position
	if h.tell != nil {
		h.tell(slices.Min(h.from[:]))
	}
	return earlier
}

func (h *holds) release(reader int) (earlier int64) { return h.set(reader, pipeline.NothingNeeded) }

// hold is called before the program goes on, for a reader that is about to start.
func (s *Session) hold(reader int, j *pipeline.Journal) {
	if !j.File.Status().Unmapped { // else nothing is read before the exit
		s.holds.set(reader, 0)
	}
}

// following says how a reader follows the journal.
func (s *Session) following(reader int, caughtUp func(int64), overtaken func()) pipeline.Live {
	needs := func(position int64) { s.holds.set(reader, position) }
	return pipeline.Live{Now: s.Now, Exiting: s.exiting, CaughtUp: caughtUp, Needs: needs, Overtaken: overtaken}
}

// unheldQueue lets the ring go on while the traces wait for their receiver, which must never hold up the program.
type unheldQueue struct {
	emitter.Queue
	holds *holds
}

func (q unheldQueue) WaitForRoom(interrupt <-chan struct{}) bool {
	atOnce := make(chan struct{})
	close(atOnce)
	if q.Queue.WaitForRoom(atOnce) {
		return true
	}
	held := q.holds.release(traceReader)
	defer q.holds.set(traceReader, held)
	return q.Queue.WaitForRoom(interrupt)
}
