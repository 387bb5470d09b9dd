package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis"
	"omptel/internal/model"
	"omptel/internal/text"
)

// Check is what run --check or run --accesses has looked at. A report has none for other runs.
// Checking slows a run unevenly, so a report that has one gives no advice on time.
type Check struct {
	Mappings uint64 `json:"mappings"`
	Accesses bool   `json:"accesses,omitempty"` // a process was observed
	// These are the run's lower bound. They are nil unless the report has all of a run that was observed whole.
	NeededH2D *uint64 `json:"needed_h2d_bytes,omitempty"`
	NeededD2H *uint64 `json:"needed_d2h_bytes,omitempty"`
	Note      string  `json:"note"`

	neededH2D, neededD2H uint64
	restores             []string // each with its array and its place
	unobserved           string   // why --accesses has not seen all of a process
}

func (r *Profile) addCheck(a *analysis.Analysis, p *model.Result) {
	if p.Facts.Text("check") != "on" {
		return
	}
	if r.Check == nil {
		r.Check = new(Check)
	}
	c := r.Check
	c.Mappings += a.Mistakes.Mappings
	c.unobserved = cmp.Or(c.unobserved, a.Mistakes.Unobserved(p))
	if p.Facts.Text("accesses") == "on" {
		c.Accesses = true
		c.Mappings += a.Mistakes.Allocations
		c.neededH2D += a.Mistakes.NeededH2D
		c.neededD2H += a.Mistakes.NeededD2H
		for _, restore := range a.Mistakes.Restores {
			c.restores = append(c.restores, cmp.Or(restore.Name, "an array")+" at "+restore.At.Where())
		}
	}
}

// HasLowerBound reports whether the report can say which bytes had to be copied.
func (r *Profile) HasLowerBound() bool {
	return r.Check != nil && r.Check.Accesses && r.Check.unobserved == "" && !r.narrowed && len(r.Unseen) == 0
}

func (r *Profile) finishCheck() {
	c := r.Check
	if c == nil {
		return
	}
	const slows = " It slows the run, so take no times from this report."
	mappings := text.Plural(c.Mappings, "mapping")
	switch {
	case c.unobserved != "":
		c.Note = c.unobserved + ". So this report may lack mistakes."
	case c.Accesses:
		c.Note = "--accesses followed the reads and writes of " + mappings + r.noMistakes("no mistake") + "." +
			c.restoreNote() + r.lowerBound() + slows
	default:
		c.Note = "--check looked for mapping mistakes in " + mappings +
			r.noMistakes("none") + ". It sees copies, and not reads or writes. " +
			"So it cannot see the host read a result that was never copied back, " +
			"nor a kernel read memory that nothing set or go outside what is mapped; " +
			"run --accesses finds those, with a build for the host plugin." + slows
	}
	if len(r.Sites) > 0 && !slices.ContainsFunc(r.Sites, func(s *Site) bool { return s.File != "" }) {
		c.Note += " For lines and names, build with -g."
	}
}

// noMistakes goes on with a sentence, if the report has none.
func (r *Profile) noMistakes(none string) string {
	switch {
	case slices.ContainsFunc(r.Findings, func(f *Finding) bool { return f.Kind.IsMistake() }), len(r.ignored) > 0:
		return ""
	case len(r.Unseen) > 0 || r.Filter != nil:
		return ", and found " + none + " in the part of the run that this report has"
	}
	return ", and found " + none
}

func (c *Check) restoreNote() string {
	const most = 4
	slices.Sort(c.restores)
	shown := slices.Compact(c.restores)
	if len(shown) == 0 {
		return ""
	}
	if len(shown) > most {
		shown = append(shown[:most], fmt.Sprint(len(shown)-most, " more"))
	}
	return " A copy replaces what a kernel wrote by the host's older values, and a kernel reads those: " +
		strings.Join(shown, ", ") + ". If that is no deliberate restore, a copy back is missing before it."
}

func (r *Profile) lowerBound() string {
	c := r.Check
	if !r.HasLowerBound() {
		return ""
	}
	c.NeededH2D, c.NeededD2H = &c.neededH2D, &c.neededD2H
	moved, needed := r.Totals.H2D.Bytes+r.Totals.D2H.Bytes, c.neededH2D+c.neededD2H
	if moved < needed {
		return fmt.Sprintf(" The run moved %s, and its reads needed %s (see --by array).",
			text.Bytes(moved), text.Bytes(needed))
	}
	return fmt.Sprintf(" The run moved %s; the lower bound, of bytes that the other side read, is %s (see --by array).",
		text.Bytes(moved), text.Bytes(needed))
}

// ignoredNote is "" without --ignore.
func (r *Profile) ignoredNote() string {
	switch {
	case len(r.ignoring) == 0:
		return ""
	case len(r.ignored) == 0:
		return "--ignore matches no finding."
	}
	return "--ignore has left out " + text.Plural(len(r.ignored), "finding") + "."
}
