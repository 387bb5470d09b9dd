package journal

import (
	"fmt"
	"math"
)

// block is a decoded block header, and where its payload lies.
type block struct {
	magic, thread, sequence, tid uint32
	base                         int64
	length                       int
	sum, seed                    uint32 // of the payload, and what that starts from
	offset                       int64
	snapshot                     []byte // a slot's payload, which may change in the file
}

func parseBlock(header []byte, offset int64) block {
	return block{
		magic: le.Uint32(header), thread: le.Uint32(header[4:]),
		sequence: le.Uint32(header[8:]), tid: le.Uint32(header[12:]),
		base:   int64(le.Uint64(header[16:]) & math.MaxInt64),
		length: int(le.Uint32(header[24:])), sum: le.Uint32(header[28:]),
		seed:   checksum(sumSeed, header[:24]),
		offset: offset + blockHeaderSize,
	}
}

func validHeader(header []byte) bool {
	if len(header) < blockHeaderSize {
		return false
	}
	magic := le.Uint32(header)
	return (magic == chunkMagic || magic == slotMagic) && le.Uint32(header[24:]) <= maxBlock &&
		checksum(sumSeed, header[:32]) == le.Uint32(header[32:])
}

// scan indexes the blocks that have been appended since the last call.
func (r *Reader) scan() {
	status := r.file.Status()
	end := min(status.end, r.file.size())
	r.missing = status.end - end
	r.headerDamaged = status.damaged
	var buffer [blockHeaderSize]byte
	for r.scanned+blockHeaderSize <= end {
		header := r.file.read(r.scanned, blockHeaderSize, buffer[:])
		if !validHeader(header) {
			next := r.findHeader(r.scanned+8, end)
			r.damaged(next-r.scanned, "bytes %d to %d are unreadable", r.scanned, next)
			r.scanned = next
			continue
		}
		b := parseBlock(header, r.scanned)
		r.scanned = align(b.offset + int64(b.length))
		switch {
		case b.magic == chunkMagic:
			r.add(b)
		case !r.processOnly || len(r.slots) == 0: // the first slot is the process's
			r.slots = append(r.slots, b)
		}
	}
}

// findHeader looks for the next whole block header after damage.
func (r *Reader) findHeader(from, end int64) int64 {
	const window = 64 << 10
	var data []byte
	for ; from < end; from += window {
		data = r.file.read(from, window+blockHeaderSize, data)
		for i := 0; i < min(window, len(data)) && from+int64(i) < end; i += 8 {
			if validHeader(data[i:]) {
				return from + int64(i)
			}
		}
	}
	return end
}

// readSlot takes a snapshot of a slot. It returns a time that no record still
// to come in it can precede, and whether the snapshot is whole.
func (r *Reader) readSlot(slot block) (floor int64, ok bool) {
	const head = 8 + blockHeaderSize
	// Busy is read first: the writer clears it only after it has committed.
	floor = math.MaxInt64
	if busy := r.file.read(slot.offset, 8, nil); len(busy) == 8 && le.Uint64(busy) != 0 {
		floor = int64(le.Uint64(busy))
	}
	// The writer may refill the slot during a reading; the checksum shows that.
	for range 3 {
		header := r.file.read(slot.offset, head, nil)
		if len(header) < head {
			return floor, r.missing > 0
		}
		b := parseBlock(header[8:], slot.offset+8)
		if b.magic != chunkMagic || b.length > slot.length-head {
			continue
		}
		if b.length == 0 && b.sum == sumSeed {
			return floor, true
		}
		if b.snapshot = r.file.read(b.offset, b.length, nil); r.intact(b, b.snapshot) {
			r.snapshots = append(r.snapshots, b)
			return floor, true
		}
	}
	return floor, false
}

// intact checks a payload. One that the end of the file cuts short cannot be
// checked, but its records up to the cut are whole.
func (r *Reader) intact(b block, payload []byte) bool {
	if len(payload) < b.length {
		return r.missing > 0
	}
	return checksum(b.seed, payload) == b.sum
}

func (r *Reader) damaged(size int64, format string, args ...any) {
	const listed = 3
	r.damagedBytes += size
	if r.damagedPlaces++; r.damagedPlaces <= listed {
		r.notes = append(r.notes, fmt.Sprintf(format, args...))
	}
}

// Damage describes what is missing from the events read so far; nil if nothing.
func (r *Reader) Damage() []string {
	var notes []string
	if r.missing > 0 {
		notes = append(notes, fmt.Sprintf("the file is cut off: its last %d bytes, and the events in them, are missing", r.missing))
	}
	if r.file.factsDamaged {
		notes = append(notes, "its header is damaged: the program's name, process id and start time are missing")
	} else if r.headerDamaged {
		notes = append(notes, "its header is damaged: the count of lost events may be missing")
	}
	for _, note := range r.notes {
		notes = append(notes, note+", and the events in them are missing")
	}
	if more := r.damagedPlaces - len(r.notes); more > 0 {
		notes = append(notes, fmt.Sprintf("%d more places are damaged, %d bytes in all", more, r.damagedBytes))
	}
	return notes
}
