package compare

import (
	"cmp"

	"omptel/internal/gate/baseline"
)

// difference is a site's gain or loss of one metric.
type difference struct {
	pair
	Delta
	left  uint64      // how much of it no move explains yet
	donor *difference // of a gain: the first loss that it has taken from
}

// judge sorts one metric's changes into moves, regressions and improvements.
// An improvement at one site excuses growth at another only if the work can
// have moved there, so it hides no regression.
func (c *comparison) judge(m baseline.Metric) {
	var gains, losses []*difference
	total := c.addTotal(m)
	for _, p := range c.pairs {
		switch d, exact := c.exactCounts(p, m); {
		case !exact:
		case c.kernelStates[p.base] == onHost: // that has been reported, and is no improvement
		case d.New > d.Base:
			gains = append(gains, &difference{pair: p, Delta: d, left: d.distance()})
		case d.New < d.Base:
			losses = append(losses, &difference{pair: p, Delta: d, left: d.distance()})
		}
	}
	c.findMoves(gains, losses)
	for _, gain := range gains {
		c.judgeGain(gain, total)
	}
	for _, loss := range losses {
		c.judgeLoss(loss)
	}
}

// record adds a difference to its site's change in a list, and returns that change.
func (c *comparison) record(list *[]*Change, d *difference, reason string) *Change {
	change := c.changeOf(list, d.pair, reason)
	change.add(d.Delta)
	return change
}

// judgeGain takes the base's total of the metric. A new site has no past, so its tolerance is a share of that.
func (c *comparison) judgeGain(gain *difference, total uint64) {
	if gain.left == 0 {
		change := c.record(&c.Moved, gain, reasonMoved)
		change.Message = cmp.Or(change.Message, "takes work over from "+gain.donor.site().Label())
		if gain.Metric == baseline.AllocBytes {
			c.tookOver[gain.next] = true
		}
		return
	}
	if gain.left <= c.config.allowance(gain.Metric, cmp.Or(gain.Base, total)) {
		return
	}
	change := c.record(&c.Regressions, gain, reasonGrew)
	switch {
	case gain.base == nil:
		change.Message = "a new site"
	case gain.Metric == baseline.Kernels:
	case c.dependsOnSchedule(gain.pair) && hasMost(gain.pair), gain.next.Scheduled && !c.next.Observed:
		change.Message = "the schedule decides these counts; each is the most that any gives"
	case gain.base.Scheduled:
		change.Message = "the schedule decides these counts; the baseline's is the most that any gives"
	}
}

func (c *comparison) judgeLoss(loss *difference) {
	vanished := func(message string) {
		change := c.record(&c.Regressions, loss, reasonVanished)
		change.Message = message
		change.weight = vanishedWeight
	}
	launchesBefore, launchesNow := loss.values(baseline.Kernels)
	switch {
	case loss.left == 0:
		c.record(&c.Moved, loss, reasonMoved)
	case c.mayHaveFallenBack(loss) && loss.left == loss.Base:
		vanished("this kernel no longer runs on a device; " +
			"without the binary's table of kernels, omptel cannot tell whether it was deleted")
	case loss.Metric == baseline.Kernels && c.newlyConditional(loss.pair):
		vanished("this kernel has a new if or device clause, so the launches that it lost may now run on the host")
	case c.changes[changeKey{&c.Regressions, loss.key(), reasonVanished}] != nil: // it went with the launches
	case loss.next != nil && loss.next.HasIf && launchesNow < launchesBefore:
		c.note("%s has fewer launches, and an if clause. "+
			"That is no improvement if the others now run on the host, which omptel cannot see.", loss.next.Label())
	case loss.next == nil && c.kernelStates[loss.base] == removed:
		c.record(&c.Improvements, loss, reasonRemoved).Message = "this kernel was removed from the program"
	case loss.next == nil:
		c.record(&c.Improvements, loss, reasonShrank).Message = "this site is gone"
	default:
		c.record(&c.Improvements, loss, reasonShrank)
	}
}

func (c *comparison) mayHaveFallenBack(loss *difference) bool {
	return loss.Metric == baseline.Kernels && loss.New == 0 && c.kernelStates[loss.base] == goneOrOnHost
}

// newlyConditional reports whether a kernel's if or device clause is new or changed. A region that such a
// clause keeps on the host sends no event. An older baseline has no clauses, so there any if may be new.
func (c *comparison) newlyConditional(p pair) bool {
	if p.next == nil || p.next.Placement == "" || p.next.Placement == p.base.Placement {
		return false
	}
	return p.next.HasIf || c.base.ExitStatuses != nil
}
