// Package report lays a profile out for people: as text, as Markdown, and as tables for the page.
// It draws no conclusions. It imports profile, and the packages of the types in that.
package report

import (
	"strings"

	"omptel/internal/profile"
	"omptel/internal/text"
)

// View is how much of a report people are shown, and grouped by what.
type View struct {
	Top      int // rows of the main table; 0 is all
	Findings int // likewise of the findings
	By       Grouping
}

// DefaultView is for a terminal.
var DefaultView = View{Top: 15, Findings: 5}

// Grouping makes a table of the top rows, and a sentence on the others. Nil is by site.
type Grouping func(r *profile.Profile, top int) (t *text.Table, more string)

// section is a table, and the sentence below it.
type section struct {
	table *text.Table
	more  string
}

// sections are the tables of a view. That by site has the ranges and MPI's calls too, and the gaps that matter.
func sections(r *profile.Profile, v View) []section {
	const few, fewDevices = 5, 8
	if r.MatchesNothing() {
		return nil
	}
	all := []section{{table: TotalsTable(r)}}
	add := func(t *text.Table, more string) { all = append(all, section{t, more}) }
	if v.By != nil {
		add(v.By(r, v.Top))
	} else {
		add(SiteTable(r, v.Top))
		if len(r.Ranges) > 0 {
			add(RangeTable(r, few))
		}
		if n := r.NotableGaps(); n > 0 {
			add(GapTable(r, min(n, few)))
		}
		if len(r.MPI) > 0 {
			add(MPITable(r, few))
		}
	}
	ranks, more := RankTable(r, v.Top)
	add(ranks, strings.TrimSpace(r.SlowestRank()+" "+more))
	if v.Top > 0 && v.Top <= DefaultView.Top {
		add(deviceTable(r, fewDevices))
	} else {
		add(deviceTable(r, v.Top))
	}
	return all
}
