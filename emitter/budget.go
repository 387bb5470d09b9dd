package emitter

import (
	"cmp"
	"slices"
)

// budget spends the span limit across a run whose length is not known: a
// quarter on the first segments, a quarter at growing intervals, and the rest
// at the end, on the segments with the slowest regions and an even spread of
// the others. A run that fits the limit is sent whole.
type budget struct {
	limit     int // 0 is none
	spent     int
	next, gap int // the number of the next segment to send at once, and the step to it
	held      []*segment
	heldSpans int
}

func (b *budget) allows(n int) bool { return b.limit == 0 || b.spent+n <= b.limit }

// offer sends a segment, holds it or drops it, and returns one whose memory is free, if any.
func (b *budget) offer(s *segment, send func(*segment)) (done *segment) {
	const growth = 4
	early := b.limit == 0 || b.spent+s.selected <= b.limit/4 && len(b.held) == 0
	switch {
	case s.selected == 0:
		return s
	case early || s.number >= b.next && b.spent+s.selected <= b.limit/2 && b.allows(b.heldSpans+s.selected):
		if !early {
			b.gap *= growth
		}
		b.next = s.number + b.gap
		b.spent += s.selected
		send(s)
		return s
	}
	// It may wait until the exit, so it must not keep the room that it took over from a larger one.
	if s.selected < len(s.items) || s.selected < cap(s.items)/2 {
		s.items = slices.Clone(slices.DeleteFunc(s.items, func(it item) bool { return !it.selected }))
	}
	b.held, b.heldSpans = append(b.held, s), b.heldSpans+s.selected
	for len(b.held) > 0 && !b.allows(b.heldSpans) {
		if done != nil {
			done.items = nil // only the last one's memory is used again
		}
		i := b.leastUseful()
		done = b.held[i]
		b.held, b.heldSpans = slices.Delete(b.held, i, i+1), b.heldSpans-done.selected
	}
	return done
}

// leastUseful spares the slowest third and the newest, and of the rest picks
// the one whose neighbours are closest.
func (b *budget) leastUseful() int {
	order := make([]int, len(b.held))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(b.held[j].longest, b.held[i].longest) })
	hole := func(i int) int {
		switch i {
		case len(b.held) - 1:
			return 1 << 62
		case 0:
			return b.held[1].number
		}
		return b.held[i+1].number - b.held[i-1].number
	}
	candidates := order[min((len(order)+2)/3, len(order)-1):]
	return slices.MinFunc(candidates, func(i, j int) int { return cmp.Compare(hole(i), hole(j)) })
}

// release sends the segments that were held.
func (b *budget) release(send func(*segment)) {
	for _, s := range b.held {
		b.spent += s.selected
		send(s)
	}
	b.held, b.heldSpans = nil, 0
}
