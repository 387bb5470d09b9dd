package model

import (
	"cmp"
	"fmt"

	"omptel/internal/journal"
)

// HSA is what came of a process's attempt to get device times from AMD's HSA runtime. A process
// makes it for an AMD device whose OpenMP runtime has no OMPT device tracing.
type HSA struct {
	Outcome journal.Hsa
	// Detail is the setting, the other tool's library, what was unknown, or the status of the call that failed.
	Detail string
}

// Problem says why HSA's profiling was not used, as a clause. It is "" if it was.
func (h *HSA) Problem() string {
	switch h.Outcome {
	case journal.HsaUsed:
		return ""
	case journal.HsaOff:
		return h.Detail + " kept the HSA runtime from being asked"
	case journal.HsaNotLoaded:
		return "the HSA runtime did not load omptel, as happens under rocprofv3, before ROCm 5.3, " +
			"and if HIP or MPI has started it before OpenMP"
	case journal.HsaTaken:
		return "another tool, " + cmp.Or(h.Detail, "of unknown name") + ", was intercepting the HSA runtime"
	case journal.HsaUnknown:
		return "this HSA runtime is unknown to omptel, by " + h.Detail
	case journal.HsaOtherRuntime:
		return "the OpenMP runtime has no OMPT device tracing, and is not LLVM's"
	case journal.HsaForked:
		return "the HSA runtime cannot be used in a process that was forked after it had started"
	}
	return fmt.Sprintf("the HSA runtime refused to profile (status %s)", h.Detail)
}

// Remedy says what to do about the Problem, as a clause.
func (h *HSA) Remedy() string {
	const rocm = "build with ROCm's amdclang or with AOMP, which have OMPT device tracing"
	switch h.Outcome {
	case journal.HsaUsed:
		return ""
	case journal.HsaOff:
		return remedyForSetting(h.Detail)
	case journal.HsaNotLoaded:
		return "avoid those, or " + rocm
	case journal.HsaTaken:
		return "run without it"
	case journal.HsaForked:
		return remedyForFork
	}
	return rocm
}
