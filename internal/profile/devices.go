package profile

import (
	"cmp"
	"slices"

	"omptel/internal/analysis"
	"omptel/internal/analysis/ledger"
	"omptel/internal/model"
	"omptel/internal/source"
	"omptel/internal/text"
)

// Device is one device, as one process used it.
type Device struct {
	PID       int64     `json:"pid"`
	Rank      int       `json:"rank"`
	Device    int32     `json:"device"`
	Type      string    `json:"type"`
	PeakBytes uint64    `json:"peak_bytes"`
	PeakSites []Holding `json:"peak_sites"`
	// Only where the work on the device was timed.
	*ledger.Usage
	// IdleUpperBound says that a filter hides work, whose time is in Idle and in the gaps.
	// People are not shown those.
	IdleUpperBound bool `json:"idle_is_upper_bound,omitempty"`

	Process *Process       `json:"-"`
	Largest ledger.Holding `json:"-"` // at the peak
}

// Holding is what one site held at a device's peak.
type Holding struct {
	Source
	Bytes uint64 `json:"bytes"`
}

func (r *Profile) addDevices(a *analysis.Analysis, result *model.Result, p *Process) {
	used := map[int32]*Device{}
	device := func(number int32) *Device {
		if used[number] == nil {
			used[number] = &Device{
				PID: p.PID, Rank: p.Rank, Device: number, Type: text.Valid(result.Devices[number]),
				PeakSites: []Holding{}, Process: p,
			}
			r.Devices = append(r.Devices, used[number])
		}
		return used[number]
	}
	for _, memory := range a.Memory.Devices() {
		device(memory.Device).setPeak(memory)
	}
	for number, usage := range a.Activity.Devices() {
		d := device(number)
		d.Usage, d.IdleUpperBound = usage, len(a.Filter.Sites)+len(a.Filter.Ranges) > 0
	}
}

func (d *Device) setPeak(memory *ledger.DeviceMemory) {
	d.PeakBytes, d.Largest = memory.Peak, memory.Largest()
	bySite := map[*source.Site]int{}
	for _, h := range memory.AtPeak {
		if _, known := bySite[h.Site]; !known {
			bySite[h.Site] = len(d.PeakSites)
			d.PeakSites = append(d.PeakSites, Holding{Source: sourceOf(h.Site)})
		}
		d.PeakSites[bySite[h.Site]].Bytes += h.Bytes
	}
	slices.SortStableFunc(d.PeakSites, func(a, b Holding) int { return cmp.Compare(b.Bytes, a.Bytes) })
}
