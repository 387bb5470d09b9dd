package correlate

import (
	"testing"

	"omptel/internal/journal"
)

// The device counts two ticks a nanosecond, from an origin of its own.
func TestALongJobKeepsFewReadingsAndStillKnowsItsFirst(t *testing.T) {
	const second, origin = 1e9, 7e9
	var c deviceClock
	for i := uint64(1); i <= 5000; i++ {
		c.calibrate(&journal.ClockFields{0, origin + 2*i*second, i * second}, 0)
	}
	if len(c.points) > 1024 {
		t.Errorf("it keeps %d readings", len(c.points))
	}
	for _, time := range []int64{second, 17.5 * second, 4999.25 * second} {
		if got := c.onHost(origin + 2*uint64(time)); got != time {
			t.Errorf("%d became %d", time, got)
		}
	}
}
