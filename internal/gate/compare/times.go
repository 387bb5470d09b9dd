package compare

import (
	"cmp"
	"fmt"
	"slices"

	"omptel/internal/gate/baseline"
	"omptel/internal/gate/noise"
)

const metricTime baseline.Metric = "time_ns"

// timeTest is a rank test of a site's times, or without a site of the whole run's.
type timeTest struct {
	noise.Test
	site *baseline.Site
}

// checkTimes asks a rank test whether the times differ, and the tolerance whether that matters.
func (c *comparison) checkTimes() {
	if min(len(c.base.Times), len(c.next.Times)) < noise.LeastSamples {
		c.note("Times were not judged: there are %d and %d samples, and each side needs %d or more. "+
			"Use omptel run --repeat 10, and baseline --timings.",
			len(c.base.Times), len(c.next.Times), noise.LeastSamples)
		return
	}
	whole := timeTest{Test: noise.Compare(c.base.Times, c.next.Times)}
	if whole.P < noise.Alpha {
		c.judgeTime(whole, 0)
	}
	least := whole.Before / 100 // smaller changes are not worth an alarm
	var tests []timeTest
	for _, p := range c.pairs {
		if !p.onBothSides() || min(len(p.base.Times), len(p.next.Times)) < noise.LeastSamples {
			continue
		}
		if test := noise.Compare(p.base.Times, p.next.Times); max(test.Before, test.After) > least {
			tests = append(tests, timeTest{test, p.next})
		}
	}
	for _, test := range significant(tests) {
		c.judgeTime(test, least)
	}
	if len(tests) > 0 && smallestP(whole.N1, whole.N2) >= noise.Alpha/float64(len(tests)) {
		needed := noise.LeastSamples
		for smallestP(needed, needed) >= noise.Alpha/float64(len(tests)) {
			needed++
		}
		c.note("Only the whole run's time was judged. To tell a change at one of %d sites from chance, "+
			"each side needs omptel run --repeat %d or more.", len(tests), needed)
	}
}

// significant applies Holm's correction, so that noise.Alpha is the chance of a false alarm at any of the sites.
// It keeps their order.
func significant(tests []timeTest) []timeTest {
	limit := 0.0
	byP := func(a, b timeTest) int { return cmp.Compare(a.P, b.P) }
	for i, test := range slices.SortedFunc(slices.Values(tests), byP) {
		if test.P >= noise.Alpha/float64(len(tests)-i) {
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
	base, next := test.Before, test.After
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
