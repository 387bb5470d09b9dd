package profile

import (
	"fmt"

	"omptel/internal/analysis"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
)

// Process is one journal.
type Process struct {
	Program      string     `json:"program"`
	PID          int64      `json:"pid"`
	Rank         int        `json:"rank"` // 0 where there are no ranks
	Host         string     `json:"host"`
	Journal      string     `json:"journal"`
	Executable   string     `json:"executable"`
	Complete     bool       `json:"complete"`
	LostEvents   uint64     `json:"lost_events"`
	Damaged      bool       `json:"damaged"`
	Paused       bool       `json:"paused"`
	DroppedTime  int64      `json:"dropped_ns"` // the run's beginning, which the journal no longer has
	Events       uint64     `json:"events"`
	Devices      int        `json:"devices"`
	Unmatched    uint64     `json:"unmatched_events"`
	Unjoined     uint64     `json:"unjoined_device_records"`
	Clamped      uint64     `json:"clamped_device_records"`
	Dropped      uint64     `json:"dropped_device_records"`
	Timeless     uint64     `json:"timeless_device_records"`
	CUPTI        *Profiler  `json:"cupti,omitempty"`
	HSA          *Profiler  `json:"hsa,omitempty"`
	SharedMemory string     `json:"shared_memory,omitempty"` // see model.SharedMemory
	Unfinished   uint64     `json:"unfinished_spans"`
	InFlight     []InFlight `json:"in_flight"`
	Duration     int64      `json:"duration_ns"`
	StartUp      int64      `json:"startup_ns"`    // before the first offload
	Exit         int64      `json:"exit_ns"`       // after the last
	InRegions    int64      `json:"in_regions_ns"` // the wall time in which any was open
	Running      bool       `json:"running"`
	Signal       string     `json:"signal,omitempty"`
	Ending       string     `json:"ending,omitempty"` // see model.Result.Ending

	UnlinkedLibomp string `json:"-"` // see the function

	ranked              bool
	inJob               bool // of several ranks
	watchesMPI          bool
	inMPI, waitingInMPI int64
	closed              bool
	unmapped            bool // its journal was written without a shared mapping, so a kill loses the last events
	finalizedEarly      bool
	stopped             bool // recording did, before the process
	inRegionsAtLeast    bool
	hint                string // on how the script or the launcher around it ended
	start               int64  // in Unix nanoseconds
	tallies             totals.Work
	placement           placement
	sharedMemory        model.SharedMemory
}

// InFlight is a span that never ended.
type InFlight struct {
	Kind string `json:"kind"`
	Source
	Thread uint32 `json:"thread"`
}

func (f InFlight) what() string {
	if f.Kind == model.MPI.String() {
		return f.At.Routine
	}
	return f.Kind
}

func newProcess(a *analysis.Analysis, r *model.Result) *Process {
	p := &Process{
		Program: r.Program, PID: r.PID, Rank: max(r.Rank, 0), Host: r.Host, Journal: r.Path, Executable: r.Executable,
		ranked: r.Rank != model.NoRank, start: r.Start.UnixNano(), Duration: r.End,

		Complete: r.Complete(), Running: r.IsRunning(), Ending: r.Ending(), hint: r.Observed.Hint,
		closed: r.Closed, stopped: r.StopReason != 0, finalizedEarly: r.FinalizedEarly,

		Events: r.Events, LostEvents: r.LostEvents(), Unmatched: r.Unmatched, Damaged: len(r.Damage) > 0,
		Paused: r.Paused, DroppedTime: r.DroppedTime, unmapped: r.Unmapped,
		Unfinished: r.Unfinished, InFlight: []InFlight{},

		Devices: len(r.Devices), CUPTI: cuptiOf(r), HSA: hsaOf(r),
		UnlinkedLibomp: UnlinkedLibomp(r), placement: placementOf(a, r),
		Unjoined: r.Unjoined, Clamped: r.Clamped, Dropped: r.Dropped, Timeless: r.Timeless,

		SharedMemory: r.SharedMemory.String(), sharedMemory: r.SharedMemory,

		InRegions: a.Occupancy.Time(), inRegionsAtLeast: a.Occupancy.LowerBound,
	}
	if r.Observed.Signal != 0 {
		p.Signal = model.SignalName(r.Observed.Signal)
	}
	for _, open := range r.InFlight {
		p.InFlight = append(p.InFlight, InFlight{open.Kind.String(), sourceOf(open.Site), open.TID})
	}
	if a.Gaps.Offloaded {
		p.Exit = max(0, p.Duration-a.Gaps.Last)
	}
	if a.Gaps.Offloaded && !p.lacksBeginning() {
		p.StartUp = a.Gaps.First
	}
	return p
}

// UnlinkedLibomp returns the libomp of a process that was told of no device for want of the link libomp.so, or "".
func UnlinkedLibomp(r *model.Result) string {
	if len(r.Devices) > 0 {
		return ""
	}
	return r.Facts.Text("unlinked_libomp")
}

// Name tells the process from the others of its run.
func (p *Process) Name() string {
	if p.ranked {
		return fmt.Sprintf("%s (rank %d, pid %d)", p.Program, p.Rank, p.PID)
	}
	return fmt.Sprintf("%s (pid %d)", p.Program, p.PID)
}

func (p *Process) lacksEvents() bool { return p.Damaged || p.LostEvents > 0 }

// lacksBeginning reports whether a full journal has dropped its oldest events.
func (p *Process) lacksBeginning() bool { return p.DroppedTime > 0 }
