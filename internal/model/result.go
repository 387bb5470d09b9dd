package model

import (
	"fmt"
	"syscall"

	"omptel/internal/journal"
	"omptel/internal/source"
	"omptel/internal/text"
)

// Summary is what a process's events say besides its spans.
type Summary struct {
	Events         uint64
	End            int64    // the time of the close, or else of the last event
	Finalized      bool     // the runtime shut the tool down
	FinalizedEarly bool     // and the process went on
	Closed         bool     // the process ran its exit handlers
	StatusAtClose  int      // with which it was exiting then, if it knew that
	StopReason     int      // the errno that stopped recording, or 0
	Paused         bool     // a part of the run was left out on purpose
	DroppedTime    int64    // how much of the run's beginning the journal has dropped; times count from its end
	Blocks         []*Block // still allocated at the end, oldest first
	InFlight       []Open   // the first few spans that never ended
	Devices        map[int32]string
	// DeviceCount is how many devices the runtime offered, as far as its number for the host shows; or 0.
	DeviceCount  int
	Traced       map[int32]bool // the devices that were asked for their own times, and agreed
	CUPTI        *CUPTI         // nil if the process had no NVIDIA device, or its journal is too old to say
	HSA          *HSA           // likewise for an AMD device without OMPT device tracing
	SharedMemory SharedMemory
	Ranges       RangeCounts
	// HidesMemsets says that the runtime sends no event for omp_target_memset.
	HidesMemsets bool

	Unmatched  uint64 // ends whose begin never came
	Unfinished uint64 // begins whose end never came
	Unknown    uint64 // records of a type that this version does not know
	Unjoined   uint64 // device records that came too late, twice, or for no operation
	Dropped    uint64 // device records for which their source had no room
	Timeless   uint64 // device records that came without times
	Clamped    uint64 // device records with impossible times
	Forgotten  uint64 // tasks, dependences and allocations dropped to bound memory
}

// Open is a span that never ended.
type Open struct {
	Kind Kind
	Site *source.Site
	TID  uint32
}

// Result is what is known of a process once its journal has been read.
type Result struct {
	*Process
	Summary
	journal.Status
	Damage []string // what is missing from the file
}

// Three questions are asked of a trace, and neither of the first two implies the other:
//
//	Complete          Did the process shut down in good order? Events may have been lost on the way.
//	HasAllOffloading  Is all that it offloaded in the trace? It may have left by _exit, without its destructors.
//	IsWhole           Both, and it never paused. Only then does the trace show that something never happened.

// Complete reports whether the process is known to have ended in good order.
func (r *Result) Complete() bool { return r.Finalized && r.Closed && len(r.Damage) == 0 }

// IsWhole reports whether the trace has every event of a process that ran to its end, and through its destructors.
func (r *Result) IsWhole() bool { return r.Complete() && r.HasAllOffloading() && !r.Paused }

// HasAllOffloading reports whether the process ended by itself, and its trace lacks nothing but what it paused for.
func (r *Result) HasAllOffloading() bool {
	return r.EndedByItself() && !r.FinalizedEarly && len(r.Losses()) == 0
}

// CoverageNote says which part of the run the trace has, or is "" if it has the run from its start.
func (r *Result) CoverageNote() string {
	if r.DroppedTime == 0 {
		return ""
	}
	return fmt.Sprintf("the first %s of the run were dropped at OMPTEL_MAX_SIZE; the %s from %s on are kept",
		text.Duration(r.DroppedTime), text.Duration(r.End), r.Start.UTC().Format("2006-01-02 15:04:05 MST"))
}

// Losses describes what a process's trace lacks, apart from spans that never ended.
func (r *Result) Losses() (losses []string) {
	if note := r.CoverageNote(); note != "" {
		losses = append(losses, note)
	}
	return append(losses, r.lossesInKeptPart()...)
}

func (r *Result) lossesInKeptPart() []string {
	losses := append([]string(nil), r.Damage...)
	if r.StopReason != 0 || r.Lost > 0 {
		reason := syscall.Errno(r.StopReason).Error()
		switch syscall.Errno(r.StopReason) {
		case syscall.ERANGE:
			reason = "OMPTEL_MAX_SIZE was reached"
		case syscall.EFAULT:
			reason = "the journal was truncated, or its disk was full"
		}
		losses = append(losses, fmt.Sprintf("recording stopped (%s), and %s lost", reason, were(r.Lost, "event")))
	}
	if r.Late > 0 {
		losses = append(losses, were(r.Late, "event")+" lost, from threads that ran on during the exit")
	}
	if r.Unmatched > 0 {
		losses = append(losses, text.Plural(r.Unmatched, "end event")+" had no begin")
	}
	if r.Unmapped && !r.Closed {
		losses = append(losses,
			"its file system refused shared mappings, so each thread's last events may be missing")
	}
	return losses
}

// Warnings is Losses, and what else makes the trace say less than it might.
func (r *Result) Warnings() []string {
	warnings := r.Losses()
	if r.FinalizedEarly {
		warnings = append(warnings,
			"the runtime shut the tool down before the exit, as a hard pause does; any later offloading is not in the trace")
	}
	add := func(count uint64, noun, fate string) {
		if count > 0 {
			warnings = append(warnings, were(count, noun)+" "+fate)
		}
	}
	add(r.Unjoined, "device record", "too late, doubled or of no known operation, and not used")
	add(r.Dropped, "device record", "dropped by CUPTI, which ran out of buffer space")
	add(r.Timeless, "device record", "without times, as when the work had not ended or the device was short of memory")
	add(r.Clamped, "device record", "clamped, having times that cannot be")
	add(r.Unknown, "record", "of a type that only a newer omptel knows")
	add(r.Forgotten, "record", "forgotten to bound memory, so some links between tasks or sizes of frees are missing")
	return append(warnings, r.Ranges.warnings()...)
}

func were(n uint64, noun string) string {
	if n == 1 {
		return text.Plural(n, noun) + " was"
	}
	return text.Plural(n, noun) + " were"
}
