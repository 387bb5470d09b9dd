package correlate

import "omptel/internal/model"

const maxBlocks = 1 << 20

// block is device memory that has been allocated and not freed.
type block struct {
	model.Block
	variable uint32 // the journal's number, for the free
}

// blockKey has no padding, so that it is hashed as plain memory.
type blockKey struct {
	device  int64
	address uint64
}

// addBlock takes an allocation that has ended with an address.
func (c *Correlator) addBlock(alloc *pending) {
	if len(c.blocks) >= maxBlocks {
		c.Forgotten++
		return
	}
	alloc.block = &block{variable: alloc.variable, Block: model.Block{
		ID: alloc.ID, SiteNumber: alloc.site, Host: alloc.Host, Bytes: alloc.Bytes, Took: alloc.Duration(),
		Flags: alloc.Flags, Device: alloc.Device, Start: alloc.Start, RegionStart: alloc.Start,
	}}
	if alloc.region != nil {
		alloc.block.Region, alloc.block.RegionStart = alloc.region.ID, alloc.region.Start
	}
	c.blocks[blockKey{int64(alloc.Device), alloc.Address}] = alloc.block
}

// takeBlock gives a free what its allocation knew. It does so at the begin,
// because another thread may get the address before the end.
func (c *Correlator) takeBlock(free *pending) {
	key := blockKey{int64(free.Device), free.Address}
	if b := c.blocks[key]; b != nil {
		delete(c.blocks, key)
		free.block, free.Bytes, free.Host, free.variable = b, b.Bytes, b.Host, b.variable
		free.Flags |= b.Flags & model.Pinned
	}
}
