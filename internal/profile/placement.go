package profile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"omptel/internal/analysis"
	"omptel/internal/analysis/findings"
	"omptel/internal/model"
	"omptel/internal/text"
)

// placement is which devices a process used, of how many.
type placement struct {
	used    []int32
	offered int
	visible string // the variables that choose which devices those numbers stand for
	ranks   int    // of its job
	onGPU   bool
}

var visibilityVariables = []string{
	"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ZE_AFFINITY_MASK",
}

func placementOf(a *analysis.Analysis, p *model.Result) placement {
	place := placement{used: a.Findings.KernelDevices(), offered: max(len(p.Devices), p.DeviceCount), ranks: p.Ranks}
	for _, name := range visibilityVariables {
		place.visible += p.Facts.Text(name) + ";"
	}
	isGPU := func(device int32) bool { return p.Devices[device] != model.HostPlugin }
	place.onGPU = slices.ContainsFunc(place.used, isGPU)
	return place
}

// deviceGroup is the ranks of one host that see the same devices.
type deviceGroup struct {
	host, visible string
}

type deviceUse struct {
	ranks   map[int]bool
	devices map[int32]bool
	offered int
	time    int64 // in regions, on GPUs
}

// sharedDevice finds ranks that crowd onto some of their node's devices while others idle. It needs the whole job.
func (r *Profile) sharedDevice() *Finding {
	if len(r.rankNumbers) < max(2, r.Processes[0].placement.ranks) || len(r.Runs) > 1 || r.mixed || r.narrowed {
		return nil
	}
	uses := map[deviceGroup]*deviceUse{}
	for _, p := range r.Processes {
		if len(p.placement.used) == 0 {
			continue
		}
		group := deviceGroup{p.Host, p.placement.visible}
		if uses[group] == nil {
			uses[group] = &deviceUse{ranks: map[int]bool{}, devices: map[int32]bool{}}
		}
		uses[group].add(p)
	}
	isSpread := func(_ deviceGroup, u *deviceUse) bool { return len(u.devices) >= min(len(u.ranks), u.offered) }
	maps.DeleteFunc(uses, isSpread)
	if len(uses) == 0 {
		return nil
	}
	first := slices.MinFunc(slices.Collect(maps.Keys(uses)), func(a, b deviceGroup) int {
		return cmp.Or(cmp.Compare(a.host, b.host), cmp.Compare(a.visible, b.visible))
	})
	subject := uses[first].describe(first.host)
	if len(uses) > 1 {
		subject += ", and so it is on " + text.Plural(len(uses)-1, "more node")
	}
	f := findingOfRun(findings.SharedDevice, subject)
	for _, u := range uses {
		f.Count += uint64(len(u.ranks))
		f.Time += u.time
	}
	return f
}

func (u *deviceUse) add(p *Process) {
	u.ranks[p.Rank] = true
	u.offered = max(u.offered, p.placement.offered)
	for _, device := range p.placement.used {
		u.devices[device] = true
	}
	if p.placement.onGPU { // the host plugin's devices are no slower for being shared
		u.time += p.InRegions
	}
}

func (u *deviceUse) describe(host string) string {
	used := text.Plural(len(u.devices), "device")
	if len(u.devices) == 1 {
		used = fmt.Sprint("device ", slices.Collect(maps.Keys(u.devices))[0])
	}
	return fmt.Sprintf("all %d ranks on %s run their kernels on %s, while %d of its %d devices idle",
		len(u.ranks), text.Shorten(host, 40), used, u.offered-len(u.devices), u.offered)
}
