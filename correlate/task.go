package correlate

import (
	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
)

// task is what is known of an OpenMP task that may yet run a region.
type task struct {
	parentID uint64
	flags    ompt.TaskFlags
	site     uint32
	stack    *model.Stack
	creator  model.Creator
	order    model.Order
	serial   bool // it runs in the place of the program's initial task

	result       *result
	waitsFor     []*result
	linked       bool // a span has got the links
	precedesTask bool // it is the wait of a `target depend`, and shares its result with the task after it

	parentSpan uint64 // the span of the construct that made it
	span       uint64 // its own, once it has one
	invisible  bool   // it is the runtime's, or a part of a kernel

	within     *opening     // the range in which it was made
	path       *model.Range // and that range's path then, if it is a target task
	holdsRange bool         // the span of that range waits for it
}

func (t *task) isTarget() bool { return t.flags&ompt.TaskTarget != 0 }

// isUndeferred reports whether it is a host task that its creator runs at once.
func (t *task) isUndeferred() bool { return t.flags&ompt.TaskUndeferred != 0 && !t.isTarget() }

// holder is the span under which the task's work hangs.
func (t *task) holder() uint64 {
	if t.span != 0 {
		return t.span
	}
	return t.parentSpan
}

func (c *Correlator) createTask(t *thread, r *journal.Record) {
	fields := r.Task()
	parentID := fields.Parent()
	made := c.memory.tasks.take()
	*made = task{waitsFor: made.waitsFor[:0]}
	made.parentID = parentID
	made.flags = c.taskFlags(fields)
	made.site = fields.Site()
	made.stack = t.stacks.find(fields.Stack())
	made.order = c.order(t)
	made.creator = model.Creator{TID: r.TID, Task: parentID &^ journal.TargetTaskBit, Time: r.Time}
	made.result = c.memory.results.new()
	made.result.ofTarget = made.isTarget()
	made.parentSpan, made.invisible = c.enclosing(t, parentID)
	if made.isUndeferred() {
		parent, _ := c.tasks.get(parentID)
		made.serial = parentID == journal.InitialTask || parent != nil && parent.serial
	}
	t.hasDeferred = t.hasDeferred || made.isTarget()
	made.within = t.within
	if made.isTarget() {
		made.holdsRange = made.within != nil
		made.path = c.pathNow(made.within)
		made.within.hold()
	} else if c.ranges.open != nil {
		c.resolve(parentID) // keeps it among the recent ones
		c.refer(fields.ID(), made.within)
	}
	c.joinDependWait(made)
	c.remember(fields.ID(), made)
}

// remember keeps a task. Host tasks end unseen, so it is normal to drop those.
func (c *Correlator) remember(id uint64, t *task) {
	dropped := c.tasks.put(id, t)
	for old := range dropped.Values() { // a range that they hold is handed on by stopHolding
		if old.isTarget() && old.result.span == 0 {
			c.Forgotten++
		}
	}
}

// forget is for a task that has ended.
func (c *Correlator) forget(id uint64) {
	if t, ok := c.tasks.get(id); ok {
		c.tasks.remove(id)
		c.releaseRange(t)
		if t.isTarget() && t.flags&ompt.TaskTaskwait == 0 { // a scope may point to any other
			c.memory.tasks.put(t)
		}
	}
}

// inheritFromTask gives a region, or an operation outside any, what its task
// knows. It returns that task, or nil.
func (c *Correlator) inheritFromTask(s *pending, t *thread) *task {
	in := c.takeFromTask(s, t)
	if in != nil && in.isTarget() {
		c.lieIn(s, in.within)
		s.Range = in.path
	} else {
		c.lieIn(s, t.within)
	}
	return in
}

func (c *Correlator) takeFromTask(s *pending, t *thread) *task {
	if isDeferred(s.task) {
		s.Flags |= model.Nowait
	}
	if s.task == 0 {
		return nil
	}
	made, ok := c.tasks.get(s.task)
	if !ok {
		return nil
	}
	s.Parent = made.holder()
	if made.result == nil { // an implicit task
		return made
	}
	if made.serial && !t.hasDeferred {
		s.Flags &^= model.Concurrent
	}
	made.result.span = s.ID
	if links := made.links(&c.memory.links); len(links) > 0 {
		s.Links = links
	}
	s.Order.Depends = made.order.Depends
	if made.isTarget() {
		s.Order = made.order
		s.Creator = c.memory.creators.new()
		*s.Creator = made.creator
		s.Stack = made.stack
	}
	return made
}
