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
	b.ID, b.Slot, b.Flags, b.SiteNumber, b.variable = alloc.ID, c.slots.take(), alloc.Flags, alloc.site, alloc.variable
	b.Device, b.Host, b.Bytes = alloc.Device, alloc.Host, alloc.Bytes
	b.Start, b.RegionStart, b.Took = max(alloc.Start, 0), max(alloc.Start, 0), alloc.Duration()
	if alloc.region != nil {
		b.Region, b.RegionStart = alloc.region.ID, max(alloc.region.Start, 0)
	}
	alloc.block = b
	if replaced := c.blocks.put(side{alloc.Device, alloc.Address}, b); replaced != nil { // its free was not seen
		c.slots.unused = append(c.slots.unused, replaced.Slot)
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
		free.block, free.Bytes, free.Host, free.variable = b, b.Bytes, b.Host, b.variable
		free.Flags |= b.Flags & model.Pinned
	}
}

// noteBlocks takes an operation that has ended. Operations are handed on in that order.
func (c *Correlator) noteBlocks(s *pending) {
	switch {
	case s.Kind == model.Alloc && s.Address != 0 && !s.Has(model.Unfinished|model.PartOfLoad) && c.isKept(s):
		c.addBlock(s)
	case s.Kind == model.Free && s.block != nil:
		c.slots.unused = append(c.slots.unused, s.block.Slot)
	case s.Kind == model.Copy || s.Kind == model.Memset:
		if s.InBlock = c.blockAt(side{s.Device, s.Address}); s.InBlock == nil && (c.Paused || c.DroppedTime > 0) {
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

// slots gives out the numbers for Block.Slot.
type slots struct {
	count  int
	unused []int
}

func (s *slots) take() (slot int) {
	if n := len(s.unused); n > 0 {
		slot, s.unused = s.unused[n-1], s.unused[:n-1]
		return slot
	}
	s.count++
	return s.count - 1
}
