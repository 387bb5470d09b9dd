package correlate

import (
	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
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
	switch step.Check() {
	case journal.CheckFreed:
		s.Stack = t.stacks.find(step.Stack())
	case journal.CheckInModule:
		s.Check.Last = c.catalog.GlobalEnd(step.Variable(), s.Host)
	}
	c.emit(s)
}

// observersStacks takes apart the text of one of the observer's records.
func (c *Correlator) observersStacks(text []byte) (stacks [5]*model.Stack) {
	const siteBytes = 4
	sites := journal.StackSites(text)
	for i, start := 0, 0; i < len(stacks) && start < len(sites); i++ {
		end := start
		for end < len(sites) && sites[end] != 0 {
			end++
		}
		if end > start {
			stacks[i] = c.catalog.Stack(text[siteBytes*start:siteBytes*end], false)
		}
		start = end + 1
	}
	return stacks
}

func (c *Correlator) array(r *journal.Record) {
	s := c.begin(model.ArrayBegan, r)
	if r.Endpoint == ompt.End {
		s.Kind = model.ArrayEnded
	}
	s.Host, s.Bytes = r.Array().Host(), r.Array().Bytes()
	s.Stack = c.observersStacks(r.Text)[0]
	c.emit(s)
}

func (c *Correlator) access(r *journal.Record) {
	seen, stacks := r.Access(), c.observersStacks(r.Text)
	s := c.begin(model.Accessed, r)
	s.Device = seen.Device()
	s.Host, s.Bytes = seen.Array(), seen.ArrayBytes()
	c.detail(s).Access = &model.Access{
		What: seen.What(), First: seen.First(), Last: seen.Last(), Bytes: seen.Bytes(), Times: seen.Times(),
		Section: model.Extent{Start: seen.Section(), Bytes: seen.SectionBytes()},
		Writes:  seen.Writes(), InPart: seen.InPart(), Other: seen.Other(), Values: seen.Values(),
		At: stacks[0], Writer: stacks[1], Directive: stacks[2], Allocation: stacks[3], MappedAgain: stacks[4],
	}
	c.emit(s)
}
