package journal

import (
	"fmt"
	"time"
)

// damaged notes a place whose records are lost.
func (r *Reader) damaged(size int64, format string, args ...any) {
	const listed = 3
	r.damagedBytes += size
	r.damagedPlaces++
	if r.damagedPlaces <= listed {
		r.notes = append(r.notes, fmt.Sprintf(format, args...))
	}
}

// Damage describes what is missing from the events read so far; nil if nothing.
func (r *Reader) Damage() []string {
	var notes []string
	if r.missing > 0 {
		notes = append(notes,
			fmt.Sprintf("the file is cut off: its last %d bytes, and the events in them, are missing", r.missing))
	}
	if r.file.factsDamaged {
		notes = append(notes, "its header is damaged: the program's name, process id and start time are missing")
	} else if r.headerDamaged {
		notes = append(notes, "its header is damaged: the count of lost events may be missing")
	}
	if r.overtaken {
		notes = append(notes, "the running process dropped some events before they could be read; "+
			"a larger OMPTEL_MAX_SIZE leaves more time")
	}
	for _, note := range r.notes {
		notes = append(notes, note+", and the events in them are missing")
	}
	if more := r.damagedPlaces - len(r.notes); more > 0 {
		notes = append(notes, fmt.Sprintf("%d more places are damaged, %d bytes in all", more, r.damagedBytes))
	}
	return notes
}

// Overtaken reports whether a ring has dropped events before this reader came to them.
func (r *Reader) Overtaken() bool { return r.overtaken }

// noteLost takes a chunk whose payload is not the one that its header was written for.
func (r *Reader) noteLost(b block) {
	if b.position >= r.file.oldestPosition() {
		r.damaged(int64(b.length), "%d bytes at byte %d, which thread %d began at %v, are damaged",
			b.length, b.offset, b.tid, time.Duration(b.firstTime))
	} else if r.file.Status().wholeFrom > r.file.Dropped { // else it was of the context period
		r.overtaken = true
	}
}
