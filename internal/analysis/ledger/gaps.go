package ledger

import (
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
	"omptel/internal/source"
)

// maxGapPlaces bounds memory. Further gaps are known only by their two sites.
const maxGapPlaces = 1 << 15

// GapPlace is where in the program the devices waited for the host.
type GapPlace struct {
	After, Before           *source.Site
	AfterStack, BeforeStack *model.Stack
	Range                   *model.Range
	Unsure                  bool // a part of the time may be the device's work, or the runtime's
}

// Gap adds up the gaps of one place.
type Gap struct {
	GapPlace
	Count         uint64
	Time, Longest int64
	LongestFrom   int64
	MPI           []MPITime // the parts of Time

	next *Gap // that followed it last time; it spares most look-ups
}

// Gaps sorts the times in which a process had nothing offloaded. The zero value is ready.
type Gaps struct {
	All []*Gap // in the order of their first
	// First and Last are when the offloading began and ended, if Offloaded.
	First, Last int64
	Offloaded   bool

	sawNowait bool
	calls     idleCalls
	byPlace   map[GapPlace]*Gap
	last      *Gap
	// routineEnd is when the last work ended on the device, if it was a memory routine with device times; else 0.
	routineEnd int64
	inRange    map[*model.Range]int64 // for how long each was open since Last, of those that have closed
}

// Add takes any span. The filter selects a gap by its end, by either of its sites, and by its own range.
func (g *Gaps) Add(s *model.Span, filter *model.Filter) {
	switch s.Kind {
	case model.NamedRange:
		g.addRange(s)
	case model.MPI:
		g.calls.add(s)
	case model.Damaged:
		g.calls.clear()
	case model.Control:
		if s.Command != ompt.ControlFlush {
			g.calls.clear()
		}
	}
	if s.Region != nil || !s.Counts() {
		return
	}
	start, _ := s.OnHost()
	if s.Gap.After != nil {
		g.addGap(s, start, filter)
		g.calls.clear()
	}
	g.sawNowait = g.sawNowait || s.Creator != nil
	if !g.Offloaded || start < g.First {
		g.First = start
		g.Offloaded = true
	}
	g.Last = max(g.Last, s.End)
	g.routineEnd = 0
	if s.Has(model.DeviceTimed) {
		g.routineEnd = s.End
	}
	if len(g.inRange) > 0 {
		clear(g.inRange)
	}
}

func (g *Gaps) addRange(s *model.Span) {
	const most = 1 << 10
	if g.inRange == nil {
		g.inRange = map[*model.Range]int64{}
	}
	if _, known := g.inRange[s.Range]; s.End >= g.Last && (known || len(g.inRange) < most) {
		g.inRange[s.Range] += max(1, s.End-max(s.Start, g.Last))
	}
}

// extentOf takes out of a gap what is not the program's host code, or says that it cannot.
func (g *Gaps) extentOf(s *model.Span, start int64) (from, length int64, unsure bool) {
	length, unsure = s.Gap.Time, s.Gap.Unsure
	if unsure && g.routineEnd != 0 {
		length = min(length, max(0, start-g.routineEnd))
		unsure = false
	}
	from = start - length
	if s.Creator == nil {
		return from, length, unsure
	}
	// A deferred task waits for a thread of the runtime, or else perhaps for a host task
	// that it depends on. Before the first, the runtime starts those threads.
	delay := min(length, max(0, start-s.Creator.Time))
	if s.Order.Depends {
		return from, length, unsure || !g.sawNowait || delay > length/2
	}
	return from, length - delay, unsure || !g.sawNowait
}

func (g *Gaps) addGap(s *model.Span, start int64, filter *model.Filter) {
	from, length, unsure := g.extentOf(s, start)
	place := GapPlace{s.Gap.After.Site, s.Site(), s.Gap.Stack, s.Stack, g.rangeOf(s, length), unsure}
	if !filter.MatchAt(start, place.Before, place.Range) && !filter.MatchAt(start, place.After, place.Range) {
		return
	}
	if g.last == nil {
		g.last = new(Gap)
	}
	if next := g.last.next; next == nil || next.GapPlace != place {
		g.last.next = g.gapAt(place)
	}
	gap := g.last.next
	g.last = gap
	gap.Count++
	gap.Time += length
	if length >= gap.Longest {
		gap.Longest, gap.LongestFrom = length, from
	}
	for _, call := range g.calls.before(s) {
		part := min(call.Time, length)
		gap.MPI = addMPITime(gap.MPI, call.Caller, part)
		length -= part
	}
}

func (g *Gaps) gapAt(place GapPlace) *Gap {
	gap := g.byPlace[place]
	if gap == nil && len(g.All) >= maxGapPlaces {
		place = GapPlace{After: place.After, Before: place.Before, Unsure: place.Unsure}
		gap = g.byPlace[place]
	}
	if gap == nil {
		if g.byPlace == nil {
			g.byPlace = map[GapPlace]*Gap{}
		}
		gap = &Gap{GapPlace: place}
		g.byPlace[place] = gap
		g.All = append(g.All, gap)
	}
	return gap
}

// rangeOf is the innermost range that was open for most of a gap, or else the
// innermost that stayed open from end to end.
func (g *Gaps) rangeOf(s *model.Span, length int64) *model.Range {
	if s.Range == nil && len(g.inRange) == 0 {
		return nil
	}
	around, other := s.Range, s.Gap.Range
	for around != other && around != nil && other != nil {
		if around.Index > other.Index {
			around = around.Parent
		} else {
			other = other.Parent
		}
	}
	if around != other {
		around = nil
	}
	for around != nil && g.inRange[around] > 0 { // it has closed, and opened again
		around = around.Parent
	}
	for r, open := range g.inRange {
		if 2*open > length && (around == nil || r.Index > around.Index) {
			around = r
		}
	}
	return around
}
