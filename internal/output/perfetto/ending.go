package perfetto

import (
	"cmp"
	"slices"

	"omptel/internal/model"
)

// unfinished is a slice whose end never came. It waits until the process's last time is known.
type unfinished struct {
	event
	id  uint64
	end int64
}

// writeUnfinished gives no end to the slices that were open at the last, so that Perfetto lets
// them fade out. One that was given up earlier keeps that end, or all later ones would lie in it.
func (p *process) writeUnfinished() {
	slices.SortFunc(p.unfinished, func(a, b unfinished) int { return cmp.Compare(a.id, b.id) })
	for _, u := range p.unfinished {
		if u.Category != model.NamedRange.String() { // whose name is the program's own
			u.Name += " (unfinished)"
		}
		if u.end >= p.latest {
			u.Phase = "B"
			u.Duration = 0
		}
		p.write(u.event)
	}
	p.unfinished = nil
}

// End labels the latest process with its filter and the part of the run that it
// has, and marks how it ended unless that was cleanly.
func (w *Writer) End(result *model.Result, scope *model.Scope) {
	label := func(words string) {
		w.write(event{Phase: "M", Name: "process_labels", PID: w.current.pid, Args: map[string]any{"labels": words}})
	}
	if flags := scope.Flags(); flags != "" {
		label("filtered by " + flags)
	}
	if note := result.CoverageNote(); note != "" {
		label(note)
	}
	if ending := result.Ending(); ending != "" {
		label(ending)
		p := w.current
		w.write(event{Phase: "i", Scope: "p", Name: ending, Category: "process", PID: p.pid, Time: p.micros(result.End)})
	}
}
