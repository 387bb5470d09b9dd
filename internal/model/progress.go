package model

import "time"

// A span says nothing of how far the reading has got. Markers between the spans do, and
// a sink that has no use for them passes them over as it does any marker.

// MaxClockLag bounds how far the stream's clock is behind the journal. That clock is the latest End
// of all spans and markers so far. Most spans come at their end, and so keep it up. Before one
// that was held back for longer than this, a Tick does.
const MaxClockLag = int64(time.Millisecond)

// Watermark says where the device work of all later spans lies. Each begins at
// Settled or later, or else begins at one of Running and ends at Settled or later.
type Watermark struct {
	Settled int64
	Running []int64 // sorted
}
