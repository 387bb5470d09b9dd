package ledger

import (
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
	Unsure                  bool // the device may have been working for a part of the time
}

// Gap adds up the gaps of one place.
type Gap struct {
	GapPlace
	Count         uint64
	Time, Longest int64
}

// Gaps sorts the times in which a process had nothing offloaded. The zero value is ready.
type Gaps struct {
	All []*Gap // in the order of their first
	// First and Last are when the offloading began and ended, if Offloaded.
	First, Last int64
	Offloaded   bool

	byPlace    map[GapPlace]*Gap
	routineEnd int64                  // by the device's own times, if the last work was such a routine; else 0
	inRange    map[*model.Range]int64 // for how long each was open since Last, of those that have closed
}

// Add takes any span. A gap is selected with the span that ends it.
func (g *Gaps) Add(s *model.Span, selected bool) {
	if s.Kind == model.NamedRange {
		g.addRange(s)
	}
	if s.Region != nil || !s.Counts() {
		return
	}
	start, _ := s.OnHost()
	if s.Gap.After != nil && selected {
		g.addGap(s, start)
	}
	if !g.Offloaded || start < g.First {
		g.First, g.Offloaded = start, true
	}
	if g.Last, g.routineEnd = max(g.Last, s.End), 0; s.Has(model.DeviceTimed) {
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
	if _, known := g.inRange[s.Range]; s.End > g.Last && (known || len(g.inRange) < most) {
		g.inRange[s.Range] += s.End - max(s.Start, g.Last)
	}
}

func (g *Gaps) addGap(s *model.Span, start int64) {
	length, unsure := s.Gap.Time, s.Gap.Unsure
	if unsure && g.routineEnd != 0 {
		length, unsure = min(length, max(0, start-g.routineEnd)), false
	}
	place := GapPlace{s.Gap.After.Site, s.Site(), s.Gap.Stack, s.Stack, g.rangeOf(s, length), unsure}
	gap := g.byPlace[place]
	if gap == nil && len(g.All) >= maxGapPlaces {
		place = GapPlace{After: place.After, Before: place.Before, Unsure: unsure}
		gap = g.byPlace[place]
	}
	if gap == nil {
		if g.byPlace == nil {
			g.byPlace = map[GapPlace]*Gap{}
		}
		gap = &Gap{GapPlace: place}
		g.byPlace[place], g.All = gap, append(g.All, gap)
	}
	gap.Count, gap.Time, gap.Longest = gap.Count+1, gap.Time+length, max(gap.Longest, length)
}

// rangeOf is the innermost range that was open for most of a gap, or else the innermost around both its ends.
func (g *Gaps) rangeOf(s *model.Span, length int64) *model.Range {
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
	for r, open := range g.inRange {
		if 2*open > length && (around == nil || r.Index > around.Index) {
			around = r
		}
	}
	return around
}
