package correlate

import (
	"slices"

	"omptel/internal/model"
)

// On an asynchronous device, the end callback of a nowait region comes when its
// work has been enqueued. The region's task then polls the device, frees the
// region's memory, and completes. In between the region is draining.

const maxDraining = 1 << 12

type draining struct {
	byTask map[uint64]*pending
	oldest []uint64 // tasks in the order of their regions' enqueues; some have completed
	// reported says that the journal has the completions of target tasks. Older ones lack them.
	reported bool
}

// drain takes a region whose end callback has come, and reports whether it keeps it.
func (c *Correlator) drain(s *pending) bool {
	const noTrueEnd = model.Unfinished | model.EndInferred | model.Untimed | model.HostFallback
	if !s.Has(model.Nowait) || s.Has(noTrueEnd) || !c.devices.asynchronous(s.Device) {
		return false
	}
	s.Flags |= model.EndsAtEnqueue
	if in, ok := c.tasks.get(s.task); !ok || !in.isTarget() || c.kept.mayLackAnswer(s.End) {
		return false
	}
	d := &c.draining
	c.endDraining(s.task)
	if d.byTask == nil {
		d.byTask = map[uint64]*pending{}
	}
	if len(d.oldest) >= 2*maxDraining {
		d.oldest = slices.DeleteFunc(d.oldest, func(task uint64) bool { return d.byTask[task] == nil })
	}
	for len(d.byTask) >= maxDraining {
		c.endDraining(d.oldest[0])
		d.oldest = d.oldest[1:]
	}
	d.byTask[s.task] = s
	d.oldest = append(d.oldest, s.task)
	return true
}

// drainingRegion finds the region of an operation that has only its task to go by.
func (c *Correlator) drainingRegion(task uint64) *pending {
	region := c.draining.byTask[task]
	if region != nil {
		region.referenced = true
	}
	return region
}

// leftOutWithItsRegion takes a free that has no region, and reports whether that
// is because its task's region began in a pause.
func (c *Correlator) leftOutWithItsRegion(free *pending, task uint64) bool {
	if !isDeferred(task) || !c.Paused {
		return false
	}
	if in, ok := c.tasks.get(task); ok && in.result != nil {
		return in.result.span == 0
	}
	// The task was made in a pause, and its region may have begun after it.
	return c.blocks.get(side{free.Device, free.Address}) == nil
}

// taskCompleted gives a draining region its true end.
func (c *Correlator) taskCompleted(task uint64, end int64) {
	c.draining.reported = c.draining.reported || isDeferred(task)
	if s := c.draining.byTask[task]; s != nil {
		s.lastUntil(end)
		c.endDraining(task)
	}
}

func (s *pending) lastUntil(end int64) {
	s.End = max(s.End, end)
	s.Flags = s.Flags&^model.EndsAtEnqueue | model.Drained
}

func (c *Correlator) endDraining(task uint64) {
	s := c.draining.byTask[task]
	if s == nil {
		return
	}
	delete(c.draining.byTask, task)
	// Memory is freed only when the work is done, so a late free shows the end too.
	if s.lastOpEnd > s.End {
		s.lastUntil(s.lastOpEnd)
	}
	c.finishRegion(s)
}

// endDrainingOf is for a thread that has waited for its tasks, where no completion will come.
func (c *Correlator) endDrainingOf(t *thread) {
	d := &c.draining
	if d.reported {
		return
	}
	d.oldest = slices.DeleteFunc(d.oldest, func(task uint64) bool {
		if s := d.byTask[task]; s != nil && s.Order.Thread == t.number {
			c.endDraining(task)
		}
		return d.byTask[task] == nil
	})
}

// abandonDraining is for the journal's end. If that is a kill, these regions were in flight.
func (c *Correlator) abandonDraining() {
	inFlight := !c.Closed && !c.Finalized && (c.draining.reported || c.reportsSwitches)
	for _, task := range c.draining.oldest {
		if s := c.draining.byTask[task]; s != nil && inFlight {
			s.lastUntil(c.End)
			s.Flags |= model.Unfinished
		}
		c.endDraining(task)
	}
}
