package correlate

import "omptel/internal/journal"

// The values of ompt_target_data_op_t, up to OpenMP 6.0.
const (
	opAlloc        = 1
	opToDevice     = 2
	opFromDevice   = 3
	opDelete       = 4
	opAssociate    = 5
	opDisassociate = 6
	opTransfer     = 7
	opMemset       = 8
	opTransferRect = 9
	opAsync        = 16 // added to any of these
)

const maxBlocks = 1 << 20

type blockKey struct {
	device  int64
	address uint64
}

// place is one side of a data operation.
type place struct {
	device  int32
	address uint64
}

func plainOptype(optype uint64) uint32 {
	if optype > opAsync && optype <= opAsync+opTransferRect {
		optype -= opAsync
	}
	return uint32(optype)
}

func (c *Correlator) submit(t *thread, e *journal.Event) {
	if e.Endpoint == journal.End {
		c.operationEnd(t, e, 0, 0)
		return
	}
	region := c.regionOf(t, e.F[1], 0, true)
	s := c.begin(Kernel, e)
	s.key, s.Teams = e.F[0], uint32(e.F[2])
	if region != nil {
		s.Device = region.Device
	}
	if c.devices.none() {
		s.Flags |= hidden // it runs on the host, and is no kernel
	}
	c.beginOperation(t, e, s, region)
}

func (c *Correlator) dataOp(t *thread, e *journal.Event) {
	optype := plainOptype(e.F[2])
	if e.Endpoint == journal.End {
		c.operationEnd(t, e, optype, e.F[1])
		return
	}
	region := c.regionOf(t, e.F[3], uint32(e.F[6]), false)
	s := c.begin(Unknown, e)
	s.key, s.optype, s.Bytes, s.Site = e.F[0], optype, e.F[5], uint32(e.F[6])
	c.describe(s, place{int32(e.F[7]), e.F[4]}, place{int32(e.F[8]), e.F[1]})
	if s.Variable = uint32(e.F[10]); e.F[11] != 0 {
		s.Flags |= Hashed
		c.hashed.put(s.key, s.ID)
	}

	if s.Kind == Free {
		// The block goes at the begin: another thread may get its address before the end.
		key := blockKey{int64(s.Device), s.Address}
		if s.Block = c.blocks[key]; s.Block != nil {
			delete(c.blocks, key)
			s.Bytes, s.Host, s.Variable = s.Block.Bytes, s.Block.Host, s.Block.Variable
		}
	}
	// LLVM after 22 may carry out a memset by a copy, and reports both.
	if outer := t.top(); s.Kind == Copy && outer != nil && outer.Kind == Memset {
		s.Flags |= hidden
	}
	if region == nil {
		s.task = e.F[9]
		if made := c.adopt(s, t); made != nil && journal.SiteInRuntime(s.Site) {
			// An asynchronous routine runs in the runtime; its caller made the task.
			if s.Site = made.site; len(made.stack) > 0 && journal.SiteInRuntime(made.site) {
				s.Site = made.stack[0]
			}
		}
		if s.task != journal.TaskInitial || t.deferred {
			s.Flags |= Concurrent
		}
	}
	c.beginOperation(t, e, s, region)
}

// describe fills in what an operation does, and where.
func (c *Correlator) describe(s *Span, src, dest place) {
	device := dest
	switch s.optype {
	case opAlloc:
		s.Kind, s.Host = Alloc, src.address
		// LLVM's first patches name the device in src, where others name the host.
		if c.devices.has(src.device) && !c.devices.hostApart {
			device.device = src.device
		} else {
			c.devices.sawHost(src.device)
		}
	case opDelete:
		s.Kind = Free
		// OpenMP 6.0 moves the device to the second place.
		if c.devices.has(src.device) || !c.devices.has(dest.device) && dest.address == 0 {
			device = src
		}
		if device.address == 0 {
			device.address = src.address | dest.address
		}
	case opToDevice, opFromDevice, opTransfer, opTransferRect:
		s.Kind, s.Direction = Copy, c.devices.direction(s.optype, src.device, dest.device)
		switch s.Direction {
		case HostToDevice:
			s.Host = src.address
		case DeviceToHost:
			s.Host, device = dest.address, src
		case DeviceToDevice:
			s.Source = src.device
		case NoDirection:
			device.device = NoDevice
		}
		if s.optype == opTransferRect {
			s.Host, device.address = 0, 0 // the runtime gave shapes, not addresses
		}
	case opMemset:
		s.Kind = Memset
		if !c.devices.has(dest.device) && c.devices.has(src.device) {
			device = src
		}
	case opAssociate:
		s.Kind, s.Host = Associate, src.address
	case opDisassociate:
		s.Kind, s.Host = Disassociate, src.address
	}
	s.Device, s.Address = max(device.device, NoDevice), device.address
}

func (c *Correlator) beginOperation(t *thread, e *journal.Event, s, region *Span) {
	if region != nil {
		s.Region, s.Parent, s.Site = region, region.ID, region.Site
		s.Flags |= region.Flags & Concurrent
		// In AOMP a region may begin on device -1, before any device is initialized.
		if region.Device == NoDevice {
			region.Device = s.Device
		}
	}
	if s.Kind.isDeviceWork() && c.devices.asynchronous(s.Device) {
		s.Flags |= Enqueued
		c.timing.await(s)
	}
	if e.Endpoint == journal.Begin {
		c.push(t, s)
		return
	}
	s.Flags |= Untimed
	c.endOperation(s)
}

// operationEnd takes the end of a data operation, or with optype 0 of a submit.
func (c *Correlator) operationEnd(t *thread, e *journal.Event, optype uint32, dest uint64) {
	owner, i := t, len(t.open)-1
	top := t.top()
	alike := top != nil && top.Kind.IsOperation() && top.optype == optype
	// After a nested region, LLVM's one id slot holds the inner operation's id.
	if !alike || top.key != e.F[0] && (top.Region == nil || !top.Region.Has(hadNested)) {
		if owner, i = c.find(t, e.F[0], false); i < 0 && alike && e.F[0] == 0 {
			owner, i = t, len(t.open)-1
		}
	}
	if i < 0 || owner.open[i].optype != optype {
		c.Unmatched++
		return
	}
	if s := owner.open[i]; s.Kind == Alloc {
		s.Address = dest
		if dest == 0 && s.Bytes > 0 && c.devices.revealsAddresses() {
			s.Flags |= Failed
		}
	}
	c.close(owner, i, e.Time, 0)
}

func (c *Correlator) endOperation(s *Span) {
	if region := s.Region; region != nil {
		// LLVM waits for the device after its last launch, and frees after that.
		if region.lastOp = s.End; s.Has(Enqueued) {
			region.launched, region.freeing = s.End, 0
		} else {
			region.freeing += s.Duration()
		}
	}
	if s.Kind == Alloc && s.Address != 0 && !s.Has(Unfinished) {
		if len(c.blocks) < maxBlocks {
			s.Block = &Block{ID: s.ID, Site: s.Site, Host: s.Host, Bytes: s.Bytes, Took: s.Duration(), Flags: s.Flags,
				Variable: s.Variable, Device: s.Device, Start: s.Start}
			if s.Region != nil {
				s.Block.Region = s.Region.ID
			}
			c.blocks[blockKey{int64(s.Device), s.Address}] = s.Block
		} else {
			c.Forgotten++
		}
	}
	c.emit(s)
}

// content passes on the hash of a copy. On a GPU it comes only after the copy's region.
func (c *Correlator) content(e *journal.Event) {
	if id, ok := c.hashed.get(e.F[0]); ok {
		c.hashed.remove(e.F[0])
		s := c.begin(Content, e)
		s.Parent, s.detail().Hash = id, e.F[1]
		c.emit(s)
	}
}
