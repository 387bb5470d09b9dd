package correlate

import (
	"cmp"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
)

// side is the source or the destination of a data operation.
type side struct {
	device  int32
	address uint64
}

func (c *Correlator) submit(t *thread, r *journal.Record) {
	submit := r.Submit()
	if r.Endpoint == ompt.End {
		c.operationEnd(t, submit.ID(), ompt.NoOptype, 0, r.Time)
		return
	}
	region := c.regionOf(t, submit.Region(), 0, true)
	s := c.begin(model.Kernel, r)
	s.pairID = submit.ID()
	s.Teams = requestedTeams(submit.Teams())
	if region != nil {
		s.Device = region.Device
	} else if c.constructsGlobals(t) {
		s.Device = t.loading.span.Device
		t.loading.adopt(s)
	} else if c.kept.lacksRegionOf(t, s, submit.Region(), 0) {
		s.orphan = true
	}
	c.beginOperation(t, r.Endpoint, s, region)
}

func (c *Correlator) dataOp(t *thread, r *journal.Record) {
	op := r.DataOp()
	if r.Endpoint == ompt.End {
		c.operationEnd(t, op.ID(), op.Optype().Plain(), op.Dest(), r.Time)
		return
	}
	if !c.devices.seen {
		c.seeDevice()
	}
	var region *pending
	if op.Region() == 0 {
		region = c.drainingRegion(op.Task())
	}
	if region == nil {
		region = c.regionOf(t, op.Region(), op.Site(), false)
	}
	s := c.begin(model.Unknown, r)
	s.pairID = op.ID()
	s.optype = op.Optype().Plain()
	s.Bytes = op.Bytes()
	s.site = op.Site()
	s.variable = op.Variable()
	s.MapType = model.MapType(op.MapType())
	s.source = op.Src()
	c.describe(s, side{op.SrcDevice(), op.Src()}, side{op.DestDevice(), op.Dest()})
	if op.Hashed() {
		s.Flags |= model.Hashed
		c.hashed.put(s.pairID, s.ID)
	}
	isLoneFree := s.Kind == model.Free && region == nil
	s.hidden = isPartOfMemset(s, t.top()) || isLoneFree && c.leftOutWithItsRegion(s, op.Task())
	if s.Kind == model.Free && !s.hidden {
		c.takeBlock(s)
	}
	if region == nil && c.kept.lacksRegionOf(t, s, op.Region(), op.Task()) {
		s.orphan = true
	}
	if region == nil && !s.hidden && !c.adoptByLoad(t, s) {
		c.describeRoutine(t, s, op)
	}
	c.beginOperation(t, r.Endpoint, s, region)
}

// describeRoutine fills in, for an operation outside any region, what a region would have given it.
func (c *Correlator) describeRoutine(t *thread, s *pending, op *journal.DataOpFields) {
	if op.Pinned() || s.Kind == model.Alloc && isPinnedAlloc(c.catalog.Site(s.site)) {
		s.Flags |= model.Pinned
	}
	s.task = op.Task()
	s.Stack = t.stacks.find(op.Stack())
	in := c.inheritFromTask(s, t)
	s.site = routineSite(s.site, in)
	if s.block != nil && isDeferred(s.task) {
		s.site = s.block.SiteNumber // a late free, whose region is gone
	}
	if s.task != journal.InitialTask || t.hasDeferred {
		s.Flags |= model.Concurrent
	}
}

// describe fills in what an operation does, and where.
func (c *Correlator) describe(s *pending, src, dest side) {
	onDevice := dest
	switch s.optype {
	case ompt.Alloc:
		s.Kind = model.Alloc
		s.Host = src.address
		onDevice.device = c.allocDevice(src.device, dest.device)
	case ompt.Delete:
		s.Kind = model.Free
		onDevice = c.freedSide(src, dest)
	case ompt.ToDevice, ompt.FromDevice, ompt.Transfer, ompt.TransferRect:
		onDevice = c.describeCopy(s, src, dest)
	case ompt.Memset:
		s.Kind = model.Memset
		if !c.devices.has(dest.device) && c.devices.has(src.device) {
			onDevice = src
		}
	case ompt.Associate:
		s.Kind = model.Associate
		s.Host = src.address
	case ompt.Disassociate:
		s.Kind = model.Disassociate
		s.Host = src.address
	}
	s.Device = max(onDevice.device, model.NoDevice)
	s.Address = onDevice.address
}

// describeCopy returns the side that counts as the copy's device.
func (c *Correlator) describeCopy(s *pending, src, dest side) (onDevice side) {
	s.Kind = model.Copy
	s.Direction = c.direction(s.optype, src.device, dest.device)
	onDevice = dest
	switch s.Direction {
	case model.HostToDevice:
		s.Host = src.address
	case model.DeviceToHost:
		s.Host = dest.address
		onDevice = src
	case model.DeviceToDevice:
		s.SourceDevice = src.device
		if s.optype != ompt.TransferRect {
			c.detail(s).SourceAddress = src.address
		}
	case model.NoDirection:
		onDevice.device = model.NoDevice
	}
	if s.optype == ompt.TransferRect {
		s.Host, onDevice.address = 0, 0 // the runtime gave shapes, not addresses
	}
	return onDevice
}

func (c *Correlator) beginOperation(t *thread, endpoint ompt.Endpoint, s, region *pending) {
	if region != nil {
		s.region = region
		s.Parent = region.ID
		s.site = region.site
		s.Flags |= region.Flags & model.Concurrent
		learnDevice(region, s)
		c.markScratch(region, s)
	} else if s.load == nil && !s.hidden {
		c.idle.begin(s)
	}
	if s.Kind.IsDeviceWork() && c.devices.asynchronous(s.Device) {
		s.Flags |= model.Enqueued
		if c.launchBlocks(s) {
			s.Flags |= model.Blocking
		}
		if !c.kept.mayLackAnswer(s.Start) {
			c.timing.await(s, endpoint == ompt.Begin)
		}
	}
	if endpoint == ompt.Begin {
		c.push(t, s)
		return
	}
	s.Flags |= model.Untimed
	c.endOperation(s)
}

// operationEnd takes the end of a data operation, or with NoOptype that of a submit.
func (c *Correlator) operationEnd(t *thread, id uint64, optype ompt.Optype, dest uint64, end int64) {
	owner, i := t, len(t.open)-1
	top := t.top()
	alike := top != nil && top.Kind.IsOperation() && top.optype == optype
	if !alike || top.pairID != id && !idWasOverwritten(top) {
		owner, i = c.find(t, id, false)
		if i < 0 && alike && id == 0 {
			owner, i = t, len(t.open)-1
		}
	}
	if i < 0 || owner.open[i].optype != optype {
		c.countUnmatched(t)
		return
	}
	if s := owner.open[i]; s.Kind == model.Alloc {
		s.Address = dest
		if c.allocFailed(s) {
			s.Flags |= model.Failed
		}
	}
	c.close(owner, i, end, 0)
}

// noteOperation takes an operation of the region that has ended. A region waits
// for its device after its last launch. Copies back, which may hold that wait, and frees come after it.
func (s *pending) noteOperation(op *pending) {
	s.lastOpEnd = op.End
	switch {
	case op.MayWait():
		s.lastLaunch = cmp.Or(s.lastLaunch, op.Start)
	case op.Has(model.Enqueued) && (op.Direction != model.DeviceToHost || s.lastLaunch == 0):
		s.lastLaunch = op.End
		s.sinceLaunch = 0
	case s.lastLaunch != 0:
		s.sinceLaunch += op.Duration()
	}
}

func (c *Correlator) endOperation(s *pending) {
	if s.region != nil {
		s.region.noteOperation(s)
	}
	if s.load != nil {
		s.load.End = s.End
	} else if s.region == nil && !s.hidden {
		c.idle.end(s)
	}
	c.noteBlocks(s)
	c.memoryUse.operation(s)
	if s.Kind == model.Kernel && s.region != nil && c.mayBeOnHost() && len(c.quirks.unjudged) < maxOpen {
		c.quirks.unjudged = append(c.quirks.unjudged, s)
		return
	}
	c.emit(s)
}

// content passes on the hash of a copy. On a GPU it comes only after the copy's region.
func (c *Correlator) content(r *journal.Record) {
	content := r.Content()
	if copySpan, ok := c.hashed.get(content.ID()); ok {
		c.hashed.remove(content.ID())
		s := c.begin(model.Content, r)
		s.Parent = copySpan
		c.detail(s).Hash = content.Hash()
		c.emit(s)
	}
}
