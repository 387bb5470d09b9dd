// Package journal reads the files that the C recorder writes, while they grow
// or afterwards, and merges their threads into one stream of events.
// docs/journal.md describes the format. The package imports no other of omptel's.
package journal

// Version is the newest format that this package reads.
const Version = 1

// Extension ends the name of every journal.
const Extension = ".omptel"

const (
	fileMagic  = "\x89OMPTEL\n"
	chunkMagic = 0x6b63544f
	slotMagic  = 0x6c73544f

	fileHeaderSize  = 56
	blockHeaderSize = 40
	maxFacts        = 1 << 20
	maxBlock        = 1 << 20

	sumSeed  = 2166136261
	wordUnit = 65521

	flagUnmapped    = 1
	flagExportTried = 2

	hasText = 0x80
	types   = 32
)

// MaxFields is how many fields of a record the reader keeps.
const MaxFields = 16

// Type says what a record is about.
type Type uint8

// The record types. Each one's fields are listed in docs/journal.md.
const (
	Target   Type = 1
	Submit   Type = 2
	Task     Type = 3
	DataOp   Type = 4 // 5 to 7 are read as this too
	Depend   Type = 8
	Stack    Type = 9
	Parallel Type = 10
	Implicit Type = 11
	Switch   Type = 12
	Wait     Type = 13
	Module   Type = 14
	Site     Type = 15
	Device   Type = 16
	Load     Type = 17
	Register Type = 18
	Control  Type = 19
	State    Type = 20
	Join     Type = 21
	Content  Type = 22
	Tracing  Type = 23
	Clock    Type = 24
	DeviceOp Type = 25

	// Gap is not in the file: the reader reports it where a thread's events are missing.
	Gap Type = types
)

// Endpoint says which end of a scope a record marks.
type Endpoint uint8

// The endpoints, numbered as in OMPT.
const (
	Instant Endpoint = iota
	Begin
	End
	BeginEnd
)

// The first field of a State record.
const (
	StateFinalized = 1
	StateStopped   = 2
	StateClosed    = 3
)

// The first field of a Control record.
const (
	ControlStart = 1
	ControlPause = 2
	ControlFlush = 3
	ControlEnd   = 4
)

// What the recorder stores in a task's data.
const (
	TaskInitial = 1
	TaskNowait  = 1 << 62
)

// Event is one record. It is valid until the next call of Reader.Next.
type Event struct {
	Time     int64  // nanoseconds since the journal began
	Thread   uint32 // the recorder's number for the thread; 0 is the process's stream
	TID      uint32 // the kernel's
	Type     Type
	Endpoint Endpoint
	F        *[MaxFields]uint64
	Text     []byte
}

// SiteInRuntime reports whether a site lies in the OpenMP runtime and not in the user's code.
func SiteInRuntime(site uint32) bool { return site&1 != 0 }

// checksum continues a 32-bit FNV-1a. hash/fnv cannot resume from a stored sum.
func checksum(sum uint32, data []byte) uint32 {
	for _, b := range data {
		sum = (sum ^ uint32(b)) * 16777619
	}
	return sum
}
