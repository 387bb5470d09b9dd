package findings

import (
	"time"

	"omptel/internal/model"
)

// This file follows kernels and their regions: which memory they are given, and whether they run on one team.

func (d *Detector) kernel(s *model.Span, selected bool) {
	v := d.device(s.Device)
	v.timed = v.timed || s.Has(model.DeviceTimed)
	v.ranKernel = true
	if !v.give(s) {
		v.lastUnseenKernel = max(v.lastUnseenKernel, s.ID)
	}
	v.kernelRan(s.ID)
	if !selected {
		return
	}
	at := d.site(s.Key)
	at.kernels++
	at.mapper.addKernel(s)
	teams := s.Teams
	if s.Launch != nil && s.Launch.GrantedTeams > 0 {
		teams = s.Launch.GrantedTeams
	}
	switch {
	case teams != 1:
	case s.OnDevice():
		at.oneTeam.Count++
		at.oneTeam.Time += s.Duration()
	case s.Has(model.Enqueued) && s.Region != nil && len(v.oneTeam) < maxKeys:
		v.oneTeam[s.Parent] = s.Duration()
	}
}

func (d *Detector) region(s *model.Span, selected bool) {
	v := d.device(s.Device)
	if s.Items != nil {
		d.noteItems(v, s)
	}
	if s.MapperParts > 0 && selected {
		d.site(s.Key).mapper.addRegion(s)
	}
	if len(v.oneTeam) == 0 {
		return
	}
	if launch, ok := v.oneTeam[s.ID]; ok && selected {
		delete(v.oneTeam, s.ID)
		f := &d.site(s.Key).oneTeam
		f.Count++
		f.Time += launch + s.Waited
		f.Estimated = true
	}
}

func (s *site) slowedByOneTeam(run int64) bool {
	return s.oneTeam.Time >= max(run/10, int64(10*time.Millisecond))
}

// KernelDevices lists the devices that have run a kernel.
func (d *Detector) KernelDevices() (numbers []int32) {
	for number, v := range d.devices {
		if v != nil && v.ranKernel {
			numbers = append(numbers, int32(number))
		}
	}
	return numbers
}
