package compare

import (
	"fmt"
	"strings"

	"omptel/internal/gate/baseline"
	"omptel/internal/text"
)

var metricWords = map[baseline.Metric]string{
	baseline.Kernels: "kernel launches", baseline.Allocs: "allocations", baseline.AllocBytes: "bytes allocated",
	baseline.H2DCopies: "copies to device", baseline.H2DBytes: "bytes to device",
	baseline.D2HCopies: "copies from device", baseline.D2HBytes: "bytes from device",
	baseline.D2DCopies: "copies between devices", baseline.D2DBytes: "bytes between devices",
	baseline.PeakBytes: "peak device memory", metricTime: "time",
	"distinct_" + baseline.H2DBytes: "distinct sizes to device", "distinct_" + baseline.D2HBytes: "distinct sizes from device",
}

// String reads like "copies to device 200 → 300 (+100, +50%)".
func (d Delta) String() string {
	format := text.Count
	if d.Metric.IsBytes() {
		format = text.Bytes
	} else if d.Metric == metricTime {
		format = func(ns uint64) string { return text.Duration(int64(ns)) }
	}
	difference := "+" + format(d.New-d.Base)
	if d.New < d.Base {
		difference = "-" + format(d.Base-d.New)
	}
	if d.Base > 0 {
		percent := (float64(d.New)/float64(d.Base) - 1) * 100
		if percent > -10 && percent < 10 {
			difference += fmt.Sprintf(", %+.2g%%", percent)
		} else {
			difference += fmt.Sprintf(", %+.0f%%", percent)
		}
	}
	words, ok := metricWords[d.Metric]
	if !ok {
		words = string(d.Metric)
	}
	return fmt.Sprintf("%s %s → %s (%s)", words, format(d.Base), format(d.New), difference)
}

// describe makes Message the whole story, once all metrics are in.
func (c *Change) describe() {
	if c.Message != "" {
		c.Details = append(c.Details, c.Message)
	}
	for _, d := range c.Metrics {
		c.Details = append(c.Details, d.String())
	}
	c.Message = strings.Join(c.Details, "; ")
}
