package compare

import (
	"maps"
	"slices"

	"omptel/internal/gate/baseline"
	"omptel/internal/text"
)

// checkPeaks compares each program's peak, or the highest where a program has
// a new name, and blames the site whose share of it changed most.
func (c *comparison) checkPeaks() {
	if !c.peakIsExact() {
		c.note("The peak depends on the schedule, and is compared only with a peak_bytes budget.")
		return
	}
	var excused uint64 // the growth at ignored sites
	for _, p := range c.ignored {
		if before, now := p.values(baseline.PeakBytes); now > before {
			excused += now - before
		}
	}
	hoisted := c.hoistedBytes()
	for _, program := range slices.Sorted(maps.Keys(c.next.Peaks)) {
		c.checkPeak(program, excused, hoisted)
	}
	if c.base.Overlapping || c.next.Overlapping {
		c.note("The peak leaves out the memory of regions that may overlap, which depends on the schedule. " +
			"A peak_bytes budget covers all of it.")
	}
}

// checkPeak lets a program's peak grow by the excused bytes, and with a note by the hoisted ones too.
func (c *comparison) checkPeak(program string, excused, hoisted uint64) {
	before, known := c.base.Peaks[program]
	if !known {
		before = highestPeak(c.base)
	}
	d := Delta{baseline.PeakBytes, before, c.next.Peaks[program]}
	grew := d.New > d.Base+excused+c.config.allowance(baseline.PeakBytes, d.Base)
	shrank := d.New < d.Base && d.New > 0 && (known || len(c.next.Peaks) == 1)
	var change *Change
	switch {
	case d.New > d.Base && d.New <= d.Base+excused+hoisted && hoisted > 0:
		c.note("The peak of %s rose by %s, to %s, because mappings that were there in turn are now there at once. "+
			"A peak_bytes budget limits it.", program, text.Bytes(d.New-d.Base), text.Bytes(d.New))
		return
	case grew && (!c.base.Overlapping || c.next.Overlapping):
		change = c.changeOf(&c.Regressions, c.peakSite(1), reasonPeak)
	case shrank && c.base.Overlapping == c.next.Overlapping && !c.anyFellBack():
		change = c.changeOf(&c.Improvements, c.peakSite(-1), reasonPeak)
	default:
		return
	}
	change.add(d)
	if c.test == "" {
		change.Message = "in " + program
	}
}

func highestPeak(b *baseline.Baseline) (highest uint64) {
	for _, peak := range b.Peaks {
		highest = max(highest, peak)
	}
	return highest
}

func (c *comparison) anyFellBack() bool {
	return slices.ContainsFunc(c.pairs, func(p pair) bool { return c.kernelStates[p.base] == onHost })
}

// hoistedBytes is how much sites hold at the peak in place of what others no longer allocate, after
// a hoist out of a loop or the fusing of kernels. One time's worth of each of those is all that either can need.
func (c *comparison) hoistedBytes() uint64 {
	var held, spared uint64
	for _, p := range c.pairs {
		before, now := p.values(baseline.AllocBytes)
		switch {
		case p.base == nil, c.tookOver[p.next]:
			held += value(p.next, baseline.PeakBytes)
		case now >= before, c.dependsOnSchedule(p), c.kernelStates[p.base] == onHost:
		case p.next == nil && c.kernelStates[p.base] == removed, p.next != nil && p.base.Count > 1:
			spared += (before - now) / max(p.base.Count, 1)
		}
	}
	return min(held, spared)
}

// peakSite returns the site whose share of the peak has risen most, or with a sign of -1 fallen most.
func (c *comparison) peakSite(sign int64) (site pair) {
	var most int64
	for _, p := range c.pairs {
		before, now := p.values(baseline.PeakBytes)
		if growth := sign * int64(now-before); growth > most {
			most, site = growth, p
		}
	}
	return site
}
