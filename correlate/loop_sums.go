package correlate

import (
	"omptel/internal/journal"
	"omptel/internal/model"
)

// sums adds up the times of a loop's turns. The latest whole turn is kept
// apart, so that the loop's last spans have their true times.
type sums struct {
	*turn
	current, kept turnTimes

	turns      uint64
	start, end int64   // of the summed turns
	offsets    []int64 // for each step, the sum of its times from the end of the turn before
	extremes   []extreme
}

// turnTimes is what tells one turn from another.
type turnTimes struct {
	times []int64 // of its steps so far
	shift uint64  // of its ids, from those of the turn that was learned
}

// extreme is what is known of one of the turn's spans beside its sums.
type extreme struct {
	model.Repeat
	slowestTurn uint64
	deviceEnd   *int64 // of the latest work on its device; nil if it is no such work
}

func newSums(t *turn) *sums {
	n := len(t.steps)
	s := &sums{turn: t, start: t.steps[n-1].Time, end: t.steps[n-1].Time, offsets: make([]int64, n), extremes: make([]extreme, len(t.spans))}
	s.current.times, s.kept.times = make([]int64, 0, n), make([]int64, 0, n)
	ends := map[int32]*int64{}
	for i, span := range t.spans {
		if span.device == model.NoDevice {
			continue
		}
		if ends[span.device] == nil {
			ends[span.device] = new(int64)
		}
		s.extremes[i].deviceEnd, *ends[span.device] = ends[span.device], t.steps[span.end].Time
	}
	return s
}

// absorb takes a record if it is the loop's next.
func (s *sums) absorb(r *journal.Record) bool {
	now := &s.current
	step := &s.steps[len(now.times)]
	if len(now.times) == 0 {
		now.shift = r.Fields[0] - step.Fields[0]
	}
	if !step.isRepeatedBy(r, now.shift) {
		return false
	}
	if now.times = append(now.times, r.Time); len(now.times) == len(s.steps) {
		s.endTurn()
	}
	return true
}

func (s *sums) absorbTimes(times []int64) {
	for now := &s.current; len(times) > 0; {
		n := min(len(times), len(s.steps)-len(now.times))
		if now.times, times = append(now.times, times[:n]...), times[n:]; len(now.times) == len(s.steps) {
			s.endTurn()
		}
	}
}

// endTurn expects the next turn's ids to rise as this one's did.
func (s *sums) endTurn() {
	if len(s.kept.times) > 0 {
		s.add(s.kept.times)
	}
	s.kept, s.current = s.current, turnTimes{s.kept.times[:0], 2*s.current.shift - s.kept.shift}
}

func (s *sums) add(times []int64) {
	for i, time := range times {
		s.offsets[i] += time - s.end
	}
	for i, span := range s.spans {
		e, start, end := &s.extremes[i], times[span.begin], times[span.end]
		if span.outermost {
			if end-start > e.Slowest {
				e.Slowest, e.slowestTurn = end-start, s.turns
			}
			e.LongestGap, s.end = max(e.LongestGap, start-s.end), end
		}
		if e.deviceEnd != nil {
			if idle := start - *e.deviceEnd; idle > 0 {
				e.Idles, e.LongestIdle = e.Idles+1, max(e.LongestIdle, idle)
			}
			e.LastEnd, *e.deviceEnd = end, end
		}
	}
	s.turns++
}

// summed returns the times of a turn that lasts as long as all the summed ones, as does each of its parts.
func (s *sums) summed() []int64 {
	times := make([]int64, len(s.offsets))
	for i, offset := range s.offsets {
		times[i] = s.start + offset
	}
	return times
}

// repeats describes that turn's spans, in the order in which they end.
func (s *sums) repeats(firstID uint64) []model.Repeat {
	repeats := make([]model.Repeat, len(s.spans))
	for i, e := range s.extremes {
		e.Turns, e.SlowestID = s.turns, firstID+e.slowestTurn*uint64(len(s.spans))+s.spans[i].number
		repeats[i] = e.Repeat
	}
	return repeats
}
