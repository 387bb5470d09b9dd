package ledger

// stretch sums up a device's work from some time until the next stretch begins.
type stretch struct {
	from        int64
	used        bool
	first, last int64 // where its work begins and ends, if it is used
	busy        int64
	byClass     [2]int64 // for how long kernels ran, and copies
	gaps        uint64
	longestGap  int64
}

// reach notes that work begins at start, and no earlier than any before it.
func (s *stretch) reach(start int64) {
	if !s.used {
		s.used = true
		s.first, s.last = start, start
	} else if gap := start - s.last; gap > 0 {
		s.gaps++
		s.longestGap = max(s.longestGap, gap)
		s.last = start
	}
}

// take adds the part of some sorted work that lies before until, and returns the
// rest, still sorted. All of the work lies after what the stretch has.
func (s *stretch) take(work []interval, until int64) []interval {
	if len(work) == 0 {
		return work
	}
	covered := [2]int64{work[0].start, work[0].start}
	n := 0
	for ; n < len(work) && work[n].start < until; n++ {
		w := work[n]
		end := min(w.end, until)
		s.reach(w.start)
		s.busy += max(0, end-s.last)
		s.last = max(s.last, end)
		s.byClass[w.class] += max(0, end-max(w.start, covered[w.class]))
		covered[w.class] = max(covered[w.class], end)
	}
	for i := n - 1; i >= 0; i-- {
		if w := work[i]; w.end > until {
			n--
			work[n] = interval{until, w.end, w.class}
		}
	}
	return work[n:]
}

// cover adds work that lasts for the whole stretch, which ends at to.
func (s *stretch) cover(class int, to int64) {
	s.byClass[class] = to - s.from
	*s = stretch{from: s.from, used: true, first: s.from, last: to, busy: to - s.from, byClass: s.byClass}
}

// join appends the next stretch.
func (s *stretch) join(next stretch) {
	if !next.used {
		return
	}
	s.reach(next.first)
	s.last = next.last
	s.busy += next.busy
	s.gaps += next.gaps
	s.longestGap = max(s.longestGap, next.longestGap)
	s.byClass[kernels] += next.byClass[kernels]
	s.byClass[copies] += next.byClass[copies]
}

func (s *stretch) usage() *Usage {
	return &Usage{
		Busy: s.busy, Idle: s.last - s.first - s.busy, Gaps: s.gaps, LongestGap: s.longestGap,
		Overlap: s.byClass[kernels] + s.byClass[copies] - s.busy,
	}
}
