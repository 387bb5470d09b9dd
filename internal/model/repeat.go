package model

// Repeat says that a span stands for the same region or operation in many turns of
// a loop. Its duration, its gap and the time that it waited are then the sums over
// those turns, and its bytes are those of one. Its start and end only put it in order.
// The turn before and the turn after come as plain spans.
type Repeat struct {
	Turns uint64

	// These are of a region, or of an operation outside any.
	Slowest    int64
	SlowestID  uint64
	LongestGap int64

	// These are of work on a device: how often the device was idle just before it, the
	// longest such time, and its end in the last of the turns.
	Idles       uint64
	LongestIdle int64
	LastEnd     int64
}

// Count is for how many regions or operations the span stands.
func (s *Span) Count() uint64 {
	if s.Repeat != nil {
		return s.Repeat.Turns
	}
	return 1
}
