package report

import (
	"cmp"
	"fmt"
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
	// IdleUpperBound says that a filter hides work, whose time is in Idle and in the gaps. People are not shown those.
	IdleUpperBound bool `json:"idle_is_upper_bound,omitempty"`

	process *Process
	largest ledger.Holding // at the peak
}

// Holding is what one site held at a device's peak.
type Holding struct {
	Source
	Bytes uint64 `json:"bytes"`
}

func (r *Report) addDevices(a *analysis.Analysis, result *model.Result, p *Process) {
	used := map[int32]*Device{}
	device := func(number int32) *Device {
		if used[number] == nil {
			used[number] = &Device{
				PID: p.PID, Rank: p.Rank, Device: number, Type: text.Valid(result.Devices[number]), PeakSites: []Holding{}, process: p,
			}
			r.Devices = append(r.Devices, used[number])
		}
		return used[number]
	}
	for _, memory := range a.Memory.Devices() {
		d := device(memory.Device)
		d.PeakBytes = memory.Peak
		bySite := map[*source.Site]int{}
		for _, h := range memory.AtPeak {
			if _, known := bySite[h.Site]; !known {
				bySite[h.Site], d.PeakSites = len(d.PeakSites), append(d.PeakSites, Holding{Source: sourceOf(h.Site)})
			}
			if d.PeakSites[bySite[h.Site]].Bytes += h.Bytes; h.Bytes > d.largest.Bytes {
				d.largest = h
			}
		}
		slices.SortStableFunc(d.PeakSites, func(a, b Holding) int { return cmp.Compare(b.Bytes, a.Bytes) })
	}
	for number, usage := range a.Activity.Devices() {
		d := device(number)
		d.Usage, d.IdleUpperBound = usage, len(a.Filter.Sites)+len(a.Filter.Ranges) > 0
	}
}

// topDevices shows those with the highest peaks.
func (r *Report) topDevices(top int) (t *text.Table, more string) {
	t = &text.Table{Columns: []text.Column{
		{Title: "device"}, {Title: "busy", Right: true}, {Title: "idle", Right: true, Optional: 1},
		{Title: "longest gap", Right: true, Optional: 4}, {Title: "overlap", Right: true, Optional: 3},
		{Title: "peak memory", Right: true}, {Title: "largest part", Optional: 2},
	}}
	devices := slices.SortedStableFunc(slices.Values(r.Devices), func(a, b *Device) int { return cmp.Compare(b.PeakBytes, a.PeakBytes) })
	for _, d := range firstRows(devices, top) {
		name, holder := fmt.Sprintf("%d %s", d.Device, d.Type), ""
		if r.isOneJob() && len(r.Processes) == len(r.ranks) {
			name += fmt.Sprint(" in rank ", d.Rank)
		} else if len(r.Processes) > 1 {
			name += " in " + d.process.Name()
		}
		if m := d.largest.Mapping; m != nil && m.Variable != "" {
			holder = text.Shorten(m.Variable, 24) + " at " + text.Shorten(m.Site.Where(), 30) + shareOfPeak(d.largest.Bytes, d)
		} else if len(d.PeakSites) > 0 {
			holder = text.Shorten(d.PeakSites[0].site.Brief(), 40) + shareOfPeak(d.PeakSites[0].Bytes, d)
		}
		u := cmp.Or(d.Usage, &ledger.Usage{})
		idle, gap := atMostCell(u.Idle, u.Incomplete), atMostCell(u.LongestGap, u.Incomplete)
		if d.IdleUpperBound {
			idle, gap = "", ""
		}
		t.Rows = append(t.Rows, []string{
			name, boundCell(u.Busy, u.Incomplete), idle, gap,
			boundCell(u.Overlap, u.Incomplete), bytesCell(d.PeakBytes), holder,
		})
	}
	return t, moreRows(len(devices), top, "more device")
}

func shareOfPeak(bytes uint64, d *Device) string {
	if bytes == d.PeakBytes {
		return ""
	}
	return " (" + percent(bytes, d.PeakBytes) + ")"
}
