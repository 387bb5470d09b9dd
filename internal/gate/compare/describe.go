package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"omptel/internal/gate/baseline"
	"omptel/internal/text"
)

var metricWords = map[baseline.Metric]string{
	baseline.Kernels:    "kernel launches",
	baseline.Allocs:     "allocations",
	baseline.AllocBytes: "bytes allocated",
	baseline.H2DCopies:  "copies to device",
	baseline.H2DBytes:   "bytes to device",
	baseline.D2HCopies:  "copies from device",
	baseline.D2HBytes:   "bytes from device",
	baseline.D2DCopies:  "copies between devices",
	baseline.D2DBytes:   "bytes between devices",
	baseline.PeakBytes:  "peak device memory",
	metricTime:          "time",
	metricSingleTeam:    "launches with one team",

	"distinct_" + baseline.H2DBytes:   "distinct sizes to device",
	"distinct_" + baseline.D2HBytes:   "distinct sizes from device",
	"distinct_" + baseline.AllocBytes: "distinct sizes allocated",
}

const metricSingleTeam baseline.Metric = "single_team_kernels"

func (d Delta) words() string { return cmp.Or(metricWords[d.Metric], string(d.Metric)) }

// amounts writes the two values and their difference. Where rounding would make the two look alike, they are exact.
func (d Delta) amounts() (base, next, difference string) {
	format, unit := text.Count, ""
	if d.Metric.IsBytes() {
		format, unit = text.Bytes, " B"
	} else if d.Metric == metricTime {
		format, unit = func(ns uint64) string { return text.Duration(int64(ns)) }, " ns"
	}
	base, next = format(d.Base), format(d.New)
	if base == next {
		base, next = text.Count(d.Base)+unit, text.Count(d.New)+unit
	}
	if d.New < d.Base {
		return base, next, "-" + format(d.distance())
	}
	return base, next, "+" + format(d.distance())
}

// String reads like "copies to device 200 → 300 (+100, +50%)".
func (d Delta) String() string {
	base, next, difference := d.amounts()
	if d.Base > 0 {
		percent := (float64(d.New) - float64(d.Base)) * 100 / float64(d.Base)
		switch size := math.Abs(percent); {
		case size < 0.01:
			difference += ", under 0.01%"
		case size < 10:
			difference += fmt.Sprintf(", %+.2g%%", percent)
		case percent < -99 && d.New > 0:
			difference += fmt.Sprintf(", %+.1f%%", math.Trunc(percent*10)/10)
		default:
			difference += fmt.Sprintf(", %+.0f%%", percent)
		}
	}
	return fmt.Sprintf("%s %s → %s (%s)", d.words(), base, next, difference)
}

// describe makes Message the whole story, once all metrics are in.
func (c *Change) describe() {
	if c.Message != "" {
		c.Details = append(c.Details, c.Message)
	}
	for _, d := range c.Metrics {
		switch base, next, difference := d.amounts(); {
		case c.Reason == reasonBudget:
			detail := fmt.Sprintf("%s %s, and the budget is %s (%s)", d.words(), next, base, difference)
			c.Details = append(c.Details, detail)
		case c.Reason != reasonMoved:
			c.Details = append(c.Details, d.String())
		case d.Base != d.New: // one test's gain may be another's loss
			c.Details = append(c.Details, fmt.Sprintf("%s %s → %s (%s)", d.words(), base, next, difference))
		}
	}
	if len(c.Tests) > 0 {
		c.Details = append(c.Details, "in "+TestNames(c.Tests))
	}
	c.Message = strings.Join(c.Details, "; ")
}

// TestNames reads like "the tests a and b", and names only the first few of many.
func TestNames(names []string) string {
	const most = 5
	if len(names) == 1 {
		return "the test " + names[0]
	}
	if len(names) > most {
		names = append(names[:most-1:most-1], fmt.Sprintf("%d more", len(names)-most+1))
	}
	return "the tests " + english.WordSeries(names, "and")
}

// WithPeaksJoined returns changes as people count them:
// the peak goes with the site's other growth or loss, if it has any.
func WithPeaksJoined(changes []*Change) []*Change {
	joined := slices.Clone(changes)
	at := map[string]int{} // by the site's label
	for i, c := range changes {
		if c.Reason == reasonGrew || c.Reason == reasonShrank || c.Reason == reasonRemoved {
			at[c.Label] = i
		}
	}
	for i, c := range changes {
		if site, ok := at[c.Label]; ok && c.Reason == reasonPeak {
			both := *joined[site]
			beforeTests := len(both.Details) - min(1, len(both.Tests)) // the tests' names stay last
			both.Details = slices.Insert(slices.Clone(both.Details), beforeTests, c.Metrics[0].String())
			both.Message = strings.Join(both.Details, "; ")
			joined[site] = &both
			joined[i] = nil
		}
	}
	return slices.DeleteFunc(joined, func(c *Change) bool { return c == nil })
}
