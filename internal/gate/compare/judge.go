package compare

import (
	"cmp"
	"slices"

	"omptel/internal/gate/baseline"
)

// shift is how much of a metric a site gained or lost that no move explains yet.
type shift struct {
	pair
	Delta
	left  uint64
	donor *shift // of a gain: the first loss that it has taken from
}

// judge sorts one metric's changes into moves, regressions and improvements.
// An improvement at one site excuses growth at another only if the work can
// have moved there, so it hides no regression.
func (c *comparison) judge(m baseline.Metric) {
	var gains, losses []*shift
	total := c.addTotal(m)
	for _, p := range c.pairs {
		d, exact := c.exactCounts(p, m)
		if !exact {
			continue
		}
		switch {
		case c.fates[p.base] == onHost: // that has been reported, and is no improvement
		case d.New > d.Base:
			gains = append(gains, &shift{pair: p, Delta: d, left: d.distance()})
		case d.New < d.Base:
			losses = append(losses, &shift{pair: p, Delta: d, left: d.distance()})
		}
	}
	c.findMoves(gains, losses)
	for _, gain := range gains {
		switch {
		case gain.left == 0:
			change := c.changeOf(&c.Moved, gain.pair, reasonMoved)
			change.add(gain.Delta)
			change.Message = cmp.Or(change.Message, "takes work over from "+gain.donor.site().Label())
			c.tookOver[gain.next] = c.tookOver[gain.next] || m == baseline.AllocBytes
		// A new site has no past, so its tolerance is a share of the total.
		case gain.left > c.config.allowance(m, cmp.Or(gain.Base, total)):
			change := c.changeOf(&c.Regressions, gain.pair, reasonGrew)
			change.add(gain.Delta)
			switch {
			case gain.base == nil:
				change.Message = "a new site"
			case m == baseline.Kernels:
			case c.dependsOnSchedule(gain.pair) && hasMost(gain.pair), gain.next.Scheduled && !c.next.Observed:
				change.Message = "the schedule decides these counts; each is the most that any gives"
			case gain.base.Scheduled:
				change.Message = "the schedule decides these counts; the baseline's is the most that any gives"
			}
		}
	}
	for _, loss := range losses {
		c.judgeLoss(loss)
	}
}

func (c *comparison) judgeLoss(loss *shift) {
	switch {
	case loss.left == 0:
		c.changeOf(&c.Moved, loss.pair, reasonMoved).add(loss.Delta)
	case c.mayHaveFallenBack(loss) && loss.left == loss.Base:
		change := c.changeOf(&c.Regressions, loss.pair, reasonVanished)
		change.add(loss.Delta)
		change.Message = "this kernel no longer runs on a device; without the binary's table of kernels, omptel cannot tell whether it was deleted"
		change.weight = vanishedWeight
	case loss.Metric == baseline.Kernels && c.newlyConditional(loss.pair):
		change := c.changeOf(&c.Regressions, loss.pair, reasonVanished)
		change.add(loss.Delta)
		change.Message = "this kernel has a new if or device clause, so the launches that it lost may now run on the host"
		change.weight = vanishedWeight
	case c.changes[changeKey{&c.Regressions, loss.key(), reasonVanished}] != nil:
	case loss.next != nil && loss.next.HasIf && value(loss.next, baseline.Kernels) < value(loss.base, baseline.Kernels):
		c.note("%s has fewer launches, and an if clause. That is no improvement if the others now run on the host, which omptel cannot see.",
			loss.next.Label())
	case loss.next == nil && c.fates[loss.base] == removed:
		change := c.changeOf(&c.Improvements, loss.pair, reasonRemoved)
		change.add(loss.Delta)
		change.Message = "this kernel was removed from the program"
	default:
		change := c.changeOf(&c.Improvements, loss.pair, reasonShrank)
		if change.add(loss.Delta); loss.next == nil {
			change.Message = "this site is gone"
		}
	}
}

func (c *comparison) mayHaveFallenBack(loss *shift) bool {
	return loss.Metric == baseline.Kernels && loss.New == 0 && c.fates[loss.base] == untold
}

// newlyConditional reports whether a kernel's if or device clause is new or changed. A region that such a
// clause keeps on the host sends no event. An older baseline has no clauses, so there any if may be new.
func (c *comparison) newlyConditional(p pair) bool {
	if p.next == nil || p.next.Placement == "" || p.next.Placement == p.base.Placement {
		return false
	}
	return p.next.HasIf || c.base.ExitStatuses != nil
}

// donors is a queue of losses.
type donors []*shift

// loan is what a gain took from a loss.
type loan struct {
	from   *shift
	amount uint64
}

// give covers as much of a gain as it can from the first donors that may. It
// drops those that are used up, so that all gains together pass each donor once.
func (d *donors) give(gain *shift, may func(loss *shift) bool) (loans []loan) {
	for d != nil && len(*d) > 0 && gain.left > 0 && may((*d)[0]) {
		loss := (*d)[0]
		amount := min(loss.left, gain.left)
		loss.left, gain.left, loans = loss.left-amount, gain.left-amount, append(loans, loan{loss, amount})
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

func functionAt(s *baseline.Site) baseline.Place {
	place := s.Blamed()
	place.Line = 0
	return place
}

func always(*shift) bool { return true }

// findMoves takes each gain that losses can cover whole out of those losses.
func (c *comparison) findMoves(gains, losses []*shift) {
	classes, balance := map[donorClass]*donors{}, int64(0)
	for _, s := range slices.Concat(gains, losses) {
		balance += int64(s.New - s.Base)
	}
	// Those that ran most often come first, for the search for a hoist.
	for _, loss := range slices.SortedStableFunc(slices.Values(losses), func(a, b *shift) int { return cmp.Compare(b.base.Count, a.base.Count) }) {
		at, gone := functionAt(loss.site()), loss.next == nil
		in := []donorClass{{amount: loss.left}, {place: at}, {any: true}}
		if gone {
			in = append(in, donorClass{removed: true}, donorClass{removed: true, place: at})
		}
		for _, class := range in {
			if class.onlyForNew = c.mayHaveFallenBack(loss); classes[class] == nil {
				classes[class] = new(donors)
			}
			*classes[class] = append(*classes[class], loss)
		}
	}
	take := func(gain *shift, class donorClass, may func(*shift) bool) []loan {
		loans := classes[class].give(gain, may)
		if class.onlyForNew = true; gain.Base == 0 {
			loans = append(loans, classes[class].give(gain, may)...)
		}
		return loans
	}
	for _, gain := range gains {
		take(gain, donorClass{amount: gain.left}, always)
	}

	// The small gains come first, so that one which cannot be covered takes nothing that they need.
	var failed []loan
	for _, gain := range slices.SortedStableFunc(slices.Values(gains), func(a, b *shift) int { return cmp.Compare(a.left, b.left) }) {
		var loans []loan
		at, runsNoMore := functionAt(gain.site()), gain.base == nil || gain.next.Count <= gain.base.Count
		if gain.base == nil { // it replaces a construct
			loans = append(take(gain, donorClass{place: at}, always), take(gain, donorClass{removed: true}, always)...)
		} else if runsNoMore { // a neighbour was fused into it
			loans = take(gain, donorClass{removed: true, place: at}, always)
		}
		loans = append(loans, take(gain, donorClass{any: true}, func(loss *shift) bool {
			hoisted := gain.Metric != baseline.Kernels && runsNoMore && gain.next.Count < loss.base.Count
			return hoisted || balance == 0
		})...)
		if gain.left > 0 {
			gain.left, failed = gain.distance(), append(failed, loans...)
		}
	}
	for _, l := range failed {
		l.from.left += l.amount
	}
}
