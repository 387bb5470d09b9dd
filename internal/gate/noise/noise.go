// Package noise tells a change of time from chance, for the gate and for omptel compare.
// It imports nothing of omptel's.
package noise

import "golang.org/x/perf/benchmath"

const (
	// Alpha is the p below which a single test shows a change.
	Alpha = 0.05
	// LeastSamples is what each side needs. With fewer, p cannot be below Alpha whatever the times are.
	LeastSamples = 4
)

// Test is a Mann-Whitney test of two lists of times.
type Test struct {
	benchmath.Comparison
	Before, After uint64 // the medians
}

// Compare tests whether the times after a change differ from those before it.
func Compare(before, after []int64) Test {
	sample := func(times []int64) (*benchmath.Sample, uint64) {
		values := make([]float64, len(times))
		for i, t := range times {
			values[i] = float64(t)
		}
		s := benchmath.NewSample(values, &benchmath.DefaultThresholds)
		return s, uint64(benchmath.AssumeNothing.Summary(s, 0.95).Center)
	}
	a, medianBefore := sample(before)
	b, medianAfter := sample(after)
	return Test{benchmath.AssumeNothing.Compare(a, b), medianBefore, medianAfter}
}
