package findings

import (
	"time"

	"omptel/internal/model"
	"omptel/internal/source"
)

func (d *Detector) kernel(s *model.Span, selected bool) {
	v := d.device(s.Device)
	v.timed = v.timed || s.Has(model.DeviceTimed)
	if !v.give(s) {
		v.lastUnseenKernel = max(v.lastUnseenKernel, s.ID)
	}
	v.kernelRan(s.ID)
	if !selected {
		return
	}
	at := d.site(s.Key)
	at.kernels += s.Count()
	teams := s.Teams
	if s.Launch != nil && s.Launch.GrantedTeams > 0 {
		teams = s.Launch.GrantedTeams
	}
	switch {
	case teams != 1:
	case s.OnDevice():
		at.oneTeam.Count, at.oneTeam.Time = at.oneTeam.Count+s.Count(), at.oneTeam.Time+s.Duration()
	case s.Has(model.Enqueued) && s.Region != nil && len(v.oneTeam) < maxKeys:
		v.oneTeam[s.Parent] = s.Duration()
	}
}

func (d *Detector) region(s *model.Span, selected bool) {
	v := d.device(s.Device)
	if s.Items != nil {
		d.noteItems(v, s)
	}
	if len(v.oneTeam) == 0 {
		return
	}
	if launch, ok := v.oneTeam[s.ID]; ok && selected {
		delete(v.oneTeam, s.ID)
		f := &d.site(s.Key).oneTeam
		f.Count, f.Time, f.Estimated = f.Count+s.Count(), f.Time+launch+s.Waited, true
	}
}

func (s *site) slowedByOneTeam(run int64) bool {
	return s.oneTeam.Time >= max(run/10, int64(10*time.Millisecond))
}

// countTiny leaves out the compiler's own copies, which the user cannot gather.
func (d *Detector) countTiny(w *work) {
	const tinyBytes = 1024
	if !w.selected || w.block != nil && (w.block.descriptor || w.block.arguments) {
		return
	}
	at := d.site(w.key)
	if at.copies += w.count; w.bytes <= tinyBytes*w.count {
		// Every site has such a finding in waiting, so it gets no parts, which its remedy does not need.
		f := &at.tiny
		f.count(w)
		f.Copied = 0 // gathered, the bytes are still copied
		if w.variable != at.lastTiny && !f.MoreVariables && !f.named[w.variable] {
			f.addVariables(source.Variables(w.variable))
		}
		at.lastTiny = w.variable
	}
}

// dominatedByTinyCopies spares a kernel's few scalars, such as those of a reduction.
func (s *site) dominatedByTinyCopies() bool {
	const least, perKernel = 100, 4
	n := s.tiny.Count
	return n >= least && n > perKernel*s.kernels && 10*n >= 9*s.copies
}
