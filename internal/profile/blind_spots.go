package profile

import (
	"slices"

	"omptel/internal/analysis"
	"omptel/internal/analysis/findings"
	"omptel/internal/model"
)

// BlindSpot says why the run may have had a finding of a kind that the trace does not show, or is "".
// It takes for granted that the trace was recorded with what the kind needs.
func (r *Profile) BlindSpot(kind findings.Kind) string { return r.blindSpots[kind] }

func (r *Profile) addBlindSpots(a *analysis.Analysis, p *model.Result) {
	// After an exec the device's memory is gone, whatever the program had yet to free.
	mayHideLeak := !p.IsWhole() && (!p.Replaced || p.Paused)
	unobserved := a.Mistakes.Unobserved(p)
	for kind := range findings.Kind(len(findings.KindNames())) {
		switch {
		case kind == findings.NoOffload && len(a.Totals.Rows) > 0: // what is missing cannot undo that
		case kind.IsMistake() && unobserved != "":
			r.blindSpots[kind] = unobserved
		case !p.HasAllOffloading(), kind == findings.Leak && mayHideLeak:
			r.blindSpots[kind] = p.Path + " is not the whole trace of a process that ran to its end"
		case r.lacksRanks, len(r.Unreadable) > 0:
			r.blindSpots[kind] = "the run has processes whose journals are missing or cannot be read"
		case kind.IsOfMappings() && hidesMappings(p.SharedMemory):
			r.blindSpots[kind] = "the device of " + p.Path + " used the host's memory in place, so nothing was mapped"
		case a.Findings.Forgot && slices.Contains(findings.OfRepetition, kind):
			r.blindSpots[kind] = p.Path + " has too many distinct arrays to see all repetitions; trace a smaller input"
		case kind.IsMistake() && a.Mistakes.CheckedNothing():
			r.blindSpots[kind] = "no mapping of " + p.Path + " could be checked"
		case kind.IsMistake() && a.Mistakes.LeftOut():
			r.blindSpots[kind] = "some mappings of " + p.Path + " could not be checked"
		}
	}
}
