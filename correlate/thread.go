package correlate

import (
	"encoding/binary"
	"maps"
	"slices"
)

const (
	maxOpen    = 64 // spans on one thread
	maxThreads = 1 << 14
)

// thread is what is open on one thread of the program.
type thread struct {
	number   uint32
	open     []*Span  // regions and operations, outermost first
	stack    []uint32 // for the next region or task
	waits    uint32
	deferred bool // it has made a nowait region since its last wait
}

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
	maps.DeleteFunc(c.threads, func(_ uint32, t *thread) bool { return len(t.open) == 0 })
	numbers := slices.Sorted(maps.Keys(c.threads))
	for _, number := range numbers[:max(0, len(numbers)-maxThreads/2)] {
		c.abandon(c.threads[number], 0, c.End)
		delete(c.threads, number)
	}
}

func (t *thread) top() *Span {
	if len(t.open) == 0 {
		return nil
	}
	return t.open[len(t.open)-1]
}

// region returns the innermost open region.
func (t *thread) region() *Span {
	for i := len(t.open) - 1; i >= 0; i-- {
		if t.open[i].Kind.IsRegion() {
			return t.open[i]
		}
	}
	return nil
}

func (c *Correlator) push(t *thread, s *Span) {
	if len(t.open) >= maxOpen {
		t.open[0].Flags |= shared // s may be one of its operations
		c.close(t, 0, c.End, Unfinished)
	}
	t.open = append(t.open, s)
}

// index finds an open region or operation by the id that was stamped on it.
func (t *thread) index(key uint64, region bool) int {
	for i := len(t.open) - 1; i >= 0; i-- {
		if s := t.open[i]; s.key == key && s.Kind.IsRegion() == region {
			return i
		}
	}
	return -1
}

// find is index over all threads: with LLVM's PR 156020 a region lives in its
// task, which may go on in another thread.
func (c *Correlator) find(t *thread, key uint64, region bool) (*thread, int) {
	if key == 0 {
		return nil, -1
	}
	if i := t.index(key, region); i >= 0 {
		return t, i
	}
	var found *thread
	at := -1
	for _, other := range c.threads {
		if i := other.index(key, region); i >= 0 && (found == nil || other.number < found.number) {
			found, at = other, i
		}
	}
	return found, at
}

// close ends the span at index i, after those of its operations whose end never came.
func (c *Correlator) close(t *thread, i int, end int64, flags Flags) {
	s := t.open[i]
	for j := len(t.open) - 1; j > i; j-- {
		if t.open[j].Region == s {
			c.close(t, j, end, Unfinished)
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

// abandon ends a thread's spans from index from on as unfinished.
func (c *Correlator) abandon(t *thread, from int, end int64) {
	for len(t.open) > from {
		c.close(t, len(t.open)-1, end, Unfinished)
	}
}

func (t *thread) takeStack() []uint32 {
	stack := t.stack
	t.stack = nil
	return stack
}

func parseStack(text []byte) []uint32 {
	stack := make([]uint32, len(text)/4)
	for i := range stack {
		stack[i] = binary.LittleEndian.Uint32(text[4*i:])
	}
	return stack
}

// join notes that the thread has passed a barrier, or has waited for its tasks.
func (c *Correlator) join(t *thread, barrier bool) {
	if barrier {
		c.barriers++
	}
	c.waits++
	t.waits, t.deferred = c.waits, false
}

func (c *Correlator) order(t *thread) Order {
	return Order{Barriers: c.barriers, Thread: t.number, Waits: t.waits}
}
