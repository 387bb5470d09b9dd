package report

import (
	"strings"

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
type Grouping func(r *Report, top int) (t *text.Table, more string)

// Advice is one entry of what a report leads with.
type Advice struct{ Headline, Remedy string }

// Advice returns what matters most: mistakes, gaps, and then waste. It has at most so many causes
// of findings, or with 0 all. The remark says what it left out, and how it estimates.
func (r *Report) Advice(most int) (advice []Advice, remark string) {
	shown, gaps := firstRows(r.causes, most), r.leadingGaps()
	left, estimated := len(r.Findings), false
	addGaps := func() {
		for _, g := range gaps {
			advice = append(advice, r.gapAdvice(g))
		}
		gaps = nil
	}
	for _, c := range shown {
		if c.leaders[0].urgency() == 0 {
			addGaps()
		}
		advice = append(advice, r.causeAdvice(c))
		left, estimated = left-len(c.leaders)-len(c.others), estimated || c.isEstimated()
	}
	addGaps()
	switch {
	case len(shown) < len(r.causes):
		remark = text.Plural(len(r.causes)-len(shown), "more finding") + "; --top 0 shows all."
	case left > 0:
		remark = "--format json has " + text.Plural(left, "smaller finding") + "."
	}
	if estimated {
		remark = strings.TrimSpace("Estimates are for a GPU behind a link of " + r.Link.Describe() +
			", and are not a part of this run's time; --link sets another link. " + remark)
	}
	return advice, remark
}

// section is a table, and the sentence below it.
type section struct {
	table *text.Table
	more  string
}

// sections are the tables of a view. That by site has the ranges too, and the gaps that matter.
func (r *Report) sections(v View) []section {
	const few, fewDevices = 5, 8
	if r.matchesNothing() {
		return nil
	}
	all := []section{{table: r.TotalsTable()}}
	add := func(t *text.Table, more string) { all = append(all, section{t, more}) }
	if v.By != nil {
		add(v.By(r, v.Top))
	} else {
		add(r.SiteTable(v.Top))
		if len(r.Ranges) > 0 {
			add(r.RangeTable(few))
		}
		if n := r.notableGaps(); n > 0 {
			add(r.GapTable(min(n, few)))
		}
	}
	ranks, more := r.RankTable(v.Top)
	add(ranks, strings.TrimSpace(r.SlowestRank()+" "+more))
	if v.Top > 0 && v.Top <= DefaultView.Top {
		add(r.topDevices(fewDevices))
	} else {
		add(r.topDevices(v.Top))
	}
	return all
}
