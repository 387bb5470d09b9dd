package journal

import (
	"cmp"
	"slices"
)

// A journal of version 3 is a ring: a row of equal cells, which the recorder writes in turn,
// round and round. A position counts the cells that it has written or passed over, so the
// cell is the position modulo their number. The cells of slots and of the process's own
// chunks are pinned: later rounds pass over them.

const (
	ringVersion = 3
	cellSize    = blockHeaderSize + busyWordSize + blockHeaderSize + 32<<10
)

// IsRing reports whether the recorder drops the oldest chunks of this journal when it is full.
func (f *File) IsRing() bool { return f.version == ringVersion }

// HasDropped reports whether it has begun to.
func (s Status) HasDropped() bool { return s.keptFrom > 0 }

// scanRing is scan for a ring, where Reader.scanned is a position.
func (r *Reader) scanRing() {
	status, size := r.file.Status(), r.file.size()
	r.headerDamaged = status.damaged
	if status.damaged { // then every cell is read, once
		status.end = (size - r.file.firstBlock + cellSize - 1) / cellSize
		status.cells = status.end + 1
	}
	chunks, unreadable := r.readCells(status, size)

	// Cells that the recorder has taken meanwhile may have shown their new content, or half of it.
	oldest := r.file.oldestPosition()
	if r.scanned > 0 {
		r.overtaken = r.overtaken || r.scanned < oldest
	} else {
		r.overtaken = r.file.Status().wholeFrom > r.file.Dropped // since the file was opened
	}
	for _, b := range unreadable {
		if b.position >= oldest {
			r.damaged(cellSize, "bytes %d to %d are unreadable", b.offset, b.offset+cellSize)
		}
	}
	slices.SortStableFunc(chunks, func(a, b block) int { return cmp.Compare(a.sequence, b.sequence) })
	for _, b := range chunks {
		if b.position >= oldest {
			r.add(b)
		}
	}
	r.scanned = max(r.scanned, status.end)
}

// readCells reads the headers of the cells that have been written since the last scan. It keeps the slots among them.
func (r *Reader) readCells(status Status, size int64) (chunks, unreadable []block) {
	if r.pinned == nil {
		r.pinned = map[int64]bool{}
	}
	// The cell at the end's own position is the one that the recorder writes next.
	from := max(r.scanned, status.end-status.cells+1)
	var buffer [blockHeaderSize]byte
	for position := from; position < status.end; position++ {
		cell := position % status.cells
		offset := r.file.firstBlock + cell*cellSize
		if offset+blockHeaderSize > size { // and so are the later cells of this round
			absent := min(status.end-position, status.cells-cell)
			r.missing += absent * cellSize
			position += absent - 1
			continue
		}
		if r.pinned[cell] {
			continue
		}
		header := blockHeader(r.file.read(offset, blockHeaderSize, buffer[:]))
		if !header.valid() {
			unreadable = append(unreadable, block{offset: offset, position: position})
			continue
		}
		b := header.at(offset)
		r.missing += max(0, b.offset+int64(b.length)-size)
		b.position = position
		if b.magic == slotMagic || b.thread == 0 {
			r.pinned[cell] = true
			b.position = neverDropped
		}
		if b.magic == chunkMagic {
			chunks = append(chunks, b)
		} else if !r.processOnly || cell == 0 { // the first slot is the process's
			r.slots = append(r.slots, &slot{block: b})
		}
	}
	return chunks, unreadable
}

// oldestPosition is that of the oldest chunk that has not been dropped.
func (f *File) oldestPosition() int64 {
	if status := f.Status(); f.IsRing() && !status.damaged {
		return max(0, status.end-status.cells+1)
	}
	return 0
}

// NeededFrom is the position in a ring before which the reader needs no chunk any more.
func (r *Reader) NeededFrom() int64 {
	from := r.scanned
	for _, s := range r.streams {
		if len(s.queue) > 0 {
			from = min(from, s.queue[0].position)
		}
	}
	return from
}
