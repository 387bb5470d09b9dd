package findings

import (
	"github.com/tidwall/btree"

	"omptel/internal/analysis/arrays"
	"omptel/internal/model"
)

// This file notes which memory a repeated mapping concerns, and who changes that.

// Changes is what the hashes of an array's copies show. Without any it is 0.
type Changes uint8

// The bits.
const (
	Compared   Changes = 1 << iota // some copy was compared with the one before
	ByHost                         // a copy to the device differed from what the host last sent or got
	ByKernels                      // a copy back did, or the mapping had no copy in
	Uncompared                     // some copy had no hash, or the one before was of another section
)

// MapTypes is a set of them.
type MapTypes uint8

// The members. Each one's position is 1 for a copy in, plus 2 for a copy back.
const (
	Alloc MapTypes = 1 << iota
	To
	From
	ToFrom
)

// mapped is some memory on the host that a Part maps again and again.
type mapped struct {
	mappedKey
	types   MapTypes
	changes Changes
	needs   []arrays.Need
}

type mappedKey struct {
	model.Extent
	part *Part
	// Only the observer tells of the allocation that the memory lies in, and where.
	array  arrays.Key
	offset uint64
}

// noteArray takes a block that has gone to a part of a repeated mapping.
func (d *Detector) noteArray(b *block, part *Part) {
	const mostArrays = 1 << 16
	key := mappedKey{Extent: model.Extent{Start: b.Host, Bytes: b.Bytes}, part: part}
	if d.Arrays != nil && d.Arrays.KeepsUses {
		if a := d.Arrays.Find(b.Host); a != nil {
			key.array, key.offset = a.Key, b.Host-a.Start
		}
	}
	if len(part.arrays) == 1 && part.arrays[0].mappedKey == key { // as it mostly is
		b.array = part.arrays[0]
	} else {
		b.array = d.repeats.arrays[key]
	}
	if b.array == nil {
		if len(d.repeats.arrays) >= mostArrays {
			part.moreArrays = true
			return
		}
		b.array = &mapped{mappedKey: key}
		d.repeats.arrays[key] = b.array
		part.arrays = append(part.arrays, b.array)
	}
	b.array.types |= b.mapTypes()
	b.array.changes |= b.changes
}

// mapTypes goes by the copies that were made, which a trace without names has too.
func (b *block) mapTypes() MapTypes {
	switch {
	case b.to && b.from:
		return ToFrom
	case b.to:
		return To
	case b.from:
		return From
	}
	return Alloc
}

// note takes what a hash has shown, which may come after the block's free. The block may be nil.
func (b *block) note(changes Changes) {
	if b == nil {
		return
	}
	if b.attached { // the runtime rewrites the pointers in it
		changes = Uncompared
	}
	b.changes |= changes
	if b.array != nil {
		b.array.changes |= changes
	}
}

// hostContents has the hash of what the host last sent or got, for stretches of its memory that do not overlap.
type hostContents struct{ byStart btree.Map[uint64, hashed] }

type hashed struct {
	model.Extent
	hash uint64
}

// forget drops what is known of all that overlaps some memory.
func (c *hostContents) forget(memory model.Extent) {
	var starts []uint64
	c.byStart.Descend(memory.End()-1, func(start uint64, h hashed) bool {
		if h.Overlaps(memory) {
			starts = append(starts, start)
		}
		return start > memory.Start
	})
	for _, start := range starts {
		c.byStart.Delete(start)
	}
}

// compare takes a copy's hash.
func (c *hostContents) compare(copied hashedCopy, hash uint64) Changes {
	now := hashed{model.Extent{Start: copied.host, Bytes: copied.size}, hash}
	last, _ := c.byStart.Get(now.Start)
	if last.Extent != now.Extent {
		c.forget(now.Extent)
	}
	if c.byStart.Len() >= maxKeys {
		c.byStart.Clear()
	}
	c.byStart.Set(now.Start, now)
	isBack := copied.direction == model.DeviceToHost
	switch {
	case isBack && copied.block != nil && !copied.block.to:
		return Compared | ByKernels
	case last.Extent != now.Extent:
		return Uncompared
	case last.hash == hash:
		return Compared
	case isBack:
		return Compared | ByKernels
	}
	return Compared | ByHost
}
