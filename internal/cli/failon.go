package cli

import (
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis/findings"
	"omptel/internal/journal"
	"omptel/internal/profile"
	"omptel/internal/text"
)

func parseKinds(names []string) (kinds []findings.Kind, err error) {
	for _, name := range names {
		kind, ok := findings.KindNamed(name)
		if !ok {
			return nil, fmt.Errorf("--fail-on: %q is no kind of finding; did you mean %s? The kinds are %s",
				name, text.Nearest(name, findings.KindNames()), strings.Join(findings.KindNames(), ", "))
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
	case kind.Need() == findings.NeedsCheck && facts.Text("check") != "on":
		return "from omptel run --check"
	case kind.Need() == findings.NeedsNames && facts.Text("names") != "1":
		return "with names, as omptel run records them"
	case kind.Need() == findings.NeedsHashes && facts.Text("hash") == "0":
		return "from omptel run --hash"
	}
	return ""
}

// failOn sets the status. A minor finding fails nothing.
// It is an error if no kind fails, and one of them could not have been found.
func (a *app) failOn(kinds []findings.Kind, view reportData) (err error) {
	for _, kind := range slices.Compact(slices.Sorted(slices.Values(kinds))) {
		if slices.ContainsFunc(view.Findings, func(f *profile.Finding) bool { return f.Kind == kind && !f.Minor }) {
			a.say("failing because of --fail-on %s", kind)
			a.exit.Status = statusFailed
		} else if why := view.BlindSpot(kind); why != "" {
			err = fmt.Errorf("--fail-on %s cannot be judged: %s", kind, why)
		}
	}
	if a.exit.Status == statusFailed {
		return nil
	}
	return err
}
