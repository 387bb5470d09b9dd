// Package profile adds spans up by site. Its totals are exact, and its memory
// depends on the number of sites alone. It imports the stages up to trace.
package totals

import (
	"omptel/correlate"
	"omptel/internal/pipeline"
)

// Tally counts operations of one kind.
type Tally struct {
	Count uint64 `json:"count"`
	Bytes uint64 `json:"bytes"`
	Time  int64  `json:"time_ns"`

	// Of these operations only the launch was timed. That is not in Time.
	LaunchOnly uint64 `json:"launch_only,omitempty"`
	LaunchTime int64  `json:"launch_time_ns,omitempty"`

	timedBytes uint64 // of the operations in Time
}

func (t *Tally) add(s *correlate.Span) {
	t.Count++
	t.Bytes += s.Bytes
	switch {
	case s.Has(correlate.Unfinished | correlate.Untimed):
	case s.Has(correlate.Enqueued):
		t.LaunchOnly++
		t.LaunchTime += s.Duration()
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
	FailedAllocs, HostFallbacks              uint64
	Waited                                   int64 // by regions, after their last launch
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

func (w *Work) add(s *correlate.Span) {
	switch {
	case s.Direction == correlate.HostToDevice:
		w.H2D.add(s)
	case s.Direction == correlate.DeviceToHost:
		w.D2H.add(s)
	case s.Direction == correlate.DeviceToDevice:
		w.D2D.add(s)
	case s.Kind == correlate.Kernel:
		w.Kernels.add(s)
	case s.Has(correlate.Failed):
		w.FailedAllocs++
	case s.Kind == correlate.Alloc:
		w.Allocs.add(s)
	case s.Kind == correlate.Free:
		w.Frees.add(s)
	case s.Kind == correlate.Memset:
		w.Memsets.add(s)
	case s.Kind.IsRegion():
		w.Regions.add(s)
		w.Waited += s.Waited
		if s.Has(correlate.HostFallback) {
			w.HostFallbacks++
		}
	}
}

// Row is a site's regions of one kind with their operations, or its operations
// of one kind outside any region.
type Row struct {
	Place *pipeline.Place
	Kind  correlate.Kind
	Own   Tally // the regions, or those operations
	Work
	Nowait      bool
	First, Last int64
	Slowest     int64
	SlowestID   uint64
}

// Profile is one process's rows, in the order of their first span.
type Profile struct {
	Rows    []*Row
	byPlace [][correlate.UnknownRegion + 1]*Row
}

// Row returns the row that a region or an operation belongs to.
func (p *Profile) Row(s *correlate.Span, place *pipeline.Place) *Row {
	kind := s.Kind
	if s.Region != nil {
		kind = s.Region.Kind
	}
	for place.Index >= len(p.byPlace) {
		p.byPlace = append(p.byPlace, [correlate.UnknownRegion + 1]*Row{})
	}
	row := p.byPlace[place.Index][kind]
	if row == nil {
		row = &Row{Place: place, Kind: kind, First: s.Start}
		p.byPlace[place.Index][kind] = row
		p.Rows = append(p.Rows, row)
	}
	return row
}

// Add counts a span, and returns its row; nil if it is no region or operation.
func (p *Profile) Add(s *correlate.Span, place *pipeline.Place) *Row {
	if s.Kind > correlate.UnknownRegion {
		return nil
	}
	row := p.Row(s, place)
	row.add(s)
	if s.Region == nil {
		row.Own.add(s)
		row.Nowait = row.Nowait || s.Has(correlate.Nowait)
		row.First, row.Last = min(row.First, s.Start), max(row.Last, s.End)
		if s.Duration() > row.Slowest || row.SlowestID == 0 {
			row.Slowest, row.SlowestID = s.Duration(), s.ID
		}
	}
	return row
}

// Total adds up the rows.
func (p *Profile) Total() *Work {
	var total Work
	for _, row := range p.Rows {
		total.Add(&row.Work)
	}
	return &total
}
