package profile

import "omptel/internal/analysis/totals"

// Work is the JSON form of totals.Work.
type Work struct {
	Regions       uint64 `json:"regions"`
	Kernels       uint64 `json:"kernels"`
	Allocs        uint64 `json:"allocs"`
	Frees         uint64 `json:"frees"`
	Memsets       uint64 `json:"memsets"`
	H2D           Copies `json:"h2d"`
	D2H           Copies `json:"d2h"`
	D2D           Copies `json:"d2d"`
	AllocBytes    uint64 `json:"alloc_bytes"`
	FailedAllocs  uint64 `json:"failed_allocs"`
	HostFallbacks uint64 `json:"host_fallbacks"`
	RegionTime    int64  `json:"region_time_ns"`
	KernelTime    int64  `json:"kernel_time_ns"`
	LaunchOnly    uint64 `json:"kernels_launch_only"`
	LaunchTime    int64  `json:"kernel_launch_time_ns"`
	Waited        int64  `json:"wait_time_ns"`

	EndedAtEnqueue uint64 `json:"regions_launch_only,omitempty"`
	PinnedAllocs   uint64 `json:"pinned_allocs,omitempty"`
	PinnedBytes    uint64 `json:"pinned_bytes,omitempty"`
}

// Copies are those of one direction.
type Copies struct {
	totals.Tally
	BytesPerSecond uint64 `json:"bytes_per_second,omitempty"`
}

// WorkOf gives totals their JSON form.
func WorkOf(w *totals.Work) Work {
	copies := func(t totals.Tally) Copies { return Copies{t, uint64(t.Bandwidth())} }
	return Work{
		Regions: w.Regions.Count, Kernels: w.Kernels.Count, Allocs: w.Allocs.Count, Frees: w.Frees.Count,
		Memsets: w.Memsets.Count, H2D: copies(w.H2D), D2H: copies(w.D2H), D2D: copies(w.D2D),
		AllocBytes: w.Allocs.Bytes, FailedAllocs: w.FailedAllocs, HostFallbacks: w.HostFallbacks,
		RegionTime: w.Regions.Time, KernelTime: w.Kernels.Time,
		LaunchOnly: w.Kernels.LaunchOnly, LaunchTime: w.Kernels.LaunchTime, Waited: w.Waited,
		EndedAtEnqueue: w.EndedAtEnqueue, PinnedAllocs: w.PinnedAllocs.Count, PinnedBytes: w.PinnedAllocs.Bytes,
	}
}
