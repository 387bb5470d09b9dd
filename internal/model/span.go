// Package model holds what the stages hand to each other: the finished span,
// the key that totals are grouped by, a process and the result of reading it,
// and the names and attributes that every output gives them. It imports the
// journal, source and text.
package model

import (
	"strings"

	"omptel/internal/journal/ompt"
	"omptel/internal/source"
)

// Flags qualify a span.
type Flags uint32

// The flags.
const (
	Nowait        Flags = 1 << iota
	Unfinished          // the end never came
	EndInferred         // the runtime sends no end, so the last operation's stands for it
	Untimed             // the runtime reported one moment, not a begin and an end
	Failed              // an allocation returned no memory
	HostFallback        // the region ran on the host
	Concurrent          // other regions may overlap this one
	Hashed              // a Content marker may follow this copy
	Enqueued            // its device is asynchronous, and the times are only those of the launch
	DeviceTimed         // its times are the device's own
	Clamped             // the device's times were impossible, and have been corrected
	Estimated           // the device's clock could not be read, so its offset is estimated
	EndsAtEnqueue       // a nowait region whose completion is unknown: its work may have lasted longer
	Drained             // a nowait region that lasted beyond its enqueue, while its thread did other work
	PartOfLoad          // the runtime's own operation, which sets up the image that is its Parent
	Pinned              // an alloc or a free of the host's memory, which the device's driver has pinned
	EmptyRange          // a range that held nothing but other such ranges
	BeganEarlier        // a range that was open when the journal began; its Start is that moment
	Crossing            // a range that ended while a later one of its thread was open, so that the two do not nest
	UnseenBlock         // a copy whose device memory may have been allocated where the trace does not show it
	Blocking            // a copy whose launch returns only when it, and the work before it, is done
	Scratch             // an alloc or a free of the memory that Intel's runtime takes for a kernel's reduction
)

// NoDevice is the device of a span whose device is the host, or unknown.
const NoDevice = -1

// HostPlugin is the type of the devices of LLVM's host plugin.
const HostPlugin = "generic-64bit"

// IsAMD reports whether a device's type is that of an AMD GPU, such as gfx90a.
func IsAMD(deviceType string) bool { return strings.HasPrefix(deviceType, "gfx") }

// Sink takes a process's spans, each when it has ended, so an operation comes
// before its region. Markers come in between; see Kind. The pointer is valid only
// during the call. A copy of the span stays valid, and what it points to never changes.
type Sink func(*Span)

// Span is the facts of one finished piece of work, or a marker.
type Span struct {
	ID     uint64 // counts from 1 in the order of beginning
	Parent uint64 // 0 directly under the process
	Start  int64  // nanoseconds since the journal began
	End    int64

	Kind      Kind
	Direction Direction
	Flags     Flags
	TID       uint32
	Device    int32
	// SourceDevice is the one that a copy between devices reads.
	SourceDevice int32
	Teams        uint32 // requested by a kernel; 0 if the program left that open

	Key      *Key    // never nil; an operation in a region has the region's
	Variable string  // that is allocated, copied or freed, if its name is known
	MapType  MapType // of the item that an alloc or a copy is for

	Waited      int64 // by a region on an asynchronous device, after its last launch
	Bytes       uint64
	Host        uint64  // the address on the host
	Address     uint64  // the address on the device
	Region      *Region // of an operation that has one; its id is Parent
	RegionStart int64
	Launch      *Launch  // of a DeviceTimed span
	Block       *Block   // of an alloc, and of a free whose alloc was seen
	InBlock     *Block   // the live one in which the Address of a copy or a memset lies, unless that is Pinned
	Stack       *Stack   // of a region, or of an operation outside any
	Range       *Range   // the innermost that the span lies in; of a NamedRange, that range
	Gap         Gap      // of a region, or of an operation outside any
	Order       Order    // of a region, and of its operations
	Links       []uint64 // the spans that this one waited for by depend
	Creator     *Creator // of a nowait region, an asynchronous routine or a host task
	*Detail              // never nil
}

// Gap is the time before a span in which the process had nothing offloaded.
type Gap struct {
	Time int64
	// These are of the span that ended last. After is nil if the span follows none at once: it is the
	// first, it overlaps another, or a pause lies between.
	After *Key
	Stack *Stack
	Range *Range
	// Unsure says that the device may have worked on for that span, of which only the launch was seen.
	Unsure bool
}

// Region is what an operation knows of its region. Regions that are alike in this share one.
type Region struct {
	Nowait bool
	Stack  *Stack
	Items  []Item // nil if they were not seen
}

// Detail holds what few spans have.
type Detail struct {
	Type          string       // of a device, or of a wait; of a range, its domain
	Items         []Item       // of a region; nil if they were not seen
	MapperParts   uint64       // of a region: how many things its mappers listed, if its items were seen
	Moves         []Move       // of a NamedRange
	TaskID        uint64       // of a host task
	Threads       uint32       // of a parallel region
	Hash          uint64       // of a Content
	Check         *Check       // of a Checked
	Access        *Access      // of an Accessed
	SourceAddress uint64       // on the device that a copy between devices reads
	Command       ompt.Command // of a Control
	SourceBlock   *Block       // is to SourceAddress what InBlock is to Address
	Replaces      *Block       // of an alloc: the one that had its address, and whose free was not seen
	Watermark     *Watermark   // of a Settled
	Call          *MPICall     // of an MPI
	DataEntry     *DataEntry   // of the exit of a target data construct
}

// Move is a moment from which an open range has another path, because one around it has ended.
type Move struct {
	Time int64
	To   *Range
}

// Launch is the host's part in an operation that the device timed.
type Launch struct {
	Start, End int64
	// These are 0 where the device does not say.
	GrantedTeams, GrantedThreads, Stream uint32
}

// DataEntry is the enter data region that belongs to the exit of a target data construct.
type DataEntry struct {
	ID    uint64
	Start int64
}

// Creator says where a deferred task came from.
type Creator struct {
	TID  uint32
	Task uint64
	Time int64
}

// Block is one allocation of device memory.
type Block struct {
	ID          uint64 // of its alloc span
	Region      uint64 // the region that made it, or 0
	Key         *Key   // of its alloc span
	Variable    string
	SiteNumber  uint32 // tells apart the calls that share a key
	Device      int32
	Host        uint64
	Bytes       uint64
	Start       int64
	RegionStart int64  // Start if no region made it; a filter goes by this
	Range       *Range // and by this
	Mapping     *Mapping
	// These two are of its own pragma or call, where Key and Mapping may be of a wrapper's caller.
	OwnKey     *Key
	OwnMapping *Mapping
	Took       int64 // how long the allocation took
	Flags      Flags // of its alloc span
}

// Order says which regions are known not to overlap a region.
type Order struct {
	Barriers uint32 // how many barriers came before it
	Thread   uint32 // the recorder's number of the thread that made it
	Waits    uint32 // changes when that thread has waited for its tasks
	Depends  bool   // it has a depend clause
}

// Has reports whether any of the flags is set.
func (s *Span) Has(flags Flags) bool { return s.Flags&flags != 0 }

// Duration is in nanoseconds.
func (s *Span) Duration() int64 { return s.End - s.Start }

// OnHost returns the times between which the host's thread was occupied.
func (s *Span) OnHost() (start, end int64) {
	if s.Launch != nil {
		return s.Launch.Start, s.Launch.End
	}
	return s.Start, s.End
}

// OnDevice reports whether the span's times are those of work on its device.
func (s *Span) OnDevice() bool {
	return s.Kind.IsDeviceWork() && s.Device != NoDevice && !s.Has(Enqueued|Untimed|Unfinished)
}

// MayWait reports whether the span is the launch of a copy that may also have waited for the device.
func (s *Span) MayWait() bool { return s.Has(Enqueued) && s.Has(Blocking) }

// Counts reports whether the span is the program's offloading, which is what totals count.
func (s *Span) Counts() bool { return s.Kind.IsOffload() && !s.Has(PartOfLoad) }

// Site is where in the program the span comes from.
func (s *Span) Site() *source.Site { return s.Key.Site }

// CallStack is the span's own stack, or its region's.
func (s *Span) CallStack() *Stack {
	if s.Region != nil {
		return s.Region.Stack
	}
	return s.Stack
}
