package findings

import (
	"cmp"
	"slices"

	"omptel/internal/journal/ompt"
	"omptel/internal/model"
)

const (
	maxDevices = 4096
	maxUnread  = 1 << 14
	maxRecent  = 32
	tinyBytes  = 1024
)

// device is what has happened on one device since its last kernel.
type device struct {
	lastKernel uint64   // the id of its span: ids count in the order of beginning
	unread     []unread // by address
	recent     []recentBlock
}

// unread is a copy to the device that no kernel can have read yet.
type unread struct {
	address uint64
	work
}

// recentBlock is one of the last blocks allocated, and the time spent copying to and from it.
type recentBlock struct {
	block    *model.Block
	address  uint64
	copyTime int64
}

// mapping is what must be the same for an allocation to be a repetition. For
// omp_target_alloc, which has no host address, the site stands in.
type mapping struct {
	device, host, bytes uint64
}

func (d *Detector) device(number int32) *device { return model.Entry(&d.devices, int(number)) }

func (v *device) kernel(s *model.Span) {
	v.lastKernel, v.unread = max(v.lastKernel, s.ID), v.unread[:0]
}

// control assumes that a kernel ran everywhere during a pause.
func (d *Detector) control(s *model.Span) {
	for i := range d.devices {
		if s.Command == ompt.ControlStart {
			d.devices[i].kernel(s)
		}
	}
}

func (v *device) alloc(s *model.Span) {
	if s.Block != nil {
		if len(v.recent) == maxRecent {
			v.recent = slices.Delete(v.recent, 0, 1)
		}
		v.recent = append(v.recent, recentBlock{block: s.Block, address: s.Address})
	}
}

func (d *Detector) copy(s *model.Span, w work) {
	v := d.device(s.Device)
	for i := len(v.recent) - 1; i >= 0; i-- {
		if y := &v.recent[i]; s.Address-y.address < y.block.Bytes {
			y.copyTime += w.time
			break
		}
	}
	if w.selected {
		at := d.site(w.key)
		if at.copies++; w.bytes <= tinyBytes {
			at.tiny.add(w)
		}
	}
	if s.Has(model.Hashed) {
		d.awaitHash(s, w)
	}
	if s.Direction == model.DeviceToDevice && s.SourceDevice >= 0 && s.SourceDevice < maxDevices {
		source := d.device(s.SourceDevice)
		source.unread, v = source.unread[:0], d.device(s.Device) // they may have been for this
	}
	if s.Direction != model.DeviceToHost && s.Address != 0 && s.Bytes > 0 {
		if i := d.discard(v, s.Address, s.Bytes); len(v.unread) < maxUnread {
			v.unread = slices.Insert(v.unread, i, unread{s.Address, w})
		}
	}
}

// discard reports the unread copies that lie wholly in a range which is being
// overwritten or freed, and returns where the range belongs among the others.
func (d *Detector) discard(v *device, address, bytes uint64) int {
	if len(v.unread) == 0 {
		return 0
	}
	first, _ := slices.BinarySearchFunc(v.unread, address, func(u unread, a uint64) int { return cmp.Compare(u.address, a) })
	for i := first; i < len(v.unread) && v.unread[i].address-address < bytes; {
		if u := v.unread[i]; u.address-address+u.bytes <= bytes {
			d.report(UnusedTransfer, u.work)
			v.unread = slices.Delete(v.unread, i, i+1)
		} else {
			i++
		}
	}
	return first
}

// lifeOf is reported at the block's alloc, and selected as that is.
func (d *Detector) lifeOf(block *model.Block, time int64) work {
	return work{block.Key, block.Variable, d.filter.MatchAt(block.RegionStart, block.Key.Site, block.Range), block.Bytes, time}
}

func (d *Detector) free(s *model.Span) {
	v, block := d.device(s.Device), s.Block
	d.discard(v, s.Address, s.Bytes)
	if block == nil {
		return
	}
	w := d.lifeOf(block, block.Took+s.Duration())
	if v.lastKernel < block.ID {
		d.report(UnusedAlloc, w)
	}
	// Keeping the block would spare its copies too.
	if i := slices.IndexFunc(v.recent, func(y recentBlock) bool { return y.block == block }); i >= 0 {
		if block.Host != 0 {
			w.time += v.recent[i].copyTime
		}
		v.recent = slices.Delete(v.recent, i, i+1)
	}
	key := mapping{uint64(s.Device), cmp.Or(block.Host, uint64(block.SiteNumber)), block.Bytes}
	last, seen := d.freed[key]
	if seen && (block.Host != 0 || last <= block.Start) {
		d.report(RepeatedAlloc, w)
	}
	if !seen {
		if len(d.freed) >= maxKeys {
			clear(d.freed)
		}
		d.freed[key] = s.Start
	}
}

// dominatedByTinyCopies spares a kernel's few scalars, such as those of a reduction.
func (s *site) dominatedByTinyCopies() bool {
	const least, perKernel = 100, 4
	n := s.tiny.Count
	return n >= least && n > perKernel*s.kernels && 10*n >= 9*s.copies
}
