// Package page writes a report as one HTML page with a timeline. It imports report.
package page

import (
	"cmp"
	"embed"
	"html/template"
	"io"
	"io/fs"
	"slices"

	"omptel/internal/output/page/timeline"
	"omptel/internal/output/report"
	"omptel/internal/text"
)

//go:embed page.html *.css *.js
var pageFiles embed.FS

// Write writes a page that needs no other file and no network. The timelines
// are those of the report's first processes.
func Write(w io.Writer, r *report.Report, timelines []*timeline.Timeline) error {
	const mostSites, mostFindings, mostWarnings = 1000, 50, 20
	page, err := template.ParseFS(pageFiles, "page.html")
	if err != nil {
		return err
	}

	if len(timelines) > 0 {
		origin := slices.MinFunc(timelines, func(a, b *timeline.Timeline) int { return cmp.Compare(a.Start, b.Start) }).Start
		for i, t := range timelines {
			t.Finish(r.Processes[i].Name(), origin)
		}
	}
	notes := slices.Concat(r.Troubles(), r.Notes(), r.Warnings[:min(len(r.Warnings), mostWarnings)])
	if len(timelines) < len(r.Processes) {
		notes = append(notes, "The timeline shows the first "+text.Plural(len(timelines), "process")+"; --rank chooses others.")
	}
	findings, hidden := r.Advice(mostFindings)
	sites, more := r.SiteTable(mostSites)
	order := make([][]float64, len(sites.Rows)) // what each cell is sorted by; the first two are text
	for i, s := range r.Sites[:len(order)] {
		sites.Rows[i][0] = text.Shorten(sites.Rows[i][0], 160)
		order[i] = s.Figures()
	}
	return page.Execute(w, map[string]any{
		"Title": r.Title(), "Notes": notes, "Findings": findings, "Hidden": hidden, "More": more,
		"Views": views(r), "Totals": r.TotalsTable().Compact(), "Devices": r.DeviceTable().Compact(),
		"Data":    map[string]any{"timelines": timelines, "sites": sites, "order": order},
		"Style":   template.CSS(joined("page.css") + joined("timeline*.css")),
		"Scripts": []template.JS{template.JS(joined("timeline?*.js") + joined("timeline.js")), template.JS(joined("page.js"))},
	})
}

// view is one of the page's further tables.
type view struct {
	Title, More string
	Table       *text.Table
}

func views(r *report.Report) (all []view) {
	const mostRows, longest = 100, 160
	for _, v := range []struct {
		title string
		table report.Grouping
		empty bool
	}{
		{"Callers", (*report.Report).CallerTable, !slices.ContainsFunc(r.Callers, func(c *report.Caller) bool { return len(c.Stack) > 0 })},
		{"Ranges", (*report.Report).RangeTable, len(r.Ranges) == 0},
		{"Gaps", (*report.Report).GapTable, len(r.Gaps) == 0},
		{"Variables", (*report.Report).VariableTable, len(r.Variables) == 0},
	} {
		if v.empty {
			continue
		}
		table, more := v.table(r, mostRows)
		for _, row := range table.Rows {
			row[0] = text.Shorten(row[0], longest)
		}
		all = append(all, view{v.title, more, table.Compact()})
	}
	return all
}

// joined returns the embedded files that match a pattern, in the order of their names.
func joined(pattern string) (all string) {
	names, _ := fs.Glob(pageFiles, pattern)
	for _, name := range names {
		content, _ := pageFiles.ReadFile(name)
		all += string(content)
	}
	return all
}
