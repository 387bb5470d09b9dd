package correlate

import (
	"maps"
	"slices"

	"omptel/internal/model"
)

const (
	maxOpen    = 64 // spans on one thread
	maxThreads = 1 << 14
)

// thread is what is open on one thread of the program.
type thread struct {
	number      uint32
	open        []*pending // regions and operations, outermost first
	mpi         []*pending // its open calls of MPI, by their slots
	listing     *pending   // the region whose items are coming
	listed      []listedItem
	stacks      stacks
	within      *opening // the range of its next region, routine, task or host construct
	lastRange   *opening // the latest that it has begun and that is open
	loading     *loading
	waits       uint32 // the correlator's count at its last wait
	hasDeferred bool   // it has made a nowait region since its last wait

	hasBegunRegion bool // since its first record, or the last that are missing
}

// switchTo makes a thread the current one, and adds it if it is new.
func (c *Correlator) switchTo(number uint32) *thread {
	t := c.threads[number]
	if t == nil {
		if len(c.threads) >= maxThreads {
			c.dropThreads()
		}
		t = &thread{number: number}
		c.threads[number] = t
	}
	c.current = t
	return t
}

// dropThreads forgets the idle threads, and if that is not enough, the oldest.
func (c *Correlator) dropThreads() {
	maps.DeleteFunc(c.threads, func(_ uint32, t *thread) bool {
		return len(t.open) == 0 && t.loading == nil && t.within == nil && !slices.ContainsFunc(t.mpi, isOpen)
	})
	numbers := slices.Sorted(maps.Keys(c.threads))
	for _, number := range numbers[:max(0, len(numbers)-maxThreads/2)] {
		c.abandon(c.threads[number], c.End)
		delete(c.threads, number)
	}
}

func (t *thread) top() *pending {
	if len(t.open) == 0 {
		return nil
	}
	return t.open[len(t.open)-1]
}

// region returns the innermost open region.
func (t *thread) region() *pending {
	for i := len(t.open) - 1; i >= 0; i-- {
		if t.open[i].Kind.IsRegion() {
			return t.open[i]
		}
	}
	return nil
}

func (c *Correlator) push(t *thread, s *pending) {
	if len(t.open) >= maxOpen {
		t.open[0].referenced = true // s may be one of its operations
		c.close(t, 0, c.End, model.Unfinished)
	}
	t.open = append(t.open, s)
}

// index finds an open region or operation by the id that was stamped on it.
func (t *thread) index(id uint64, region bool) int {
	for i := len(t.open) - 1; i >= 0; i-- {
		if s := t.open[i]; s.pairID == id && s.Kind.IsRegion() == region {
			return i
		}
	}
	return -1
}

// find is index over all threads: a region's id may live in its task, which
// can go on in another thread.
func (c *Correlator) find(t *thread, id uint64, region bool) (*thread, int) {
	if id == 0 {
		return nil, -1
	}
	if i := t.index(id, region); i >= 0 {
		return t, i
	}
	var found *thread
	at := -1
	for _, other := range c.threads {
		if i := other.index(id, region); i >= 0 && (found == nil || other.number < found.number) {
			found, at = other, i
		}
	}
	return found, at
}

// close ends the span at index i, after those of its operations whose end never came.
func (c *Correlator) close(t *thread, i int, end int64, flags model.Flags) {
	s := t.open[i]
	if t.listing != nil {
		c.endItems(t)
	}
	for j := len(t.open) - 1; j > i; j-- {
		if t.open[j].region == s {
			c.close(t, j, end, model.Unfinished)
		}
	}
	if last := len(t.open) - 1; i == last {
		t.open = t.open[:last]
	} else {
		t.open = slices.Delete(t.open, i, i+1)
	}
	s.End = end
	s.Flags |= flags
	if s.Kind.IsRegion() {
		c.endRegion(s)
	} else {
		c.endOperation(s)
	}
}

// countUnmatched takes an end without a begin.
func (c *Correlator) countUnmatched(t *thread) {
	if !c.kept.mayLackBegins(t) {
		c.Unmatched++
	}
}

// abandon ends a thread's open spans as unfinished.
func (c *Correlator) abandon(t *thread, end int64) {
	for len(t.open) > 0 {
		c.close(t, len(t.open)-1, end, model.Unfinished)
	}
	for i := range t.mpi {
		c.abandonMPI(&t.mpi[i], end, !c.Closed)
	}
	c.endLoad(t)
}

// join notes that the thread has passed a barrier, or has waited for its tasks.
func (c *Correlator) join(t *thread, barrier bool) {
	if barrier {
		c.barriers++
	}
	c.endDrainingOf(t)
	c.waits++
	t.waits = c.waits
	t.hasDeferred = false
}

func (c *Correlator) order(t *thread) model.Order {
	return model.Order{Barriers: c.barriers, Thread: t.number, Waits: t.waits}
}
