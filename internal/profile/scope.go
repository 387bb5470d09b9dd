package profile

import (
	"slices"
	"strings"

	"omptel/internal/analysis"
	"omptel/internal/model"
	"omptel/internal/text"
)

// Filter is the part of the run that a report is of.
type Filter struct {
	Flags string `json:"flags"`
	*model.Scope
	Matched bool   `json:"matched"`
	Note    string `json:"note"`
}

func (r *Profile) addScope(a *analysis.Analysis) {
	r.choices.Merge(&a.Choices)
	r.narrowed = r.narrowed || !a.Filter.Everything()
	r.forgot = r.forgot || a.Findings.Forgot
	scope := a.Filter.Asked()
	if flags := scope.Flags(); flags != "" {
		r.Filter = &Filter{Flags: flags, Scope: scope}
	}
	r.lacksRanks = r.lacksRanks || scope.LacksRanks
	for _, why := range scope.Unreadable {
		if !slices.Contains(r.Unreadable, why) {
			r.Unreadable = append(r.Unreadable, why)
		}
	}
}

func (r *Profile) finishScope() {
	if f := r.Filter; f != nil {
		f.Matched, f.Note = r.choices.Matched, "Filtered by "+f.Flags+": the figures are of that part of the run."
		if r.MatchesNothing() {
			f.Note = r.choices.NoMatch(f.Scope)
		}
	}
	r.Unseen = r.unseen()
}

// MatchesNothing reports whether there is a filter, and it has left nothing to show.
func (r *Profile) MatchesNothing() bool { return r.Filter != nil && !r.Filter.Matched && r.narrowed }

// FilterNote says by what the report is filtered, or is "". If nothing matches, NoFindings says more.
func (r *Profile) FilterNote() string {
	switch {
	case r.Filter == nil:
		return ""
	case r.MatchesNothing():
		return "Filtered by " + r.Filter.Flags + "."
	}
	return r.Filter.Note
}

// unseen lists the parts of the run that the trace lacks.
func (r *Profile) unseen() []string {
	parts := []string{}
	add := func(lacks bool, part string) {
		if lacks {
			parts = append(parts, part)
		}
	}
	some := r.anyProcess
	add(len(r.Unreadable) > 0, text.Plural(len(r.Unreadable), "journal")+" that cannot be read")
	add(r.lacksRanks, "the ranks that left no journal")
	add(some(func(p *Process) bool { return p.Damaged }), "the damaged or missing part of a journal")
	add(some(func(p *Process) bool { return p.LostEvents > 0 }), "the events that were lost")
	add(some((*Process).lacksBeginning), "the run's beginning, which was dropped at OMPTEL_MAX_SIZE")
	add(some(func(p *Process) bool { return p.Paused }), "the time in which tracing was paused")
	add(some(func(p *Process) bool { return p.finalizedEarly }), "what came after the runtime shut the tool down")
	add(r.HidesMappings(), "what map clauses allocate and copy on a GPU with its own memory")
	add(r.forgot, "all repetitions among so many distinct arrays")
	add(some(func(p *Process) bool { return p.Running }), "what is still to run")
	add(some(func(p *Process) bool { return !p.closed && !p.Running && !p.lacksEvents() }),
		"what a process without a clean exit had yet to do, or to free")
	return parts
}

// NoFindings is the sentence that stands in the place of Advice when that has nothing.
// It gives the all-clear only for what was seen.
func (r *Profile) NoFindings() string {
	unseen := ""
	if len(r.Unseen) > 0 {
		unseen = " omptel could not see " + strings.Join(r.Unseen, "; nor ") + "."
	}
	switch {
	case r.MatchesNothing():
		return r.Filter.Note + unseen
	case unseen != "" && len(r.Sites) == 0:
		return "No offloading was seen, so nothing can be said of waste." + unseen
	case unseen != "":
		return "The part that was seen has no waste worth fixing." + unseen
	case r.Filter != nil:
		return "The part that the filter selects has no waste worth fixing."
	}
	return "No waste worth fixing was found."
}
