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
	s.pairID, s.Teams = submit.ID(), requestedTeams(submit.Teams())
	if region != nil {
		s.Device = region.Device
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
	s.pairID, s.optype, s.Bytes, s.site, s.variable = op.ID(), op.Optype().Plain(), op.Bytes(), op.Site(), op.Variable()
	s.MapType, s.source = model.MapType(op.MapType()), op.Src()
	c.describe(s, side{op.SrcDevice(), op.Src()}, side{op.DestDevice(), op.Dest()})
	if op.Hashed() {
		s.Flags |= model.Hashed
		c.hashed.put(s.pairID, s.ID)
	}
	s.hidden = isPartOfMemset(s, t.top()) || s.Kind == model.Free && region == nil && c.leftOutWithItsRegion(s, op.Task())
	if s.Kind == model.Free && !s.hidden {
		c.takeBlock(s)
	}
	if region == nil && c.kept.lacksRegionOf(t, s, op.Region(), op.Task()) {
		s.orphan = true
	}
	if region == nil && !s.hidden && !c.adoptByLoad(t, s) {
		if op.Pinned() || s.Kind == model.Alloc && isPinnedAlloc(c.catalog.Site(s.site)) {
			s.Flags |= model.Pinned
		}
		s.task, s.Stack = op.Task(), t.stacks.find(op.Stack())
		if s.site = routineSite(s.site, c.inheritFromTask(s, t)); s.block != nil && isDeferred(s.task) {
			s.site = s.block.SiteNumber // a late free, whose region is gone
		}
		if s.task != journal.InitialTask || t.hasDeferred {
			s.Flags |= model.Concurrent
		}
	}
	c.beginOperation(t, r.Endpoint, s, region)
}

// describe fills in what an operation does, and where.
func (c *Correlator) describe(s *pending, src, dest side) {
	onDevice := dest
	switch s.optype {
	case ompt.Alloc:
		s.Kind, s.Host, onDevice.device = model.Alloc, src.address, c.allocDevice(src.device, dest.device)
	case ompt.Delete:
		s.Kind, onDevice = model.Free, c.freedSide(src, dest)
	case ompt.ToDevice, ompt.FromDevice, ompt.Transfer, ompt.TransferRect:
		s.Kind, s.Direction = model.Copy, c.direction(s.optype, src.device, dest.device)
		switch s.Direction {
		case model.HostToDevice:
			s.Host = src.address
		case model.DeviceToHost:
			s.Host, onDevice = dest.address, src
		case model.DeviceToDevice:
			s.SourceDevice, s.SourceAddress = src.device, src.address
		case model.NoDirection:
			onDevice.device = model.NoDevice
		}
		if s.optype == ompt.TransferRect {
			s.Host, s.SourceAddress, onDevice.address = 0, 0, 0 // the runtime gave shapes, not addresses
		}
	case ompt.Memset:
		s.Kind = model.Memset
		if !c.devices.has(dest.device) && c.devices.has(src.device) {
			onDevice = src
		}
	case ompt.Associate:
		s.Kind, s.Host = model.Associate, src.address
	case ompt.Disassociate:
		s.Kind, s.Host = model.Disassociate, src.address
	}
	s.Device, s.Address = max(onDevice.device, model.NoDevice), onDevice.address
}

func (c *Correlator) beginOperation(t *thread, endpoint ompt.Endpoint, s, region *pending) {
	if region != nil {
		s.region, s.Parent, s.site = region, region.ID, region.site
		s.Flags |= region.Flags & model.Concurrent
		learnDevice(region, s)
	} else if s.load == nil && !s.hidden {
		c.idle.begin(s)
	}
	if s.Kind.IsDeviceWork() && c.devices.asynchronous(s.Device) {
		s.Flags |= model.Enqueued
		if !c.kept.mayLackAnswer(s.Start) {
			c.timing.await(s)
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
		if owner, i = c.find(t, id, false); i < 0 && alike && id == 0 {
			owner, i = t, len(t.open)-1
		}
	}
	if i < 0 || owner.open[i].optype != optype {
		c.countUnmatched(t)
		return
	}
	if s := owner.open[i]; s.Kind == model.Alloc {
		if s.Address = dest; c.allocFailed(s) {
			s.Flags |= model.Failed
		}
	}
	c.close(owner, i, end, 0)
}

func (c *Correlator) endOperation(s *pending) {
	if region := s.region; region != nil {
		// A region waits for its device after its last launch, and frees after that.
		switch region.lastOpEnd = s.End; {
		case s.MayWait():
			region.lastLaunch = cmp.Or(region.lastLaunch, s.Start)
		case s.Has(model.Enqueued):
			region.lastLaunch, region.sinceLaunch = s.End, 0
		case region.lastLaunch != 0:
			region.sinceLaunch += s.Duration()
		}
	}
	if s.load != nil {
		s.load.End = s.End
	} else if s.region == nil && !s.hidden {
		c.idle.end(s)
	}
	c.noteBlocks(s)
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
		s.Parent, c.detail(s).Hash = copySpan, content.Hash()
		c.emit(s)
	}
}
