package findings

import (
	"math"

	"omptel/internal/model"
)

// Cost is what some operations take.
type Cost struct {
	Time       int64 // as far as it was measured; a launch says nothing about what a copy costs
	Operations uint64
	Copied     uint64
	// Estimated says that Time is not a GPU's. The host plugin's times are those of memcpy.
	Estimated bool
}

func costOfCopy(s *model.Span) Cost {
	c := Cost{Operations: 1, Copied: s.Bytes, Estimated: !s.Has(model.DeviceTimed)}
	if s.OnDevice() {
		c.Time = s.Duration()
	}
	return c
}

// Add adds another cost.
func (c *Cost) Add(other Cost) {
	c.Time += other.Time
	c.Operations += other.Operations
	c.Copied += other.Copied
	c.Estimated = c.Estimated || other.Estimated
}

// Over is the cost in nanoseconds: the measured one, or else what it would be over a link.
func (c *Cost) Over(link Link) int64 {
	if !c.Estimated {
		return c.Time
	}
	const longest = math.MaxInt64 / 1024 // so that sums do not overflow
	latencies := float64(c.Operations) * float64(link.Latency)
	transfer := float64(c.Copied) / float64(link.BytesPerSecond) * 1e9
	return int64(min(latencies+transfer, longest))
}
