package correlate

import "omptel/internal/journal"

// regionKind decodes ompt_target_t, in which 9 to 12 are the nowait forms of 1 to 4.
func regionKind(ompt uint64) (Kind, Flags) {
	switch {
	case ompt >= 1 && ompt <= 4:
		return Target + Kind(ompt-1), 0
	case ompt >= 9 && ompt <= 12:
		return Target + Kind(ompt-9), Nowait
	}
	return UnknownRegion, 0
}

func (c *Correlator) target(t *thread, e *journal.Event) {
	kind, flags := regionKind(e.F[1])
	if e.Endpoint == journal.End {
		c.targetEnd(t, e, kind)
		return
	}
	c.inferEnd(t)
	s := c.begin(kind, e)
	s.key, s.code, s.Device, s.task = e.F[0], uint32(e.F[2]), max(int32(e.F[3]), NoDevice), e.F[4]
	// With LLVM's PR 156020 task_data is the generating task. Before it,
	// task_data is the target task, and target_task_data belongs to none.
	if e.F[5] != 0 {
		s.task = e.F[5]
	}
	s.Site, s.Flags, s.Order = s.code, flags, c.order(t)
	if t.stack != nil {
		s.detail().Stack = t.takeStack()
	}
	if s.task != journal.TaskInitial || t.deferred || flags != 0 {
		s.Flags |= Concurrent
	}
	made := c.adopt(s, t)

	// LLVM gives a region that begins inside another the outer one's return address.
	if outer := t.region(); outer != nil {
		outer.Flags |= hadNested
		if outer.code == s.code && s.task != outer.task {
			s.Site = 0
			if made != nil && made.isTarget() {
				s.Site = made.site
			}
		}
	}

	c.push(t, s)
	if e.Endpoint != journal.Begin {
		c.close(t, len(t.open)-1, e.Time, Untimed)
	}
}

func (c *Correlator) targetEnd(t *thread, e *journal.Event, kind Kind) {
	owner, i := c.find(t, e.F[0], true)
	if i < 0 {
		// In LLVM the end of a region that had another inside it has lost its id,
		// and the non-EMI form of enter data never had one.
		if s := t.region(); s != nil && s.Kind == kind && (s.Has(hadNested) || s.key == 0 || e.F[0] == 0) {
			owner, i = t, t.index(s.key, true)
		}
	}
	if i >= 0 {
		c.close(owner, i, e.Time, 0)
	} else if !c.Paused || e.F[0] != 0 { // else it may have begun in the pause
		c.Unmatched++
	}
}

// inferEnd closes an enter or exit data region after which the thread has gone
// on to other work: AOMP and ROCm of 2023 send no end for those. A nowait one
// may instead have moved to another thread, so it needs more evidence.
func (c *Correlator) inferEnd(t *thread) {
	s := t.top()
	if s == nil || s.Kind != EnterData && s.Kind != ExitData || s.Has(Nowait) && !c.endless {
		return
	}
	c.endless = true
	c.close(t, len(t.open)-1, s.lastOp, EndInferred)
}

func (c *Correlator) endRegion(s *Span) {
	// NVHPC 23.7 reports a region that fell back to the host like any other.
	if c.devices.none() {
		s.Flags |= HostFallback
		s.Device = NoDevice
	}
	if s.Flags |= ended; s.launched != 0 && !s.Has(Unfinished|EndInferred) {
		s.Waited = max(0, s.End-s.launched-s.freeing)
	}
	if s.task&journal.TaskNowait != 0 {
		c.tasks.remove(s.task)
	}
	c.emit(s)
}

// regionOf finds the region of an operation that is beginning, if it has one.
func (c *Correlator) regionOf(t *thread, key uint64, code uint32, kernel bool) *Span {
	s := t.region()
	if s != nil && s.key == key && key != 0 {
		return s
	}
	if owner, i := c.find(t, key, true); i >= 0 {
		if owner != t {
			owner.open[i].Flags |= shared
		}
		return owner.open[i]
	}
	if s != nil && (s.Has(hadNested) || key == 0 && (kernel || code == s.code)) {
		return s
	}
	c.inferEnd(t)
	return nil
}
