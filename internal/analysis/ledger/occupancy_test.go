package ledger

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"omptel/internal/model"
)

func TestOccupancyIsTheUnion(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var regions []model.Span
		open := map[int64]bool{}
		for range 20 {
			start := random.Int64N(300)
			regions = append(regions, model.Span{Kind: model.Target, Start: start, End: start + random.Int64N(30)})
			for at := start; at < regions[len(regions)-1].End; at++ {
				open[at] = true
			}
		}
		if random.IntN(2) == 0 { // a nowait region may be handed on late, so any order must do
			slices.SortFunc(regions, func(a, b model.Span) int { return cmp.Compare(a.End, b.End) })
		}
		var o Occupancy
		for i := range regions {
			o.Add(&regions[i], true)
		}
		if o.Time() != int64(len(open)) || o.LowerBound {
			t.Fatalf("got %d ns (lower bound: %t), want exactly %d", o.Time(), o.LowerBound, len(open))
		}
	}
}

func TestOccupancyUnderALongRegion(t *testing.T) {
	const short = 2 * maxOpenPeriods // regions of 1 ns, one every 2 ns
	for _, start := range []int64{0, 1001} {
		var o Occupancy
		for i := range int64(short) {
			o.Add(&model.Span{Kind: model.Target, Start: 2 * i, End: 2*i + 1}, true)
		}
		if len(o.periods) > maxOpenPeriods {
			t.Errorf("%d periods are kept", len(o.periods))
		}
		o.Add(&model.Span{Kind: model.Target, Start: start, End: 2 * short}, true)
		truth := 2*short - start/2
		if got := o.Time(); o.LowerBound != (start > 0) || got > truth || got < 2*short-start {
			t.Errorf("from %d: got %d ns (lower bound: %t) of %d", start, got, o.LowerBound, truth)
		}
	}
}
