package journal

import (
	"math"
)

// scan indexes the blocks that have been appended since the last call.
func (r *Reader) scan() {
	if r.file.IsRing() {
		r.scanRing()
		return
	}
	status := r.file.Status()
	end := min(status.end, r.file.size())
	r.missing = status.end - end
	r.headerDamaged = status.damaged
	var buffer [blockHeaderSize]byte
	for r.scanned+blockHeaderSize <= end {
		header := blockHeader(r.file.read(r.scanned, blockHeaderSize, buffer[:]))
		if !header.valid() {
			next := r.file.findHeader(r.scanned+8, end)
			r.damaged(next-r.scanned, "bytes %d to %d are unreadable", r.scanned, next)
			r.scanned = next
			continue
		}
		b := header.at(r.scanned)
		r.scanned = align(b.offset + int64(b.length))
		switch {
		case b.magic == chunkMagic:
			r.add(b)
		case !r.processOnly || len(r.slots) == 0: // the first slot is the process's
			r.slots = append(r.slots, &slot{block: b})
		}
	}
}

// findHeader looks for the next whole block header after damage.
func (f *File) findHeader(from, end int64) int64 {
	const window = 64 << 10
	var data []byte
	for ; from < end; from += window {
		data = f.read(from, window+blockHeaderSize, data)
		for i := 0; i < min(window, len(data)) && from+int64(i) < end; i += 8 {
			if blockHeader(data[i:]).valid() {
				return from + int64(i)
			}
		}
	}
	return end
}

// slot is where a thread builds its next chunk.
type slot struct {
	block
	chunk block // its last snapshot
}

// holds reports whether a header is that of the last snapshot, which then need not be read again.
func (s *slot) holds(b block) bool {
	last := &s.chunk
	return last.snapshot != nil &&
		b.identitySum == last.identitySum && b.length == last.length && b.payloadSum == last.payloadSum
}

// readSlot takes a snapshot of a slot. It returns a time that no record still
// to come in it can precede, and whether the snapshot is whole.
func (r *Reader) readSlot(slot *slot) (floor int64, ok bool) {
	const head = busyWordSize + blockHeaderSize
	// Busy is read first: the writer clears it only after it has committed.
	floor = math.MaxInt64
	if busy := r.file.read(slot.offset, busyWordSize, nil); len(busy) == busyWordSize && le.Uint64(busy) != 0 {
		floor = int64(le.Uint64(busy))
	}
	// The writer may refill the slot during a reading; the checksum shows that.
	for range 3 {
		header := r.file.read(slot.offset, head, nil)
		if len(header) < head {
			return floor, r.missing > 0
		}
		b := blockHeader(header[busyWordSize:]).at(slot.offset + busyWordSize)
		if b.magic != chunkMagic || b.length > slot.length-head {
			continue
		}
		if b.length == 0 && b.payloadSum == checksumSeed {
			slot.chunk = block{}
			return floor, true
		}
		if !slot.holds(b) {
			b.snapshot = r.file.read(b.offset, b.length, nil)
			if !r.intact(b, b.snapshot) {
				continue
			}
			slot.chunk = b
		}
		r.snapshots = append(r.snapshots, slot.chunk)
		return floor, true
	}
	return floor, false
}

// intact checks a payload. One that the end of the file cuts short cannot be
// checked, but its records up to the cut are whole.
func (r *Reader) intact(b block, payload []byte) bool {
	if len(payload) < b.length {
		return r.missing > 0
	}
	return checksum(b.identitySum, payload) == b.payloadSum
}
