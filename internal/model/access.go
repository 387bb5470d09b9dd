package model

import "omptel/internal/journal"

// Access is like reads or writes of one array, as the observer of --accesses has added them up. The span has the
// array, the Device that makes them, and the Bytes and Times that they have gained since the last such span.
//
//	What                      The bytes                                      Directive
//	need_to_device, _to_host  are rightly read, and had to be copied
//	stale                     have a newer value on the Other side           that mapped them
//	dropped                   had one in a mapping that has ended            that mapped them
//	unset                     were never set on the device                   that mapped them
//	lost                      had a newer value, which a copy overwrote      of that copy
//	restored                  had a kernel's, and a kernel reads the old     of the copy that brought that back
//	outside                   lie beside a device's Section                  that mapped or allocated it
//	unmapped                  lie in a device's memory that was freed        that freed it
//	too_long                  are of a Section, and beyond its allocation    that has the section
//	host_pointer              are the host's, and a kernel uses them
//	device_pointer            are a device's, and the host uses them         that mapped or allocated them
//	freed, returned           have ended on the heap or on a stack           that mapped them
//	unawaited                 belong to a region that was not waited for     of that region
//
// Only a run for omptel fix has these:
//
//	host_read, host_write     are touched by the host, rightly or not        that has them mapped, if any
//	kernel_write              are written for the first time since a copy
//	values                    are a kernel's, and the host reads these Values
//	first_mapped              are a new array, after so many constructs (Times)
//	ran                       are code, by its site numbers, that last ran after so many constructs
//
// The others say why the observer could not go on, or could not record all.
type Access struct {
	What        journal.Seen
	First, Last uint64 // addresses; the host's, where the bytes have any
	Bytes       uint64
	Times       uint64
	Values      uint64
	Section     Extent
	Writes      bool
	InPart      bool  // a vector instruction read right bytes along with them
	Other       int32 // a device, or NoDevice for the host
	// These are nil where they are not known. A kernel's stack goes on with the host's calls.
	At, Writer, Directive, Allocation *Stack
	MappedAgain                       *Stack // of dropped bytes that a kernel reads
}

// Extent is a stretch of memory.
type Extent struct{ Start, Bytes uint64 }

// End is the address after it.
func (e Extent) End() uint64 { return e.Start + e.Bytes }

// Holds reports whether it has all of another, or with no bytes that address.
func (e Extent) Holds(other Extent) bool {
	return e.Start <= other.Start && other.Start < e.End() && other.End() <= e.End()
}

// Overlaps reports whether they have a byte in common.
func (e Extent) Overlaps(other Extent) bool { return e.Start < other.End() && other.Start < e.End() }

// Extent is the span's Host and Bytes.
func (s *Span) Extent() Extent { return Extent{s.Host, s.Bytes} }

// Extent is the item's memory. A strided one has only its address, as a pointer has.
func (i Item) Extent() Extent {
	if i.Type.Has(MapStrided) {
		return Extent{Start: i.Host}
	}
	return Extent{i.Host, i.Bytes}
}

// IsForFix reports whether it tells what the program has done, and nothing about a mistake or a need.
func (a *Access) IsForFix() bool { return a.What >= journal.SeenHostRead && a.What <= journal.SeenRan }
