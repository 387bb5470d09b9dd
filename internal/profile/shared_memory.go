package profile

import "omptel/internal/model"

// sharedMemoryNotes say why a trace has no copies or allocations for map clauses.
var sharedMemoryNotes = map[model.SharedMemory]string{
	model.UnifiedMemory: "The program requires unified_shared_memory, so its map clauses allocate and copy nothing. " +
		"Any time in which pages move is a part of the kernels' and the host's.",
	model.ZeroCopy: "The device used the host's memory in place (zero-copy, as on an MI300A), " +
		"so map clauses allocated and copied nothing. To see what they cost on a GPU with its own memory, " +
		"run with HSA_XNACK=0 or on the host plugin.",
	model.LikelyZeroCopy: "No map clause allocated anything, and HSA_XNACK or OMPX_APU_MAPS lets this device " +
		"use the host's memory in place (zero-copy, as on an MI300A), so it probably did. " +
		"To see what the clauses cost on a GPU with its own memory, run with HSA_XNACK=0 or on the host plugin.",
	model.MaybeShared: "Nothing was allocated or copied. Either no construct maps data, or the device used the " +
		"host's memory in place (unified or zero-copy memory); a trace from omptel run, with names, tells which.",
}

// sharedMemory is the most certain answer of any process.
func (r *Profile) sharedMemory() (most model.SharedMemory) {
	for _, p := range r.Processes {
		most = max(most, p.sharedMemory)
	}
	return most
}

// HidesMappings reports whether the run's map clauses allocate and copy elsewhere, where here they did not.
func (r *Profile) HidesMappings() bool { return hidesMappings(r.sharedMemory()) }

// A program that requires unified memory has it everywhere.
func hidesMappings(m model.SharedMemory) bool { return m.IsShared() && m != model.UnifiedMemory }
