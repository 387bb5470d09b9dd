package emitter

import (
	"cmp"
	"math"
	"slices"
)

// budget spends the span limit across a run whose length is not known: a
// quarter on the first segments, a quarter at growing intervals, and the rest
// at the end, on the segments with the slowest regions and an even spread of
// the others. A run that fits the limit is sent whole.
type budget struct {
	limit     int // 0 is none
	spent     int
	next, gap int        // the number of the next segment to send at once, and the step to it
	held      []*segment // by number
	ranked    []*segment // the same, by slowerFirst
	heldSpans int
}

func (b *budget) allows(n int) bool { return b.limit == 0 || b.spent+n <= b.limit }

// offer sends a segment, holds it or drops it, and returns one whose memory is free, if any.
func (b *budget) offer(s *segment, send func(*segment)) (done *segment) {
	const growth = 8 // so that a few segments reach far into a long run
	early := b.limit == 0 || b.spent+s.selected <= b.limit/4 && len(b.held) == 0
	switch {
	case s.selected == 0:
		return s
	case early || s.number >= b.next && b.spent+s.selected <= b.limit/2:
		if !early {
			b.gap *= growth
		}
		b.next = s.number + b.gap
		b.spent += s.selected
		send(s)
		if dropped := b.dropExcess(); dropped != nil {
			dropped.items = nil
		}
		return s
	}
	// A held segment may wait until the exit, so it must not keep a larger one's buffer.
	if s.selected < len(s.items) || s.selected < cap(s.items)/2 {
		s.items = slices.Clone(slices.DeleteFunc(s.items, func(it item) bool { return !it.selected }))
	}
	b.hold(s)
	return b.dropExcess()
}

// dropExcess drops held segments until the rest fit the limit, and returns the last one dropped, if any.
func (b *budget) dropExcess() (done *segment) {
	for len(b.held) > 0 && !b.allows(b.heldSpans) {
		if done != nil {
			done.items = nil // only the last one's memory is used again
		}
		done = b.drop(b.leastUseful())
	}
	return done
}

func slowerFirst(a, b *segment) int {
	return cmp.Or(cmp.Compare(b.longest, a.longest), cmp.Compare(a.number, b.number))
}

func (b *budget) rank(s *segment) int {
	rank, _ := slices.BinarySearchFunc(b.ranked, s, slowerFirst)
	return rank
}

func (b *budget) hold(s *segment) {
	b.held = append(b.held, s)
	b.ranked = slices.Insert(b.ranked, b.rank(s), s)
	b.heldSpans += s.selected
}

func (b *budget) drop(i int) *segment {
	s := b.held[i]
	rank := b.rank(s)
	b.held = slices.Delete(b.held, i, i+1)
	b.ranked = slices.Delete(b.ranked, rank, rank+1)
	b.heldSpans -= s.selected
	return s
}

// leastUseful spares the slowest third and the newest, and of the rest picks
// the one whose neighbours are closest.
func (b *budget) leastUseful() int {
	newest := len(b.held) - 1
	firstUnspared := b.ranked[min((len(b.held)+2)/3, newest)]
	least, smallest := newest, math.MaxInt
	before := 0 // the number of the segment before s
	for i, s := range b.held[:newest] {
		hole := b.held[i+1].number - before
		spared := slowerFirst(s, firstUnspared) < 0
		if !spared && (hole < smallest || hole == smallest && slowerFirst(s, b.held[least]) < 0) {
			least, smallest = i, hole
		}
		before = s.number
	}
	return least
}

// release sends the segments that were held.
func (b *budget) release(send func(*segment)) {
	for _, s := range b.held {
		b.spent += s.selected
		send(s)
	}
	b.held, b.ranked = nil, nil
	b.heldSpans = 0
}
