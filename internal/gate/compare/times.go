package compare

import (
	"cmp"
	"fmt"
	"slices"

	"golang.org/x/perf/benchmath"

	"omptel/internal/gate/baseline"
)

const (
	metricTime baseline.Metric = "time_ns"
	alpha                      = 0.05
	// With fewer, the test cannot reach p < alpha whatever the times are.
	leastSamples = 4
)

// timeTest is a rank test of a site's times, or without a site of the whole run's.
type timeTest struct {
	benchmath.Comparison
	site       *baseline.Site
	base, next uint64 // the medians
}

func testTimes(site *baseline.Site, before, now []int64) timeTest {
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
	return timeTest{benchmath.AssumeNothing.Compare(a, b), site, base, next}
}

// checkTimes asks a rank test whether the times differ, and the tolerance whether that matters.
func (c *comparison) checkTimes() {
	if min(len(c.base.Times), len(c.next.Times)) < leastSamples {
		c.note("Times were not judged: there are %d and %d samples, and each side needs %d or more. "+
			"Use omptel run --repeat 10, and baseline --timings.", len(c.base.Times), len(c.next.Times), leastSamples)
		return
	}
	whole := testTimes(nil, c.base.Times, c.next.Times)
	if whole.P < alpha {
		c.judgeTime(whole, 0)
	}
	least := whole.base / 100 // smaller changes are not worth an alarm
	var tests []timeTest
	for _, p := range c.pairs {
		if !p.onBothSides() || min(len(p.base.Times), len(p.next.Times)) < leastSamples {
			continue
		}
		if test := testTimes(p.next, p.base.Times, p.next.Times); max(test.base, test.next) > least {
			tests = append(tests, test)
		}
	}
	for _, test := range significant(tests) {
		c.judgeTime(test, least)
	}
	if len(tests) > 0 && smallestP(whole.N1, whole.N2) >= alpha/float64(len(tests)) {
		needed := leastSamples
		for smallestP(needed, needed) >= alpha/float64(len(tests)) {
			needed++
		}
		c.note("Only the whole run's time was judged. To tell a change at one of %d sites from chance, "+
			"each side needs omptel run --repeat %d or more.", len(tests), needed)
	}
}

// significant applies Holm's correction, so that alpha is the chance of a false alarm at any of the sites.
// It keeps their order.
func significant(tests []timeTest) []timeTest {
	limit := 0.0
	byP := func(a, b timeTest) int { return cmp.Compare(a.P, b.P) }
	for i, test := range slices.SortedFunc(slices.Values(tests), byP) {
		if test.P >= alpha/float64(len(tests)-i) {
			break
		}
		limit = test.P
	}
	return slices.DeleteFunc(slices.Clone(tests), func(t timeTest) bool { return t.P > limit })
}

// smallestP is what the test gives if all the times of one side are below all of the other.
func smallestP(n, m int) float64 {
	p := 2.0
	for i := 1; i <= n; i++ {
		p *= float64(i) / float64(m+i)
	}
	return p
}

func (c *comparison) judgeTime(test timeTest, least uint64) {
	base, next := test.base, test.next
	if max(base, next)-min(base, next) <= max(least, c.config.allowance(metricTime, base)) {
		return
	}
	list := &c.Regressions
	if next < base {
		list = &c.Improvements
	}
	change := c.change(list, test.site, reasonTime)
	change.add(Delta{metricTime, base, next})
	change.Message = fmt.Sprintf("medians, %s", test.Comparison)
}
