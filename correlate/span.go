// Package correlate turns a journal's events into spans. It pairs begin and
// end by target_data and host_op_id, falls back on each thread's stack where a
// runtime loses those, and is the one place that knows the runtimes' quirks.
// Its memory is bounded whatever the input. It imports only the journal.
package correlate

// Kind says what a span stands for.
type Kind uint8

// The kinds. Regions, operations and host constructs are each a range.
const (
	Unknown Kind = iota // an operation of a type that this version does not know
	Kernel
	Alloc
	Free
	Copy
	Memset
	Associate
	Disassociate

	Target
	EnterData
	ExitData
	Update
	UnknownRegion

	Task
	Parallel
	Sync

	Device
	Load

	// Sinks may act on these markers, which are never exported.
	Control // a call of omp_control_tool
	Content // the Hash of the copy that is its Parent
)

var kindNames = [...]string{
	"unknown", "kernel", "alloc", "free", "copy", "memset", "associate", "disassociate",
	"target", "enter_data", "exit_data", "update", "unknown",
	"task", "parallel", "sync", "device", "load", "control", "content",
}

// String returns the value of the omp.kind attribute.
func (k Kind) String() string { return kindNames[k] }

// IsOperation reports whether k is a kernel or a data operation.
func (k Kind) IsOperation() bool { return k < Target }

// IsRegion reports whether k is a target construct.
func (k Kind) IsRegion() bool { return k >= Target && k <= UnknownRegion }

// IsHost reports whether k is a construct of the host.
func (k Kind) IsHost() bool { return k >= Task && k <= Sync }

// IsMarker reports whether k stands for no work.
func (k Kind) IsMarker() bool { return k >= Control }

// Direction is the way that a copy goes.
type Direction uint8

// The directions.
const (
	NoDirection Direction = iota // not a copy, or one within the host
	HostToDevice
	DeviceToHost
	DeviceToDevice
)

// String returns the value of the omp.copy.direction attribute.
func (d Direction) String() string { return [...]string{"", "h2d", "d2h", "d2d"}[d] }

// Flags qualify a span.
type Flags uint32

// The flags.
const (
	Nowait       Flags = 1 << iota
	Unfinished         // the end never came
	EndInferred        // the runtime sends no end, so the last operation's stands for it
	Untimed            // the runtime reported one moment, not a begin and an end
	Failed             // an allocation returned no memory
	HostFallback       // the region ran on the host
	Concurrent         // other regions may overlap this one
	Hashed             // a Content marker may follow this copy
	Enqueued           // its device is asynchronous, and the times are only those of the launch
	DeviceTimed        // its times are the device's own
	Clamped            // the device's times were impossible, and have been corrected
	Estimated          // the device's clock could not be read, so its offset is estimated

	awaited   // a record from the device may still come
	ended     // of a region
	hadNested // a region began inside this one, which costs it its ids in LLVM
	shared    // another thread's operation points to this region
	hidden    // the operation is a part of another
)

// NoDevice is the device of a span whose device is the host, or unknown.
const NoDevice = -1

// Span is a finished piece of work. A sink may not keep the pointer, nor Region.
type Span struct {
	ID     uint64 // counts from 1 in the order of beginning
	Parent uint64 // 0 directly under the process
	Start  int64  // nanoseconds since the journal began
	End    int64
	Seen   int64 // the journal's time when the span was handed on; never decreases

	Kind      Kind
	Direction Direction
	Flags     Flags
	TID       uint32
	Site      uint32 // the journal's number; an operation in a region has the region's
	Device    int32
	Source    int32  // the device that a copy between devices reads
	Variable  uint32 // the journal's number of the site that names it, or 0
	Teams     uint32 // requested by a kernel

	Waited  int64 // by a region on an asynchronous device, after its last launch
	Bytes   uint64
	Host    uint64 // the address on the host
	Address uint64 // the address on the device
	Region  *Span  // of an operation; it has not ended yet
	Block   *Block // of an alloc, and of a free whose alloc was seen
	Order   Order  // of a region
	*Detail        // never nil

	key      uint64 // the id that its end will carry
	code     uint32 // the site that the runtime gave
	task     uint64
	optype   uint32
	freeing  int64 // time in frees since the region's latest launch
	launched int64 // when that launch ended
	lastOp   int64 // when a region's latest operation ended
}

// Detail holds what few spans have. A sink may keep it, and must not change it.
type Detail struct {
	Name    string   // a device's type; the kind of a wait
	Links   []uint64 // the spans that this one waited for by depend
	Stack   []uint32 // sites, innermost first
	Creator *Creator // of a nowait region, an asynchronous routine or a host task
	TaskID  uint64   // of a host task
	Threads uint32   // of a parallel region
	Hash    uint64   // of a Content
	Launch  *Launch  // of a DeviceTimed span
	Command uint64   // of a Control
	Opening *Opening // of the exit of a target data construct; set by a later stage
}

var noDetail Detail

// Opening is the entry that belongs to the exit of a target data construct.
type Opening struct {
	ID    uint64
	Start int64
}

// Launch is the host's part in an operation that the device timed.
type Launch struct {
	Start, End   int64
	GrantedTeams uint32
}

// Creator says where a deferred task came from.
type Creator struct {
	TID  uint32
	Task uint64
	Time int64
}

// Block is one allocation of device memory.
type Block struct {
	ID       uint64 // of its alloc span
	Region   uint64 // the region that made it, or 0
	Site     uint32
	Variable uint32
	Device   int32
	Host     uint64
	Bytes    uint64
	Start    int64
	Took     int64 // how long the allocation took
	Flags    Flags // of its alloc span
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
	return s.Kind.isDeviceWork() && s.Device != NoDevice && !s.Has(Enqueued|Untimed|Unfinished)
}

func (k Kind) isDeviceWork() bool { return k == Kernel || k == Copy || k == Memset }

func (s *Span) detail() *Detail {
	if s.Detail == &noDetail {
		s.Detail = new(Detail)
	}
	return s.Detail
}
