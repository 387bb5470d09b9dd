package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/perf/benchmath"

	"omptel/internal/gate/baseline"
	"omptel/internal/text"
)

// checkPeaks compares each program's peak, or the highest where a program has
// a new name, and blames the site whose share of it changed most.
func (c *comparison) checkPeaks(all []pair) {
	const m = baseline.PeakBytes
	var excused uint64 // the growth at ignored sites
	for _, p := range all {
		if before, now := value(p.base, m), value(p.next, m); now > before && !slices.Contains(c.pairs, p) {
			excused += now - before
		}
	}
	highest, hoisted := slices.Max(append(slices.Collect(maps.Values(c.base.Peaks)), 0)), c.hoistedBytes()
	for _, program := range slices.Sorted(maps.Keys(c.next.Peaks)) {
		before, known := c.base.Peaks[program]
		if !known {
			before = highest
		}
		d := Delta{m, before, c.next.Peaks[program]}
		var change *Change
		switch {
		case d.New > d.Base && d.New <= d.Base+excused+hoisted && hoisted > 0:
			c.note("The peak of %s rose by %s, to %s, because mappings that came and went in a loop now stay. A peak_bytes budget limits it.",
				program, text.Bytes(d.New-d.Base), text.Bytes(d.New))
			continue
		case d.New > d.Base+excused+c.config.allowance(m, d.Base) && (!c.base.Overlapping || c.next.Overlapping):
			change = c.change(&c.Regressions, c.peakSite(1), reasonPeak)
		case d.New < d.Base && d.New > 0 && (known || len(c.next.Peaks) == 1) && c.base.Overlapping == c.next.Overlapping:
			change = c.change(&c.Improvements, c.peakSite(-1), reasonPeak)
		default:
			continue
		}
		change.add(d)
		change.Message = "in " + program
	}
	if c.base.Overlapping || c.next.Overlapping {
		c.note("The peak leaves out the memory of regions that may overlap, which depends on the schedule. A peak_bytes budget covers all of it.")
	}
}

// hoistedBytes is how much new sites hold at the peak in place of what repeated sites
// no longer allocate. One time's worth of each of those is all that a hoist can need.
func (c *comparison) hoistedBytes() uint64 {
	var held, spared uint64
	for _, p := range c.pairs {
		before, now := value(p.base, baseline.AllocBytes), value(p.next, baseline.AllocBytes)
		if p.base == nil {
			held += value(p.next, baseline.PeakBytes)
		} else if p.next != nil && p.base.Count > 1 && now < before && !p.scheduled() {
			spared += (before - now) / p.base.Count
		}
	}
	return min(held, spared)
}

func (c *comparison) peakSite(sign int64) (site *baseline.Site) {
	var most int64
	for _, p := range c.pairs {
		if growth := sign * int64(value(p.next, baseline.PeakBytes)-value(p.base, baseline.PeakBytes)); growth > most {
			most, site = growth, p.site()
		}
	}
	return site
}

func (c *comparison) checkBudgets() {
	for _, b := range c.config.Budgets {
		var used, most uint64
		var largest *baseline.Site
		unknown := b.Metric == baseline.PeakBytes && !c.next.Observed && c.next.Overlapping
		for _, p := range c.pairs {
			if p.next == nil || b.Site != "" && !matches(b.Site, p.next) {
				continue
			}
			counts := p.next.Work
			if c.next.Observed {
				counts = p.next.Seen
			}
			unknown = unknown || !c.next.Observed && p.next.Scheduled && b.Metric != baseline.Kernels
			var own uint64
			for _, m := range expand(b.Metric) {
				own += counts[m]
			}
			if used += own; largest == nil || own > most {
				largest, most = p.next, own
			}
		}
		if b.Metric == baseline.PeakBytes {
			used, largest = slices.Max(append(slices.Collect(maps.Values(c.next.Peaks)), c.next.SeenPeak)), nil
		}
		switch {
		case used > b.Limit:
			change := c.change(&c.Regressions, largest, reasonBudget)
			change.add(Delta{b.Metric, b.Limit, used})
			change.Message = "over the budget for " + cmp.Or(b.Site, "the whole run")
		case unknown:
			c.note("The %s budget needs a trace: a baseline file leaves out what depends on the schedule.", b.Metric)
		case b.Site != "" && largest == nil:
			c.note("No site matches %s, which has a budget.", b.Site)
		}
	}
}

const metricTime baseline.Metric = "time_ns"

// checkTimes asks a rank test whether the times differ, and the tolerance whether that matters.
func (c *comparison) checkTimes() {
	// With fewer, the test cannot reach p < 0.05 whatever the times are.
	const leastSamples = 4
	if min(len(c.base.Times), len(c.next.Times)) < leastSamples {
		c.note("Times were not judged: there are %d and %d samples, and each side needs %d or more. Use omptel run --repeat 10, and baseline --timings.",
			len(c.base.Times), len(c.next.Times), leastSamples)
		return
	}
	whole := c.checkTime(nil, c.base.Times, c.next.Times, 0)
	for _, p := range c.pairs {
		if p.base != nil && p.next != nil && min(len(p.base.Times), len(p.next.Times)) >= leastSamples {
			c.checkTime(p.next, p.base.Times, p.next.Times, whole/100) // smaller changes are not worth an alarm
		}
	}
}

// checkTime returns the median of the base.
func (c *comparison) checkTime(site *baseline.Site, before, now []int64, least uint64) uint64 {
	sample := func(times []int64) (*benchmath.Sample, uint64) {
		values := make([]float64, len(times))
		for i, t := range times {
			values[i] = float64(t)
		}
		s := benchmath.NewSample(values, &benchmath.DefaultThresholds)
		return s, uint64(benchmath.AssumeNothing.Summary(s, 0.95).Center)
	}
	a, base := sample(before)
	b, next := sample(now)
	test := benchmath.AssumeNothing.Compare(a, b)
	if test.P < test.Alpha && max(base, next)-min(base, next) > max(least, c.config.allowance(metricTime, base)) {
		list := &c.Regressions
		if next < base {
			list = &c.Improvements
		}
		change := c.change(list, site, reasonTime)
		change.add(Delta{metricTime, base, next})
		change.Message = fmt.Sprintf("medians, %s", test)
	}
	return base
}
