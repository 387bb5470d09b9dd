package pipeline

import (
	"fmt"
	"syscall"

	"omptel/internal/text"
)

// Losses describes what a process's trace lacks, apart from spans that never ended.
func (p *Process) Losses() []string {
	losses := append([]string(nil), p.Damage...)
	if p.StopReason != 0 || p.Lost > 0 {
		reason := syscall.Errno(p.StopReason).Error()
		if syscall.Errno(p.StopReason) == syscall.ERANGE {
			reason = "OMPTEL_MAX_SIZE was reached"
		}
		losses = append(losses, fmt.Sprintf("recording stopped (%s), and %s lost", reason, were(p.Lost, "event")))
	}
	if p.Late > 0 {
		losses = append(losses, were(p.Late, "event")+" lost, from threads that ran on during the exit")
	}
	if p.Unmatched > 0 {
		losses = append(losses, text.Plural(p.Unmatched, "end event")+" had no begin")
	}
	if p.Unmapped && !p.Closed {
		losses = append(losses, "its file system refused shared mappings, so each thread's last events may be missing")
	}
	return losses
}

// Warnings is Losses, and what else makes the trace say less than it might.
func (p *Process) Warnings() []string {
	warnings := p.Losses()
	if p.FinalizedEarly {
		warnings = append(warnings, "the runtime shut the tool down before the exit, as a hard pause does; any later offloading is not in the trace")
	}
	if p.Unjoined > 0 {
		warnings = append(warnings, were(p.Unjoined, "device record")+" too late, doubled or of no known operation, and not used")
	}
	if p.Clamped > 0 {
		warnings = append(warnings, were(p.Clamped, "device record")+" clamped, having times that cannot be")
	}
	if p.Unknown > 0 {
		warnings = append(warnings, were(p.Unknown, "record")+" of a type that only a newer omptel knows")
	}
	if p.Forgotten > 0 {
		warnings = append(warnings, were(p.Forgotten, "task, dependence or allocation")+
			" forgotten to bound memory, so some links or sizes of frees are missing")
	}
	return append(warnings, p.Locator.Warnings()...)
}

func were(n uint64, noun string) string {
	if n == 1 {
		return text.Plural(n, noun) + " was"
	}
	return text.Plural(n, noun) + " were"
}
