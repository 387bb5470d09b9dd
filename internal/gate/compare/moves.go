package compare

// This file finds the work that has moved from one site to another. A gain takes from the losses
// that it may have come from, and is a move only if they cover all of it.

import (
	"cmp"
	"slices"

	"omptel/internal/gate/baseline"
)

// donors is a queue of losses.
type donors []*difference

// loan is what a gain took from a loss. It is given back if the gain cannot be covered whole.
type loan struct {
	from   *difference
	amount uint64
}

// give covers as much of a gain as it can from the first donors that may. It
// drops those that are used up, so that all gains together pass each donor once.
func (d *donors) give(gain *difference, may func(loss *difference) bool) (loans []loan) {
	for d != nil && len(*d) > 0 && gain.left > 0 && may((*d)[0]) {
		loss := (*d)[0]
		amount := min(loss.left, gain.left)
		loss.left -= amount
		gain.left -= amount
		loans = append(loans, loan{loss, amount})
		if amount > 0 {
			gain.donor = cmp.Or(gain.donor, loss)
		}
		if loss.left == 0 {
			*d = (*d)[1:]
		}
	}
	return loans
}

// donorClass is what a gain looks its donors up by. Only some of its fields are set at a time.
type donorClass struct {
	amount  uint64
	place   baseline.Place // without a line
	removed bool
	any     bool
	// A kernel that may have left the device is not excused by more launches of an old one.
	onlyForNew bool
}

// donorIndex has each loss under every class that it belongs to.
type donorIndex map[donorClass]*donors

func (c *comparison) indexDonors(losses []*difference) donorIndex {
	index := donorIndex{}
	// Those that ran most often come first, for the search for a hoist.
	byCount := func(a, b *difference) int { return cmp.Compare(b.base.Count, a.base.Count) }
	for _, loss := range slices.SortedStableFunc(slices.Values(losses), byCount) {
		at := functionAt(loss.site())
		classes := []donorClass{{amount: loss.left}, {place: at}, {any: true}}
		if loss.next == nil {
			classes = append(classes, donorClass{removed: true}, donorClass{removed: true, place: at})
		}
		for _, class := range classes {
			class.onlyForNew = c.mayHaveFallenBack(loss)
			if index[class] == nil {
				index[class] = new(donors)
			}
			*index[class] = append(*index[class], loss)
		}
	}
	return index
}

// take covers a gain from the donors of one class.
func (x donorIndex) take(gain *difference, class donorClass, may func(loss *difference) bool) []loan {
	loans := x[class].give(gain, may)
	if gain.Base == 0 {
		class.onlyForNew = true
		loans = append(loans, x[class].give(gain, may)...)
	}
	return loans
}

// cover takes from the likeliest donors first. If the metric's total is unchanged, any loss will do.
func (x donorIndex) cover(gain *difference, sameTotal bool) (loans []loan) {
	at := functionAt(gain.site())
	runsNoMoreOften := gain.base == nil || gain.next.Count <= gain.base.Count
	if gain.base == nil { // it replaces a construct
		loans = x.take(gain, donorClass{place: at}, always)
		loans = append(loans, x.take(gain, donorClass{removed: true}, always)...)
	} else if runsNoMoreOften { // a neighbour was fused into it
		loans = x.take(gain, donorClass{removed: true, place: at}, always)
	}
	return append(loans, x.take(gain, donorClass{any: true}, func(loss *difference) bool {
		hoisted := gain.Metric != baseline.Kernels && runsNoMoreOften && gain.next.Count < loss.base.Count
		return hoisted || sameTotal
	})...)
}

func functionAt(s *baseline.Site) baseline.Place {
	place := s.Blamed()
	place.Line = 0
	return place
}

func always(*difference) bool { return true }

// findMoves takes each gain that losses can cover whole out of those losses.
func (c *comparison) findMoves(gains, losses []*difference) {
	var balance int64
	for _, d := range slices.Concat(gains, losses) {
		balance += int64(d.New - d.Base)
	}
	index := c.indexDonors(losses)
	for _, gain := range gains {
		index.take(gain, donorClass{amount: gain.left}, always)
	}

	// The small gains come first, so that one which cannot be covered takes nothing that they need.
	bySize := func(a, b *difference) int { return cmp.Compare(a.left, b.left) }
	var failed []loan
	for _, gain := range slices.SortedStableFunc(slices.Values(gains), bySize) {
		loans := index.cover(gain, balance == 0)
		if gain.left > 0 {
			gain.left = gain.distance()
			failed = append(failed, loans...)
		}
	}
	for _, l := range failed {
		l.from.left += l.amount
	}
}
