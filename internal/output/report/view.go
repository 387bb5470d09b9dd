package report

import "omptel/internal/text"

// View is how much of a report people are shown, and grouped by what.
type View struct {
	Top int // rows of the main table; 0 is all
	By  Grouping
}

// Grouping makes a table of the top rows, and a sentence on the others. Nil is by site.
type Grouping func(r *Report, top int) (t *text.Table, more string)

// Advice is one entry of what a report leads with.
type Advice struct{ Headline, Remedy string }

// Advice returns what matters most, with at most so many findings, and says what it left out.
func (r *Report) Advice(most int) (advice []Advice, hidden string) {
	for _, g := range r.leadingGaps() {
		advice = append(advice, r.gapAdvice(g))
	}
	findings, hidden := r.ImportantFindings(most)
	for _, f := range findings {
		advice = append(advice, Advice{f.Headline(), f.Remedy})
	}
	return advice, hidden
}

// section is a table, and the sentence below it.
type section struct {
	table *text.Table
	more  string
}

// sections are the tables of a view. That by site has the ranges too, and the gaps that matter.
func (r *Report) sections(v View) []section {
	const few = 5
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
	return append(all, section{table: r.DeviceTable()})
}
