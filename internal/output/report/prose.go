package report

import (
	"cmp"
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
	busiest := r.Processes[0]
	for _, p := range r.Processes {
		if longest = max(longest, p.Duration); p.InRegions > busiest.InRegions {
			busiest = p
		}
	}
	who, whole, part := r.Processes[0].Name(), text.Duration(longest), text.Duration(busiest.InRegions)
	regions, sum := "target regions", text.Duration(r.Totals.RegionTime)
	if r.narrowed {
		regions = "the selected target regions"
	}
	unknown := busiest.InRegions == 0 && slices.ContainsFunc(r.Processes, func(p *Process) bool { return p.lacksEvents() || p.Unfinished > 0 })
	if unknown {
		part = "an unknown time"
	}
	if len(r.Processes) > 1 {
		if who = text.Plural(len(r.Processes), "process"); r.isOneJob() {
			who = r.Processes[0].Program + ", " + text.Plural(len(r.ranks), "rank")
		}
		if busiest.InRegions == 0 {
			return fmt.Sprintf("%s: up to %s each, of which %s in %s", who, whole, part, regions)
		}
		if sum == part {
			return fmt.Sprintf("%s: up to %s each, of which up to %s in %s", who, whole, part, regions)
		}
		return fmt.Sprintf("%s: up to %s each, of which up to %s in %s (%s summed over all)", who, whole, part, regions, sum)
	}
	if r.Totals.RegionTime > busiest.InRegions && sum != part {
		regions += " (" + sum + " summed, as they overlap)"
	}
	if !unknown && (busiest.inRegionsAtLeast || busiest.lacksEvents()) {
		part = "at least " + part
	}
	return fmt.Sprintf("%s: %s, of which %s in %s", who, whole, part, regions)
}

func (p *Process) lacksEvents() bool { return p.Damaged || p.LostEvents > 0 }

// Status says what the report is of, where that is not a whole run that is over: its
// filter, and the processes that are still running. None of it is trouble.
func (r *Report) Status() (lines []string) {
	if note := r.FilterNote(); note != "" {
		lines = append(lines, note)
	}
	if note := r.droppedNote(); note != "" {
		lines = append(lines, note)
	}
	if r.Check != nil {
		lines = append(lines, r.Check.Note)
	}
	running := slices.DeleteFunc(slices.Clone(r.Processes), func(p *Process) bool { return !p.Running })
	if len(running) == 1 {
		lines = append(lines, running[0].Name()+" is still running; these are its figures so far.")
	} else if len(running) > 1 {
		lines = append(lines, text.Plural(len(running), "process")+" are still running; these are their figures so far.")
	}
	return lines
}

// droppedNote is "" unless a journal has dropped its oldest events.
func (r *Report) droppedNote() string {
	cut := slices.DeleteFunc(slices.Clone(r.Processes), func(p *Process) bool { return p.DroppedTime == 0 })
	if len(cut) == 0 {
		return ""
	}
	most := text.Duration(slices.MaxFunc(cut, func(a, b *Process) int { return cmp.Compare(a.DroppedTime, b.DroppedTime) }).DroppedTime)
	const rest = "All figures and times are of what came later, and memory that was allocated earlier is not counted."
	if len(r.Processes) == 1 {
		return "The first " + most + " of the run were dropped at OMPTEL_MAX_SIZE. " + rest
	}
	return fmt.Sprintf("In %d of %d processes, up to the first %s were dropped at OMPTEL_MAX_SIZE. %s "+
		"The kept parts differ in length, so ranks are not compared.", len(cut), len(r.Processes), most, rest)
}

func (p *Process) isTroubled() bool {
	if p.Running {
		return p.lacksEvents()
	}
	return !p.Complete || p.Unfinished > 0 || p.Signal != ""
}

// Troubles says which journals cannot be read, which processes ended badly, and what they were doing.
func (r *Report) Troubles() (lines []string) {
	const most = 5
	for _, why := range firstRows(r.Unreadable, most) {
		lines = append(lines, "Left out, as it cannot be read: "+why+".")
	}
	if n := len(r.Unreadable) - most; n > 0 {
		lines = append(lines, text.Plural(n, "more journal")+" cannot be read.")
	}
	// A launcher kills the other ranks when one fails, so a fault comes before a kill.
	var faulted, others []*Process
	for _, p := range r.Processes {
		switch {
		case p.Signal != "" && p.Signal != "SIGKILL" && p.Signal != "SIGTERM":
			faulted = append(faulted, p)
		case p.isTroubled():
			others = append(others, p)
		}
	}
	troubled, hints := append(faulted, others...), []string(nil)
	for _, p := range firstRows(troubled, most) {
		if lines = append(lines, p.trouble()...); p.hint != "" && !p.closed && !slices.Contains(hints, p.hint) {
			hints = append(hints, p.hint)
		}
	}
	if n := len(troubled) - most; n > 0 {
		lines = append(lines, text.Plural(n, "more process")+" did not end in good order; --format json has all.")
	}
	return append(lines, hints...)
}

func (p *Process) trouble() []string {
	const mostSpans = 6
	line := p.Name() + " " + cmp.Or(p.Ending, "has an incomplete trace") + "."
	switch {
	case p.LostEvents > 0:
		line += " " + text.Plural(p.LostEvents, "event") + " lost."
	case p.Damaged:
		line += " Its journal is damaged."
	case p.Unmapped:
		line += " Its last events may be missing."
	case p.DroppedTime > 0:
		line += " Its last events are all there."
	default:
		line += " No events were lost."
	}
	if p.Unfinished == 0 && !p.lacksEvents() {
		line += " Nothing was in flight."
	}
	lines := []string{line}
	if p.stopped { // what was open then says nothing about how the process ended
		return lines
	}
	for _, open := range firstRows(p.InFlight, mostSpans) {
		lines = append(lines, fmt.Sprintf("In flight: %s at %s, on thread %d", open.Kind, open.site.Brief(), open.Thread))
	}
	if p.Unfinished > mostSpans {
		lines = append(lines, fmt.Sprintf("In flight: %d more", p.Unfinished-mostSpans))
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
