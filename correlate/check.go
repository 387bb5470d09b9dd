package correlate

import (
	"omptel/internal/journal"
	"omptel/internal/model"
)

// check passes on a step of OMPTEL_CHECK, as a part of the region or the routine that the thread is in.
func (c *Correlator) check(t *thread, r *journal.Record) {
	step := r.Content()
	s := c.begin(model.Checked, r)
	s.Device = step.Device()
	s.Host, s.Bytes = step.Host(), step.Bytes()
	s.variable = step.Variable()
	s.MapType = model.MapType(step.MapType())
	c.detail(s).Check = &model.Check{
		Step: step.Check(), Mapping: step.Mapping(), Changed: step.Changed(), First: step.First(), Last: step.Last(),
		Unfilled: step.Unfilled(), Readable: step.Readable(), Written: step.Written(),
	}
	if in := t.top(); in != nil {
		if in.region != nil {
			in = in.region
		}
		s.site = in.site
		s.Stack = in.Stack
		s.Range = in.Range
		s.Flags = in.Flags & (model.Concurrent | model.Nowait)
		if in.Kind.IsRegion() {
			s.region = in
			s.Parent = in.ID
		}
	}
	c.emit(s)
}
