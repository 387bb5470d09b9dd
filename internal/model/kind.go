package model

// Kind says what a span stands for.
type Kind uint8

// The kinds. Operations, regions and host constructs each have consecutive values.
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
	NamedRange // one opening of a Range
	MPI        // a call of MPI, or the polls of a loop

	// Sinks may act on these markers, which are never exported.
	Control // a call of omp_control_tool
	Content // the Hash of the copy that is its Parent
	Checked // a step of --check, with the Key of its region or routine
	// These three are the observer's. Host and Bytes are the array's.
	Accessed   // has an Access
	ArrayBegan // on the heap; the Stack is that of its allocation
	ArrayEnded
	Damaged // some of a thread's records are missing here, and may have been of any work

	// These markers say how far the stream has got. They have no ID, and their times are the journal's at that moment.
	Tick        // brings the stream's clock up to date; see MaxClockLag
	Settled     // has a Watermark
	RangePassed // its Parent is a range that has been handed on, and yet the next span lies in it

	kindCount
)

var kindNames = [kindCount]string{
	"unknown", "kernel", "alloc", "free", "copy", "memset", "associate", "disassociate",
	"target", "enter_data", "exit_data", "update", "unknown",
	"task", "parallel", "sync", "device", "load", "range", "mpi", "control", "content", "checked",
	"accessed", "array_began", "array_ended", "damaged", "tick", "settled", "range_passed",
}

// String returns the value of the omp.kind attribute.
func (k Kind) String() string { return kindNames[k] }

// IsOperation reports whether k is a kernel or a data operation.
func (k Kind) IsOperation() bool { return k < Target }

// IsRegion reports whether k is a target construct.
func (k Kind) IsRegion() bool { return k >= Target && k <= UnknownRegion }

// IsOffload reports whether k is a region or an operation.
func (k Kind) IsOffload() bool { return k <= UnknownRegion }

// IsDeviceWork reports whether k is an operation that occupies a device.
func (k Kind) IsDeviceWork() bool { return k == Kernel || k == Copy || k == Memset }

// IsHost reports whether k is a construct of the host.
func (k Kind) IsHost() bool { return k >= Task && k <= Sync }

// IsMarker reports whether k stands for no work.
func (k Kind) IsMarker() bool { return k >= Control }

// IsProgress reports whether k is a marker that tells of the stream, and of nothing that the program did.
func (k Kind) IsProgress() bool { return k >= Tick }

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
