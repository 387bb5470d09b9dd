package compare

import (
	"fmt"

	"golang.org/x/perf/benchmath"

	"omptel/internal/gate/baseline"
)

const metricTime baseline.Metric = "time_ns"

// checkTimes asks a rank test whether the times differ, and the tolerance whether that matters.
func (c *comparison) checkTimes() {
	// With fewer, the test cannot reach p < 0.05 whatever the times are.
	const leastSamples = 4
	if min(len(c.base.Times), len(c.next.Times)) < leastSamples {
		c.note("Times were not judged: there are %d and %d samples, and each side needs %d or more. "+
			"Use omptel run --repeat 10, and baseline --timings.", len(c.base.Times), len(c.next.Times), leastSamples)
		return
	}
	whole := c.checkTime(nil, c.base.Times, c.next.Times, 0)
	for _, p := range c.pairs {
		if p.onBothSides() && min(len(p.base.Times), len(p.next.Times)) >= leastSamples {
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
