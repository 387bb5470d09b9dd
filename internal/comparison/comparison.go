// Package comparison sets two runs side by side, for omptel compare. It gives no verdict.
// It imports profile, and pairs sites as the gate does.
package comparison

import (
	"cmp"
	"fmt"
	"slices"

	"omptel/internal/analysis/findings"
	"omptel/internal/profile"
)

// Schema is the version of the JSON form. Fields are only ever added.
const Schema = 1

// Run is one side's input.
type Run struct {
	Path        string
	Repetitions []*profile.Profile // at least one
	// Lacks says with what it would have had to be recorded to show a kind of finding, or is "".
	Lacks func(findings.Kind) string
}

// Comparison is what changed. docs/json.md describes its JSON form.
type Comparison struct {
	Schema    int   `json:"schema"`
	Before    *Side `json:"before"`
	After     *Side `json:"after"`
	Whole     *Row  `json:"totals"` // the wall time of the longest process, and the work of all
	InRegions *Row  `json:"regions"`
	InKernels *Row  `json:"kernels"`

	Sites []*Row `json:"sites"`
	By    string `json:"by"`
	Rows  []*Row `json:"rows,omitempty"` // unless By is site
	Ranks []*Row `json:"ranks"`          // in their order; a rank's time is that in target regions
	// A finding of one side is in neither list if the other could not have shown it.
	Came  []*profile.Finding `json:"findings_came"`
	Went  []*profile.Finding `json:"findings_went"`
	Notes []string           `json:"notes"`
}

// Side describes one of the two.
type Side struct {
	Path        string   `json:"path"`
	Runs        []string `json:"runs"`
	Repetitions int      `json:"repetitions"`
	Ranks       int      `json:"ranks"`   // 1 where there are none
	Devices     []string `json:"devices"` // their types
	Timing      Timing   `json:"timing"`
	PeakBytes   uint64   `json:"peak_bytes"` // of any device

	run Run
}

// Of compares two runs. by is a value of --by, and files are matched by their names relative to root, if that is given.
func Of(before, after Run, by, root string) *Comparison {
	c := &Comparison{Schema: Schema, Before: sideOf(before), After: sideOf(after), By: by, Notes: []string{}}
	sites := pairSites(before, after, root)
	whole := c.rows(wholeEntries)
	c.Whole, c.InRegions, c.InKernels = whole[0], whole[1], whole[2]
	c.Sites = byChange(c.rows(sites.siteEntries))
	sites.markGuessed(c.Sites)
	c.Ranks = c.rows(rankEntries)
	if list := sites.grouping(by, c); list != nil {
		c.Rows = byChange(c.rows(list))
	}
	if c.RanksDiffer() {
		c.addPerRank(slices.Concat(c.Sites, c.Rows))
	}
	c.Came, c.Went = c.onlyIn(c.After, c.Before, sites), c.onlyIn(c.Before, c.After, sites)
	c.addNotes()
	return c
}

// Main returns the rows that --by asks for.
func (c *Comparison) Main() []*Row {
	if c.By == bySite {
		return c.Sites
	}
	return c.Rows
}

func sideOf(run Run) *Side {
	s := &Side{Path: run.Path, run: run, Repetitions: len(run.Repetitions), Ranks: 1, Devices: []string{}}
	for _, r := range run.Repetitions {
		s.Runs = append(s.Runs, r.Runs...)
		s.Ranks = max(s.Ranks, len(r.Ranks))
		for _, d := range r.Devices {
			s.Devices = append(s.Devices, d.Type)
			s.PeakBytes = max(s.PeakBytes, d.PeakBytes)
		}
	}
	s.Devices = slices.Compact(slices.Sorted(slices.Values(s.Devices)))
	s.Timing = timingOf(s)
	return s
}

// byChange puts the largest change of time first.
func byChange(rows []*Row) []*Row {
	magnitude := func(n int64) int64 { return max(n, -n) }
	slices.SortStableFunc(rows, func(a, b *Row) int {
		return cmp.Or(cmp.Compare(magnitude(b.Change), magnitude(a.Change)),
			cmp.Compare(magnitude(b.BytesChange), magnitude(a.BytesChange)))
	})
	return rows
}

// Partners returns, as patterns for --site, the sites of each whole run whose partners a part of the other has.
// A line's number means another site in each run, so a filter alone would pair the wrong ones.
func Partners(wholes, parts [2]Run, root string) (patterns [2][]string) {
	sites := pairSites(wholes[0], wholes[1], root)
	var chosen [2]map[int]bool
	for i, part := range parts {
		chosen[i] = map[int]bool{}
		for _, s := range part.Repetitions[0].Sites {
			chosen[i][sites.numbers[wholes[i].Repetitions[0]].byKey[s.Row.Key.ID()]] = true
		}
	}
	for i, whole := range wholes {
		for _, e := range sites.siteEntries(whole.Repetitions[0]) {
			if number := e.key.(int); chosen[1-i][number] && !chosen[i][number] && e.source.Line > 0 {
				patterns[i] = append(patterns[i], fmt.Sprint(e.source.File, ":", e.source.Line))
			}
		}
	}
	return patterns
}
