package correlate

import "omptel/internal/journal"

// Bits of ompt_task_flag_t.
const (
	taskInitial    = 0x1
	taskExplicit   = 0x4
	taskTarget     = 0x8
	taskTaskwait   = 0x10
	taskUndeferred = 0x08000000
)

// task is what is known of an OpenMP task that may yet run a region.
type task struct {
	parentID uint64
	flags    uint64
	site     uint32
	stack    []uint32
	creator  Creator
	order    Order
	serial   bool // it runs in the place of the program's initial task

	result    *result
	waitsFor  []*result
	linked    bool // a span has got the links
	afterWait bool // it is the second half of a `target depend`

	parentSpan uint64 // the span of the construct that made it
	span       uint64 // its own, once it has one
	invisible  bool   // it is the runtime's, or a part of a kernel
}

func (t *task) isTarget() bool { return t.flags&taskTarget != 0 }

// holder is the span under which the task's work hangs.
func (t *task) holder() uint64 {
	if t.span != 0 {
		return t.span
	}
	return t.parentSpan
}

func (c *Correlator) createTask(t *thread, e *journal.Event) {
	id, parentID := e.F[0], e.F[1]
	made := &task{
		parentID: parentID, flags: e.F[2], site: uint32(e.F[3]), stack: t.takeStack(), order: c.order(t),
		creator: Creator{TID: e.TID, Task: parentID &^ journal.TaskNowait, Time: e.Time},
	}
	made.result = &result{ofTarget: made.isTarget()}
	made.parentSpan, made.invisible = c.context(t, parentID)
	parent, _ := c.tasks.get(parentID)
	undeferred := made.flags&taskUndeferred != 0 && !made.isTarget()
	made.serial = undeferred && (parentID == journal.TaskInitial || parent != nil && parent.serial)
	t.deferred = t.deferred || made.isTarget()

	// LLVM runs `target depend` as a wait that has the dependences, and then a plain task.
	if s := c.scopes[parentID]; s != nil && s.lastWait != nil {
		if wait := s.lastWait; undeferred && made.flags&taskTaskwait == 0 {
			wait.afterWait = true
			made.result, made.waitsFor, made.order.Depends = wait.result, wait.waitsFor, true
		}
		s.lastWait = nil
	}
	if made.flags&taskTaskwait != 0 {
		c.scope(parentID).lastWait = made
	}
	c.remember(id, made)
}

// remember keeps a task. Host tasks end unseen, so it is normal to drop those.
func (c *Correlator) remember(id uint64, t *task) {
	for _, dropped := range c.tasks.put(id, t) {
		if dropped.isTarget() && dropped.result.span == 0 {
			c.Forgotten++
		}
	}
}

// adopt gives a region, or an operation outside any, what its task knows.
func (c *Correlator) adopt(s *Span, t *thread) *task {
	// LLVM never sends a nowait kind: only the task's flag tells.
	if s.task&journal.TaskNowait != 0 {
		s.Flags |= Nowait
	}
	if s.task == 0 || c.tasks.young == nil {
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
	if made.serial && !t.deferred {
		s.Flags &^= Concurrent
	}
	made.result.span = s.ID
	if links := made.links(); links != nil {
		s.detail().Links = links
	}
	s.Order.Depends = made.order.Depends
	if made.isTarget() {
		s.Order = made.order
		creator := made.creator
		s.detail().Creator = &creator
		s.Stack = made.stack
	}
	return made
}
