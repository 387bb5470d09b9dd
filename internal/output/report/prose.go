package report

import (
	"fmt"
	"slices"

	"omptel/internal/text"
)

// Name tells the process from the others of its run.
func (p *Process) Name() string {
	if p.ranked {
		return fmt.Sprintf("%s (rank %d, pid %d)", p.Program, p.Rank, p.PID)
	}
	return fmt.Sprintf("%s (pid %d)", p.Program, p.PID)
}

// Title says what ran, and for how long.
func (r *Report) Title() string {
	var longest int64
	for _, p := range r.Processes {
		longest = max(longest, p.Duration)
	}
	who := r.Processes[0].Name()
	if r.isOneJob() {
		who = r.Processes[0].Program + ", " + text.Plural(len(r.ranks), "rank")
	} else if len(r.Processes) > 1 {
		who = text.Plural(len(r.Processes), "process")
	}
	return fmt.Sprintf("%s: %s, of which %s in target regions", who, text.Duration(longest), r.regionTime(longest))
}

func (r *Report) regionTime(whole int64) string {
	if len(r.Processes) > 1 {
		return text.Duration(r.Totals.RegionTime) + " (summed over all)"
	}
	if r.Totals.RegionTime > whole {
		return text.Duration(r.Totals.RegionTime) + " (summed, as they overlap)"
	}
	return text.Duration(r.Totals.RegionTime)
}

// Troubles says which processes ended badly, and what they were doing.
func (r *Report) Troubles() (lines []string) {
	const mostProcesses, mostSpans = 5, 6
	troubled := 0
	for _, p := range r.Processes {
		if p.Complete && p.Unfinished == 0 {
			continue
		}
		if troubled++; troubled > mostProcesses {
			continue
		}
		line := p.Name() + " had no clean exit, or is still running."
		if p.Complete || p.Damaged {
			line = p.Name() + " has an incomplete trace."
		}
		switch {
		case p.LostEvents > 0:
			line += " " + text.Plural(p.LostEvents, "event") + " lost."
		case p.Damaged:
			line += " Its journal is damaged."
		case p.Unmapped:
			line += " Its last events may be missing."
		default:
			line += " No events were lost."
		}
		if p.Unfinished == 0 {
			line += " Nothing was in flight."
		}
		lines = append(lines, line)
		for _, open := range p.InFlight[:min(len(p.InFlight), mostSpans)] {
			lines = append(lines, fmt.Sprintf("In flight: %s at %s, on thread %d", open.Kind, open.site.Label(), open.Thread))
		}
		if p.Unfinished > mostSpans {
			lines = append(lines, fmt.Sprintf("In flight: %d more", p.Unfinished-mostSpans))
		}
	}
	if troubled > mostProcesses {
		lines = append(lines, fmt.Sprintf("%d more processes ended likewise.", troubled-mostProcesses))
	}
	return lines
}

// Notes says what a reader must know to take the figures rightly.
func (r *Report) Notes() (notes []string) {
	notes = append(r.hostTimeNotes(), r.timingNotes()...)
	if n := r.total.HostFallbacks; n > 0 {
		notes = append(notes, text.Plural(n, "region")+" fell back to the host.")
	}
	if n := r.total.FailedAllocs; n > 0 {
		notes = append(notes, text.Plural(n, "allocation")+" failed.")
	}
	for _, p := range r.Processes {
		if p.Paused {
			return append(notes, "Tracing was paused for a part of the run, which these figures leave out.")
		}
	}
	return notes
}

// hostTimeNotes explains the times that are neither a launch's nor the whole work's.
func (r *Report) hostTimeNotes() (notes []string) {
	if r.total.D2H.LaunchOnly > 0 {
		notes = append(notes, "A copy to pageable host memory returns only when it and the kernels before it are done. "+
			"So the time of the copies from a device can include those kernels, and counts as their region's waiting.")
	}
	if slices.ContainsFunc(r.Sites, func(s *Site) bool { return s.row.Own.LaunchOnly > 0 }) {
		notes = append(notes, "A memory routine waits for its device after the runtime has reported its end, so its time is a lower bound (≥).")
	}
	if n := r.total.EndedAtEnqueue; n > 0 {
		notes = append(notes, "The trace does not say when "+text.Plural(n, "nowait region")+" completed. Only the enqueue counts, so that time is a lower bound (≥).")
	}
	return notes
}
