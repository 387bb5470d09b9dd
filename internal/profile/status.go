package profile

import (
	"cmp"
	"fmt"
	"slices"

	"omptel/internal/model"
	"omptel/internal/profile/prose"
	"omptel/internal/text"
)

// Title says what ran, and for how long.
func (r *Profile) Title() string {
	var longest int64
	busiest := r.Processes[0]
	for _, p := range r.Processes {
		longest = max(longest, p.Duration)
		if p.InRegions > busiest.InRegions {
			busiest = p
		}
	}
	whole, part, sum := text.Duration(longest), text.Duration(busiest.InRegions), text.Duration(r.Totals.RegionTime)
	regions := "target regions"
	if r.narrowed {
		regions = "the selected target regions"
	}
	unknown := busiest.InRegions == 0 && r.anyProcess(func(p *Process) bool { return p.lacksEvents() || p.Unfinished > 0 })
	if unknown {
		part = "an unknown time"
	}
	if len(r.Processes) > 1 {
		if busiest.InRegions > 0 && sum != part {
			regions += " (" + sum + " summed over all)"
		}
		if busiest.InRegions > 0 {
			part = "up to " + part
		}
		return fmt.Sprintf("%s: up to %s each, of which %s in %s", r.nameOfMany(), whole, part, regions)
	}
	if r.Totals.RegionTime > busiest.InRegions && sum != part {
		regions += " (" + sum + " summed, as they overlap)"
	}
	if !unknown && (busiest.inRegionsAtLeast || busiest.lacksEvents()) {
		part = "at least " + part
	}
	return fmt.Sprintf("%s: %s, of which %s in %s", busiest.Name(), whole, part, regions)
}

func (r *Profile) nameOfMany() string {
	if r.IsOneJob() {
		return r.Processes[0].Program + ", " + text.Plural(len(r.rankNumbers), "rank")
	}
	return text.Plural(len(r.Processes), "process")
}

// Status says what the report is of, where that is not a whole run that is over: its
// filter, and the processes that are still running. None of it is trouble.
func (r *Profile) Status() (lines []string) {
	if note := r.FilterNote(); note != "" {
		lines = append(lines, note)
	}
	if note := r.droppedNote(); note != "" {
		lines = append(lines, note)
	}
	if note := r.ignoredNote(); note != "" {
		lines = append(lines, note)
	}
	if shared := r.sharedMemory(); shared.IsShared() {
		lines = append(lines, sharedMemoryNotes[shared])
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
func (r *Profile) droppedNote() string {
	cut := slices.DeleteFunc(slices.Clone(r.Processes), func(p *Process) bool { return !p.lacksBeginning() })
	if len(cut) == 0 {
		return ""
	}
	worst := slices.MaxFunc(cut, func(a, b *Process) int { return cmp.Compare(a.DroppedTime, b.DroppedTime) })
	most := text.Duration(worst.DroppedTime)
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
func (r *Profile) Troubles() (lines []prose.Text) {
	const most = 5
	for _, why := range Top(r.Unreadable, most) {
		lines = append(lines, prose.Of("Left out, as it cannot be read: "+why+"."))
	}
	if n := len(r.Unreadable) - most; n > 0 {
		lines = append(lines, prose.Of(text.Plural(n, "more journal")+" cannot be read."))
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
	troubled := slices.Concat(faulted, others)
	var hints []string
	for _, p := range Top(troubled, most) {
		lines = append(lines, p.trouble()...)
		if p.hint != "" && !p.closed && !slices.Contains(hints, p.hint) {
			hints = append(hints, p.hint)
		}
	}
	if n := len(troubled) - most; n > 0 {
		more := text.Plural(n, "more process")
		lines = append(lines, prose.Of(more+" did not end in good order; --format json has all."))
	}
	for _, hint := range hints {
		lines = append(lines, prose.Of(hint))
	}
	return lines
}

func (p *Process) trouble() []prose.Text {
	const mostSpans = 6
	line := p.Name() + " " + cmp.Or(p.Ending, "has an incomplete trace") + "."
	switch {
	case p.LostEvents > 0:
		line += " " + text.Plural(p.LostEvents, "event") + " lost."
	case p.Damaged:
		line += " Its journal is damaged."
	case p.unmapped:
		line += " Its last events may be missing."
	case p.lacksBeginning():
		line += " Its last events are all there."
	default:
		line += " No events were lost."
	}
	if p.Unfinished == 0 && !p.lacksEvents() {
		line += " Nothing was in flight."
	}
	lines := []prose.Text{prose.Of(line)}
	if p.stopped { // what was open then says nothing about how the process ended
		return lines
	}
	for _, open := range Top(p.InFlight, mostSpans) {
		thread := fmt.Sprint(", on thread ", open.Thread)
		lines = append(lines, prose.Of("In flight: "+open.what()+" at ", prose.At(open.At), thread))
	}
	if p.Unfinished > mostSpans {
		lines = append(lines, prose.Of(fmt.Sprintf("In flight: %d more", p.Unfinished-mostSpans)))
	}
	return lines
}

// Notes says what a reader must know to take the figures rightly.
func (r *Profile) Notes() (notes []string) {
	notes = append(r.hostTimeNotes(), r.timingNotes()...)
	if r.sharedMemory() == model.MaybeShared && r.Tallies.Allocs.Count == 0 {
		notes = append(notes, sharedMemoryNotes[model.MaybeShared])
	}
	if !r.narrowed && r.HasMPI() && len(r.MPI) == 0 {
		notes = append(notes, r.MPINote())
	}
	if n := r.Tallies.HostFallbacks; n > 0 {
		notes = append(notes, text.Plural(n, "region")+" fell back to the host.")
	}
	if n := r.Tallies.FailedAllocs; n > 0 {
		notes = append(notes, text.Plural(n, "allocation")+" failed.")
	}
	for _, p := range r.Processes {
		if p.Paused {
			return append(notes, "Tracing was paused for a part of the run, which these figures leave out.")
		}
	}
	return notes
}

// Caveats are all that a reader must know of the run's figures, for an output that has no other words.
func (r *Profile) Caveats() []string {
	lines := r.Status()
	for _, line := range r.Troubles() {
		lines = append(lines, line.String())
	}
	if r.MatchesNothing() {
		lines = append(lines, r.NoFindings())
	}
	return lines
}
