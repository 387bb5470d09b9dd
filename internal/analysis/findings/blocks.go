package findings

import (
	"slices"

	"github.com/tidwall/btree"

	"omptel/internal/model"
	"omptel/internal/model/idmap"
)

// device is the memory of one device, and what has happened there since its last kernel.
type device struct {
	byHost    btree.Map[uint64, *block] // only those whose construct the shim saw
	byStart   idmap.Map[*block]         // the same; most items begin where a block does
	ranKernel bool
	timed     bool // it gives its own times

	// These are ids of spans, which count in the order of beginning.
	lastKernel       uint64
	lastUnseenKernel uint64          // of those whose arguments are not all known
	attaching        map[uint64]bool // the open regions that have attached a pointer
	// oneTeam has the launch times of kernels on one team, by their open regions,
	// whose waiting stands for the kernel's time.
	oneTeam map[uint64]int64

	unread  []unread // by address
	fetched []fetch
}

// block is an allocation, and what has been seen to use it.
type block struct {
	*model.Block
	address uint64
	stack   *model.Stack
	mapType model.MapType
	ordinal int // among the allocations of its region

	seen       bool // the shim saw its construct, and would have seen a device pointer being taken
	descriptor bool // the compiler made it, for a Fortran array's descriptor
	arguments  bool // the compiler made it, for small firstprivate data

	to, from bool   // its mapping has copied it
	mapping  Cost   // of those copies
	read     bool   // by a copy
	given    bool   // to a kernel, or reachable by one through a pointer
	exposed  bool   // the program has its address on the device, and may pass that to a library
	ignored  []work // copies to it after which only kernels ran that were not given it

	attached bool    // a pointer in it has been given a device address
	changes  Changes // that the hashes of its copies have shown
	array    *mapped // from its free on, if that was a repetition

	kept bool // some work may point to it after its free, so it cannot serve for the next block
}

func (d *Detector) device(number int32) *device {
	entry := model.Entry(&d.devices, int(number))
	if *entry == nil {
		*entry = &device{attaching: map[uint64]bool{}, oneTeam: map[uint64]int64{}}
	}
	return *entry
}

func (d *Detector) alloc(s *model.Span) {
	if s.Block == nil {
		return
	}
	v := d.device(s.Device)
	b := d.newBlock()
	*b = block{Block: s.Block, address: s.Address, stack: s.CallStack(), mapType: s.MapType}
	b.ordinal = d.repeats.ordinal(s.Parent)
	d.blocks.Put(b.ID, b)
	b.descriptor = s.Region != nil && d.site(s.Key).fortran && hasDescriptorsSize(s.Bytes)
	if s.Region != nil && s.Region.Items != nil {
		v.noteMapped(b, s.Region.Items)
	}
}

// noteMapped takes a new block whose construct the shim saw, with that construct's items.
func (v *device) noteMapped(b *block, items []model.Item) {
	const packedBytes = 1024 // LLVM packs firstprivate data up to this size into one allocation, which is no item
	isPrivate := func(i model.Item) bool { return i.Type.Has(model.MapPrivate) }
	isThis := func(i model.Item) bool { return i.Host == b.Host }
	private := b.mapType.Has(model.MapPrivate)
	b.seen = true
	b.arguments = private && b.Bytes <= packedBytes || b.mapType == 0 && slices.ContainsFunc(items, isPrivate)
	// A block that is none of the construct's items comes from a declare mapper, and a kernel may reach it.
	b.given = private || b.mapType.Has(model.MapPointee) || !slices.ContainsFunc(items, isThis)
	if !b.arguments && !private {
		v.byHost.Set(b.Host, b)
		v.byStart.Put(b.Host, b)
	}
}

// hasDescriptorsSize goes by the layout of ISO_Fortran_binding.h: 24 bytes, 24 for each dimension,
// and perhaps 16 for the type.
func hasDescriptorsSize(bytes uint64) bool {
	const mostDimensions = 15
	return bytes > 24 && bytes <= 24+24*mostDimensions+16 && (bytes%24 == 0 || bytes%24 == 16)
}

// find returns nil unless a block's allocation was seen, and its free was not.
func (d *Detector) find(of *model.Block) *block {
	if of == nil {
		return nil
	}
	b, _ := d.blocks.Get(of.ID)
	return b
}

// forget drops the notes on a block, which may be nil, whose end cannot be judged.
func (d *Detector) forget(of *model.Block) {
	if of != nil {
		d.blocks.Remove(of.ID)
	}
}

// remove ends a block that has been judged.
func (d *Detector) remove(v *device, b *block) {
	if b.seen {
		if there, _ := v.byStart.Get(b.Host); there == b { // else another thread has the address already
			v.byHost.Delete(b.Host)
			v.byStart.Remove(b.Host)
		}
	}
	d.blocks.Remove(b.ID)
	if !b.kept {
		d.spareBlocks = append(d.spareBlocks, b)
	}
}

// newBlock returns memory for a block's notes, which may be those of one that has been removed.
func (d *Detector) newBlock() *block {
	last := len(d.spareBlocks) - 1
	if last < 0 {
		return new(block)
	}
	b := d.spareBlocks[last]
	d.spareBlocks = d.spareBlocks[:last]
	return b
}

// holder returns the block that stands for an address on the host, or nil.
func (v *device) holder(host uint64) (found *block) {
	if b, ok := v.byStart.Get(host); ok && b.Bytes > 0 {
		return b
	}
	v.byHost.Descend(host, func(start uint64, b *block) bool {
		if host-start < b.Bytes {
			found = b
		}
		return false
	})
	return found
}

// copied notes a copy to or from the block. Those that its map clause makes would be saved by keeping it mapped.
func (b *block) copied(s *model.Span, cost Cost) {
	if s.Key.Kind == model.Update || s.Direction == model.DeviceToDevice {
		return
	}
	isAttachment := s.Host-b.Host >= b.Bytes // its source is a buffer of the runtime's
	b.attached = b.attached || isAttachment
	b.to = b.to || s.Direction == model.HostToDevice && !isAttachment
	b.from = b.from || s.Direction == model.DeviceToHost
	if !s.MapType.Has(model.MapAlways) {
		b.mapping.Add(cost)
	}
}

// noteAttachment takes a copy to the device. One that belongs to no map item attaches a pointer,
// through which a kernel can reach the construct's arrays without being given them.
func (v *device) noteAttachment(s *model.Span) {
	if s.Region != nil && s.Region.Items != nil && s.MapType == 0 && len(v.attaching) < maxKeys {
		v.attaching[s.Parent] = true
	}
}

// noteItems marks the blocks that a region has made reachable: by an attached pointer, or by use_device_ptr.
// It takes the region when that has ended, so that the blocks exist.
func (d *Detector) noteItems(v *device, region *model.Span) {
	attached := v.attaching[region.ID]
	if attached {
		delete(v.attaching, region.ID)
	}
	d.noteTakenPointers(region.Items)
	for _, item := range region.Items {
		exposes := item.Type.Has(model.MapReturnParam) && region.Kind == model.EnterData
		if !attached && !exposes {
			continue
		}
		if b := v.holder(item.Host); b != nil {
			b.given = true
			b.exposed = b.exposed || exposes
		} else if exposes { // a global, or a pointer beside its section
			d.pointersTaken = true
		}
	}
}

// noteTakenPointers looks for the item that stands for a call of omp_get_mapped_ptr; see model.Item.
func (d *Detector) noteTakenPointers(items []model.Item) {
	if n := len(items); n > 0 && items[n-1].Host == 0 && items[n-1].Type.Has(model.MapReturnParam) {
		d.pointersTaken = true
	}
}

// give marks the arrays that a kernel gets, and reports whether it knows them all.
func (v *device) give(kernel *model.Span) (known bool) {
	if kernel.Region == nil || kernel.Region.Items == nil {
		return false
	}
	known = true
	attached := v.attaching[kernel.Parent]
	for _, item := range kernel.Region.Items {
		onlyMapped := item.Bytes > 0 && !item.Type.Has(model.MapArgument) && !attached
		if item.Host == 0 || item.Type.Has(model.MapPrivate) || onlyMapped {
			continue
		}
		if b := v.holder(item.Host); b != nil {
			b.given = true
		} else if item.Bytes == 0 { // it may point beside a section
			known = false
		}
	}
	return known
}
