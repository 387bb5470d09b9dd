package correlate

import (
	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
)

func regionKind(kind ompt.TargetKind) (model.Kind, model.Flags) {
	switch {
	case kind >= ompt.Target && kind <= ompt.Update:
		return model.Target + model.Kind(kind-ompt.Target), 0
	case kind >= ompt.TargetNowait && kind <= ompt.UpdateNowait:
		return model.Target + model.Kind(kind-ompt.TargetNowait), model.Nowait
	}
	return model.UnknownRegion, 0
}

func (c *Correlator) target(t *thread, r *journal.Record) {
	target := r.Target()
	kind, flags := regionKind(target.Kind())
	if r.Endpoint == ompt.End {
		c.targetEnd(t, target.ID(), kind, r.Time)
		return
	}
	c.endLoad(t)
	c.inferEnd(t)
	t.hasBegunRegion = true
	s := c.begin(kind, r)
	s.pairID = target.ID()
	s.task = regionTask(target)
	s.site = target.Site()
	s.reportedSite = s.site
	s.Device = max(target.Device(), model.NoDevice)
	s.Flags = flags
	s.Order = c.order(t)
	s.Stack = t.stacks.find(target.Stack())
	if s.task != journal.InitialTask || t.hasDeferred || flags != 0 {
		s.Flags |= model.Concurrent
	}
	in := c.inheritFromTask(s, t)
	if c.isInUntiedTask(s, in) {
		s.Flags = s.Flags&^model.Nowait | flags
	}
	if outer := t.region(); outer != nil {
		noteNesting(outer, s, in)
	}
	c.idle.begin(s)
	c.push(t, s)
	if r.Endpoint != ompt.Begin {
		c.close(t, len(t.open)-1, r.Time, model.Untimed)
	}
}

func (c *Correlator) targetEnd(t *thread, id uint64, kind model.Kind, end int64) {
	owner, i := c.find(t, id, true)
	if i < 0 && endsDespiteID(t.region(), kind, id) {
		owner, i = t, t.index(t.region().pairID, true)
	}
	if i >= 0 {
		c.close(owner, i, end, 0)
	} else if !c.Paused || id != 0 { // else it may have begun in the pause
		c.countUnmatched(t)
	}
}

func (c *Correlator) endRegion(s *pending) {
	if c.mayBeOnHost() {
		c.settleKernels()
		s.Flags |= model.HostFallback
		s.Device = model.NoDevice
	} else if !c.devices.has(s.Device) && s.Device != model.NoDevice && len(c.Devices) < maxDevices {
		c.Devices[s.Device] = "" // it was never initialized
	}
	c.memoryUse.region(s)
	if !c.drain(s) {
		c.finishRegion(s)
	}
}

func (c *Correlator) finishRegion(s *pending) {
	s.ended = true
	c.idle.end(s)
	if s.lastLaunch != 0 && !s.Has(model.Unfinished|model.EndInferred|model.EndsAtEnqueue) {
		s.Waited = max(0, s.End-s.lastLaunch-s.sinceLaunch)
	}
	task, endsTask := s.task, s.Has(model.Nowait) && isDeferred(s.task)
	c.emit(s)
	if endsTask {
		c.forget(task)
	}
}

// regionOf finds the region of an operation that is beginning, if it has one.
func (c *Correlator) regionOf(t *thread, id uint64, site uint32, kernel bool) *pending {
	innermost := t.region()
	if innermost != nil && innermost.pairID == id && id != 0 {
		return innermost
	}
	if owner, i := c.find(t, id, true); i >= 0 {
		if owner != t {
			owner.open[i].referenced = true
		}
		return owner.open[i]
	}
	if holdsDespiteID(innermost, id, site, kernel) {
		return innermost
	}
	c.inferEnd(t)
	return nil
}

// entryKey is what the two regions of a target data construct share: a thread and a line.
type entryKey struct {
	tid  uint32
	site int
}

// pairTargetData gives the exit of a target data construct its entry.
func (c *Correlator) pairTargetData(s *pending) {
	const deepest, mostKeys = 256, 1 << 14
	isDataRegion := s.Kind == model.EnterData || s.Kind == model.ExitData
	if !isDataRegion || c.catalog.Site(s.site).Line <= 0 || s.Has(model.Nowait) {
		return
	}
	key := entryKey{s.TID, c.catalog.SiteIndex(s.site)}
	open := c.entries[key]
	if s.Kind == model.EnterData {
		if len(c.entries) >= mostKeys {
			clear(c.entries)
		}
		c.entries[key] = append(open[max(0, len(open)-deepest):], model.DataEntry{ID: s.ID, Start: s.Start})
	} else if len(open) > 0 {
		last := len(open) - 1
		c.detail(s).DataEntry = new(open[last])
		c.entries[key] = open[:last]
	}
}
