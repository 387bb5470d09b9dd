package correlate

import "omptel/internal/model"

const maxBlocks = 1 << 20

// block is device memory that has been allocated and not freed.
type block struct {
	model.Block
	variable uint32 // the journal's number, for the free
}

// addBlock takes an allocation that has ended with an address.
func (c *Correlator) addBlock(alloc *pending) {
	if c.blocks.count >= maxBlocks {
		c.Forgotten++
		return
	}
	b := c.newBlock()
	b.variable = alloc.variable
	// Field by field, since a literal would be copied over the zeros, with write barriers.
	b.ID = alloc.ID
	b.Flags = alloc.Flags
	b.SiteNumber = alloc.site
	b.Device = alloc.Device
	b.Host, b.Bytes = alloc.Host, alloc.Bytes
	b.Start, b.RegionStart = alloc.Start, alloc.Start
	b.Took = alloc.Duration()
	if alloc.region != nil {
		b.Region = alloc.region.ID
		b.RegionStart = alloc.region.Start
	}
	alloc.block = b
	if replaced := c.blocks.put(side{alloc.Device, alloc.Address}, b); replaced != nil {
		c.detail(alloc).Replaces = &replaced.Block
	}
}

// newBlock uses the slab only while few blocks are live, since each of them may keep a whole batch.
func (c *Correlator) newBlock() *block {
	const few = 256
	if c.blocks.count < few {
		return c.memory.blocks.new()
	}
	return new(block)
}

// takeBlock gives a free what its allocation knew. It does so at the begin,
// because another thread may get the address before the end.
func (c *Correlator) takeBlock(free *pending) {
	if b := c.blocks.take(side{free.Device, free.Address}); b != nil {
		free.block = b
		free.Bytes = b.Bytes
		free.Host = b.Host
		free.variable = b.variable
		free.Flags |= b.Flags & (model.Pinned | model.Scratch)
	}
}

// noteBlocks takes an operation that has ended. Operations are handed on in that order.
func (c *Correlator) noteBlocks(s *pending) {
	switch {
	case s.Kind == model.Alloc && s.Address != 0 && !s.Has(model.Unfinished|model.PartOfLoad) && c.kept.has(s):
		c.addBlock(s)
	case s.Kind == model.Copy || s.Kind == model.Memset:
		s.InBlock = c.blockAt(side{s.Device, s.Address})
		if s.InBlock == nil && (c.Paused || c.kept.mayLackAllocs()) {
			s.Flags |= model.UnseenBlock
		}
		if s.Direction == model.DeviceToDevice {
			c.detail(s).SourceBlock = c.blockAt(side{s.SourceDevice, s.SourceAddress})
		}
	}
}

func (c *Correlator) blockAt(at side) *model.Block {
	if b := c.blocks.holder(at); b != nil && b.Flags&model.Pinned == 0 {
		return &b.Block
	}
	return nil
}
