package correlate

import (
	"math"
	"sort"
	"time"

	"omptel/internal/journal"
)

// deviceClock puts a device's times on the journal's clock, from the readings
// that have come so far. Interpolating between them follows any drift.
type deviceClock struct {
	points []reading
	rate   float64 // nanoseconds a tick, while fewer than two readings say
	anchor reading // estimated, where the clock cannot be read
	// deliveredUntil is a time before which all work that has ended has had its record.
	deliveredUntil int64
}

type reading struct {
	ticks uint64
	time  int64
}

// calibrate takes a reading of the clock, or with no time, its rate. origin is taken off the reading's time.
func (c *deviceClock) calibrate(r *journal.ClockFields, origin int64) {
	const spacing, most = int64(50 * time.Millisecond), 1024
	if r.Time() == 0 {
		// The translations, in seconds, of 0 and of 2^40 ticks.
		seconds := math.Float64frombits(r.TranslatedLater()) - math.Float64frombits(r.Translated())
		if rate := seconds * 1e9 / (1 << 40); rate > 0 && rate < 1e9 {
			c.rate = rate
		}
		return
	}
	point := reading{r.DeviceTime(), r.Time() - origin}
	n := len(c.points)
	switch {
	case n > 0 && point.ticks <= c.points[n-1].ticks && point.time-c.points[n-1].time > spacing:
		c.points = c.points[:0] // CUPTI's is the wall clock, which can be set back
	case n > 0 && (point.ticks <= c.points[n-1].ticks || point.time <= c.points[n-1].time):
		return
	case n > 1 && c.points[n-1].time-c.points[n-2].time < spacing:
		c.points = c.points[:n-1]
	case n == most:
		c.thin()
	}
	c.points = append(c.points, point)
}

// thin drops every other reading of the older half. The record of very old work may still come.
func (c *deviceClock) thin() {
	kept := c.points[:0]
	for i, point := range c.points {
		if i%2 == 0 || i >= len(c.points)/2 {
			kept = append(kept, point)
		}
	}
	c.points = kept
}

// estimate moves the anchor to the earliest place at which no work begins before its launch.
func (c *deviceClock) estimate(start uint64, launched int64) {
	if c.anchor.ticks == 0 || c.onHost(start) < launched {
		c.anchor = reading{start, launched}
	}
}

// onHost converts a device's time to the journal's.
func (c *deviceClock) onHost(ticks uint64) int64 {
	from, rate := c.anchor, c.rate
	n := len(c.points)
	if n > 0 {
		i := sort.Search(n, func(i int) bool { return c.points[i].ticks >= ticks })
		// Outside the readings, the first and the last give the steadiest rate.
		a, b := c.points[0], c.points[n-1]
		from = c.points[min(i, n-1)]
		if i > 0 && i < n {
			a, b = c.points[i-1], c.points[i]
		}
		if n > 1 {
			rate = float64(b.time-a.time) / float64(b.ticks-a.ticks)
		}
	}
	const farthest = 1 << 60
	return from.time + int64(max(-farthest, min(float64(int64(ticks-from.ticks))*rate, farthest)))
}
