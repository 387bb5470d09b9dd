package findings

import (
	"cmp"
	"slices"

	"omptel/internal/model"
)

// unread is a copy to the device that nothing can have read yet.
type unread struct {
	address, size uint64
	seen          bool // by the shim
	work
}

// shimSaw reports whether the shim would have seen a device pointer being taken to the memory of a copy.
func shimSaw(s *model.Span) bool {
	return s.Region != nil && s.Region.Items != nil && !s.Has(model.UnseenBlock)
}

// kernelRan takes it that the kernel may have read and changed anything. If
// no kernel turns out to be given a block, the copies to it were in vain even so.
func (v *device) kernelRan(id uint64) {
	const mostSites = 8
	for i := range v.unread {
		u := &v.unread[i]
		b := u.block
		if b == nil || !b.seen || b.given {
			continue
		}
		isAlike := func(w work) bool { return w.key == u.key && w.selected == u.selected }
		if i := slices.IndexFunc(b.ignored, isAlike); i >= 0 {
			b.ignored[i].add(&u.work)
		} else if len(b.ignored) < mostSites {
			b.ignored = append(b.ignored, u.work)
		}
	}
	v.lastKernel = max(v.lastKernel, id)
	v.unread = v.unread[:0]
	v.fetched = v.fetched[:0]
}

// followUse takes a copy as a reading of its source, and a writing of its destination.
func (d *Detector) followUse(v *device, s *model.Span, w *work) {
	const mostUnread = 1 << 14
	switch {
	case s.Direction == model.DeviceToHost:
		v.read(s, s.Address, w.block)
		return
	case s.Direction == model.DeviceToDevice && s.SourceDevice >= 0 && s.SourceDevice < maxDevices:
		d.device(s.SourceDevice).read(s, s.SourceAddress, d.find(s.SourceBlock))
	}
	if s.Address != 0 && s.Bytes > 0 {
		i := d.discard(v, s.Address, s.Bytes)
		if len(v.unread) < mostUnread {
			v.unread = append(v.unread, unread{})
			copy(v.unread[i+1:], v.unread[i:])
			v.unread[i] = unread{s.Address, s.Bytes, shimSaw(s), *w}
			if b := w.block; b != nil && s.Bytes > b.Bytes-(s.Address-b.address) {
				b.kept = true // the copy reaches beyond it, so its free will not discard that
			}
		}
	}
}

func (v *device) read(s *model.Span, address uint64, b *block) {
	if address == 0 { // the runtime gave a shape, so it may have read anything
		v.unread = v.unread[:0]
		v.lastKernel = max(v.lastKernel, s.ID)
		v.lastUnseenKernel = max(v.lastUnseenKernel, s.ID)
		return
	}
	if b != nil {
		b.read = true
	}
	v.unread = slices.DeleteFunc(v.unread, func(u unread) bool {
		return u.address < address+s.Bytes && address < u.address+u.size
	})
}

// discard reports the unread copies that lie wholly in a range which is being
// overwritten or freed, and returns where the range belongs among the others.
func (d *Detector) discard(v *device, address, bytes uint64) int {
	if len(v.unread) == 0 {
		return 0
	}
	first, _ := slices.BinarySearchFunc(v.unread, address, func(u unread, a uint64) int {
		return cmp.Compare(u.address, a)
	})
	for i := first; i < len(v.unread) && v.unread[i].address-address < bytes; {
		if u := &v.unread[i]; u.address-address+u.size <= bytes {
			d.reportUnused(UnusedTransfer, &u.work, u.seen && (u.block == nil || u.block.seen))
			v.unread = slices.Delete(v.unread, i, i+1)
		} else {
			i++
		}
	}
	return first
}

func (d *Detector) reportUnused(kind Kind, w *work, seen bool) {
	cause := Plain
	if !seen || d.pointersTaken {
		cause = Unseen
	}
	if w.block == nil || !w.block.exposed {
		d.report(kind, w, cause)
	}
}

// judgeUse takes a block at the end of its life.
func (d *Detector) judgeUse(v *device, b *block, life *work) {
	switch {
	case b.read:
	case v.lastKernel < b.ID:
		d.reportUnused(UnusedAlloc, life, b.seen)
	case !b.given && !d.pointersTaken && v.lastUnseenKernel < b.ID:
		for i := range b.ignored {
			d.report(UnusedTransfer, &b.ignored[i], NotGiven)
		}
	}
}
