package cli

import (
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis"
	"omptel/internal/analysis/findings"
	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/profile"
	"omptel/internal/text"
)

func parseKinds(names []string) (kinds []findings.Kind, err error) {
	for _, name := range names {
		kind, ok := findings.KindNamed(name)
		if !ok {
			return nil, fmt.Errorf("--fail-on: %q is no kind of finding; did you mean %s? The kinds are %s",
				name, text.Nearest(name, findings.KindNames), strings.Join(findings.KindNames, ", "))
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}

// canBeFound refuses a check that could not fail, because a process did not record what it needs.
func canBeFound(kinds []findings.Kind, inputs []input) error {
	for _, kind := range kinds {
		for _, in := range inputs {
			if needed := traceNeeded(kind, in.Facts); needed != "" {
				return fmt.Errorf("--fail-on %s needs a trace %s, which %s is not", kind, needed, in.Path)
			}
		}
	}
	return nil
}

// traceNeeded describes the trace that can show a kind of finding, or is "" if that with these facts can.
func traceNeeded(kind findings.Kind, facts journal.Facts) string {
	switch {
	case kind.IsMistake() && facts.Text("check") != "on":
		return "from omptel run --check"
	case kind == findings.SlowMapper && facts.Text("names") != "1":
		return "with names, as omptel run records them"
	case kind == findings.RoundTrip && facts.Text("hash") == "0":
		return "from omptel run --hash"
	}
	return ""
}

// blindSpots says, by kind, why a trace that has been read could not show such a finding.
type blindSpots map[findings.Kind]string

func (b blindSpots) add(found *analysis.Analysis, p *model.Result) {
	scope := found.Filter.Asked()
	// After an exec the device's memory is gone, whatever the program had yet to free.
	mayHideLeak := !p.IsWhole() && (!p.Replaced || p.Paused)
	for kind := range findings.Kind(len(findings.KindNames)) {
		switch {
		case kind == findings.NoOffload && len(found.Totals.Rows) > 0: // what is missing cannot undo that
		case !p.HasAllOffloading(), kind == findings.Leak && mayHideLeak:
			b[kind] = p.Path + " is not the whole trace of a process that ran to its end"
		case scope.LacksRanks, len(scope.Unreadable) > 0:
			b[kind] = "the run has processes whose journals are missing or cannot be read"
		case kind.IsMistake() && found.Mistakes.CheckedNothing():
			b[kind] = "no mapping of " + p.Path + " could be checked"
		case kind.IsMistake() && found.Mistakes.LeftOut():
			b[kind] = "some mappings of " + p.Path + " could not be checked"
		}
	}
}

// failOn sets the status. A minor finding fails nothing.
// It is an error if no kind fails, and one of them could not have been found.
func (a *app) failOn(kinds []findings.Kind, view reportData) (err error) {
	for _, kind := range slices.Compact(slices.Sorted(slices.Values(kinds))) {
		if slices.ContainsFunc(view.Findings, func(f *profile.Finding) bool { return f.Kind == kind && !f.Minor }) {
			a.say("failing because of --fail-on %s", kind)
			a.exit.Status = statusFailed
		} else if why := view.blindSpots[kind]; why != "" {
			err = fmt.Errorf("--fail-on %s cannot be judged: %s", kind, why)
		}
	}
	if a.exit.Status == statusFailed {
		return nil
	}
	return err
}
