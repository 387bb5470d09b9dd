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

// allMistakes stands in --fail-on for each kind of mistake that the trace can show.
const allMistakes = "mistakes"

func meansAllMistakes(name string) bool {
	return strings.EqualFold(strings.TrimSpace(name), allMistakes)
}

func parseKinds(names []string) (kinds []findings.Kind, err error) {
	known := append(findings.KindNames(), allMistakes)
	for _, name := range names {
		kind, ok := findings.KindNamed(name)
		if ok {
			kinds = append(kinds, kind)
		} else if !meansAllMistakes(name) {
			return nil, fmt.Errorf("--fail-on: %q is no kind of finding; did you mean %s? The kinds are %s",
				name, text.Nearest(name, known), strings.Join(known, ", "))
		}
	}
	return kinds, nil
}

// canShowMistakes refuses --fail-on mistakes where a process was not checked at all.
func canShowMistakes(inputs []input) error {
	for _, in := range inputs {
		if in.Facts.Text("check") != "on" {
			return fmt.Errorf("--fail-on %s needs a trace from omptel run --accesses or --check, which %s is not",
				allMistakes, in.Path)
		}
	}
	return nil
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
	case kind.Need() == findings.NeedsAccesses && facts.Text("accesses") == "":
		return "from omptel run --accesses"
	case kind.IsMistake() && facts.Text("check") != "on",
		kind.Need() == findings.NeedsFrees && facts.Text("free_shim") != "1" && facts.Text("accesses") == "":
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
		if slices.ContainsFunc(view.Findings, func(f *profile.Finding) bool { return f.IsOf(kind) && !f.Minor }) {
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
