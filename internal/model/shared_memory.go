package model

// SharedMemory says whether a process's devices used the host's memory in place. Its map
// clauses then allocate and copy nothing, so the trace does not show what they cost elsewhere.
type SharedMemory uint8

// The answers, from the least shared to the most certain.
const (
	NotShared      SharedMemory = iota
	MaybeShared                 // kernels ran with no data operation at all, and their map clauses were not seen
	LikelyZeroCopy              // no mapping was allocated on an AMD GPU whose variables allow zero-copy
	ZeroCopy                    // constructs mapped data, and nothing was allocated for it
	UnifiedMemory               // the program requires unified_shared_memory
)

// IsShared reports whether there is a sign of it, beyond the lack of data operations.
func (m SharedMemory) IsShared() bool { return m >= LikelyZeroCopy }

// String is the name in JSON.
func (m SharedMemory) String() string {
	return [...]string{"", "unknown", "likely_zero_copy", "zero_copy", "unified"}[m]
}
