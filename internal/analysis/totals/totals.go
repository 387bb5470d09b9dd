// Package totals adds spans up by their key. The totals are exact, do not depend
// on the order of the spans, and can be merged. Memory depends on the number of
// keys alone. The package imports model.
package totals

import "omptel/internal/model"

// Tally counts operations of one kind.
type Tally struct {
	Count uint64 `json:"count"`
	Bytes uint64 `json:"bytes"`
	Time  int64  `json:"time_ns"`

	// Of these operations only the launch was timed. That is not in Time.
	LaunchOnly uint64 `json:"launch_only,omitempty"`
	LaunchTime int64  `json:"launch_time_ns,omitempty"`
	MayWait    uint64 `json:"-"` // how many of those launches may have waited for the device

	timedBytes uint64 // of the operations in Time
}

func (t *Tally) add(s *model.Span) {
	t.Count++
	t.Bytes += s.Bytes
	switch {
	case s.Has(model.Unfinished | model.Untimed):
	case s.Has(model.Enqueued):
		t.LaunchOnly++
		t.LaunchTime += s.Duration()
		if s.MayWait() {
			t.MayWait++
		}
	default:
		t.Time += s.Duration()
		t.timedBytes += s.Bytes
	}
}

// Add adds another tally.
func (t *Tally) Add(other Tally) {
	t.Count += other.Count
	t.Bytes += other.Bytes
	t.Time += other.Time
	t.LaunchOnly += other.LaunchOnly
	t.LaunchTime += other.LaunchTime
	t.MayWait += other.MayWait
	t.timedBytes += other.timedBytes
}

// Bandwidth is in bytes a second, or 0 if no operation's own time is known.
func (t Tally) Bandwidth() float64 {
	if t.Time <= 0 {
		return 0
	}
	return float64(t.timedBytes) / float64(t.Time) * 1e9
}

// Work is everything that was done at a site, or in a process.
type Work struct {
	Regions, Kernels, Allocs, Frees, Memsets Tally
	H2D, D2H, D2D                            Tally
	PinnedAllocs, PinnedFrees                Tally // of host memory
	FailedAllocs, HostFallbacks              uint64
	EndedAtEnqueue                           uint64 // nowait regions whose completion is unknown
	Waited                                   int64  // by regions, after their last launch
}

// Add adds other work.
func (w *Work) Add(other *Work) {
	w.Regions.Add(other.Regions)
	w.Kernels.Add(other.Kernels)
	w.Allocs.Add(other.Allocs)
	w.Frees.Add(other.Frees)
	w.Memsets.Add(other.Memsets)
	w.H2D.Add(other.H2D)
	w.D2H.Add(other.D2H)
	w.D2D.Add(other.D2D)
	w.PinnedAllocs.Add(other.PinnedAllocs)
	w.PinnedFrees.Add(other.PinnedFrees)
	w.EndedAtEnqueue += other.EndedAtEnqueue
	w.Waited += other.Waited
	w.FailedAllocs += other.FailedAllocs
	w.HostFallbacks += other.HostFallbacks
}

// Copies adds up the three directions.
func (w *Work) Copies() Tally {
	all := w.H2D
	all.Add(w.D2H)
	all.Add(w.D2D)
	return all
}

// Count adds a region or an operation.
func (w *Work) Count(s *model.Span) {
	switch {
	case s.Direction == model.HostToDevice:
		w.H2D.add(s)
	case s.Direction == model.DeviceToHost:
		w.D2H.add(s)
	case s.Direction == model.DeviceToDevice:
		w.D2D.add(s)
	case s.Kind == model.Kernel:
		w.Kernels.add(s)
	case s.Has(model.Failed):
		w.FailedAllocs++
	case s.Has(model.Pinned) && s.Kind == model.Alloc:
		w.PinnedAllocs.add(s)
	case s.Has(model.Pinned):
		w.PinnedFrees.add(s)
	case s.Kind == model.Alloc:
		w.Allocs.add(s)
	case s.Kind == model.Free:
		w.Frees.add(s)
	case s.Kind == model.Memset:
		w.Memsets.add(s)
	case s.Kind.IsRegion():
		w.Regions.add(s)
		w.Waited += s.Waited
		if s.Has(model.HostFallback) {
			w.HostFallbacks++
		}
		if s.Has(model.EndsAtEnqueue) {
			w.EndedAtEnqueue++
		}
	}
}
