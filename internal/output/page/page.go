// Package page writes a report as one HTML page with a timeline. It imports report.
//
// page.html renders the findings and the tables, and marks each entry with the sites, the variable or the range
// that it is about. The scripts page*.js connect the entries by those marks, and timeline*.js draw the spans.
package page

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"slices"
	"strings"

	"omptel/internal/output/page/timeline"
	"omptel/internal/output/report"
	"omptel/internal/text"
)

//go:embed page.html *.css *.js
var pageFiles embed.FS

// DefaultView is how much a page has unless --top says otherwise.
var DefaultView = report.View{Top: 500, Findings: 50}

// Write writes a page that needs no other file and no network. The timelines are those of the report's
// first processes. The command is the one that makes this report, without the flags for its form and its times.
func Write(w io.Writer, r *report.Report, timelines []*timeline.Timeline, view report.View, command string) error {
	const mostShares = 6
	known := newPlaces(r.Stacks())
	page, err := template.New("page.html").Funcs(template.FuncMap{
		"place": known.of, "ids": known.ids, "lower": strings.ToLower, "line": text.Line,
		"next":    func(i int) int { return i + 1 },
		"percent": func(part, whole float64) int { return int(100 * part / whole) },
	}).ParseFS(pageFiles, "page.html")
	if err != nil {
		return err
	}

	for i, t := range timelines {
		t.Name = r.Processes[i].Name()
	}
	timeline.Pack(timelines)
	undrawn := ""
	if len(timelines) < len(r.Processes) {
		undrawn = fmt.Sprintf("The timeline shows the first %d of %d processes; --rank chooses others.", len(timelines), len(r.Processes))
	}
	advice, hidden := r.Advice(view.Findings)
	var findings []finding
	for _, a := range advice {
		findings = append(findings, known.finding(a))
	}
	var sheets []sheet
	for _, s := range r.Sheets(view.Top) {
		sheets = append(sheets, compact(s))
	}
	shares, smaller := r.Shares(mostShares)
	if len(r.Processes) == 1 && r.Totals.RegionTime > r.Processes[0].InRegions {
		smaller = strings.TrimSpace("Regions overlap, so their times are summed and can exceed the run's. " + smaller)
	}
	return page.Execute(w, map[string]any{
		"Title": r.Title(), "Alerts": alerts(r, known), "Notes": r.Notes(), "Undrawn": undrawn,
		"Findings": findings, "Hidden": hidden, "Verdict": r.NoFindings(),
		"Shares": shares, "SharesRemark": smaller, "Slowest": r.SlowestRank(), "Ranks": r.Ranks,
		"Sheets": sheets, "Totals": r.TotalsTable().Compact(),
		// The template comes to the data last, when known has every place that it has asked for.
		"Data":    map[string]any{"timelines": timelines, "command": command, "source": known},
		"Style":   template.CSS(joined("page.css", "timeline*.css")),
		"Scripts": []template.JS{template.JS(joined("timeline?*.js", "timeline.js")), template.JS(joined("page_*.js", "page.js"))},
	})
}

// alerts are what a reader must know before anything else.
func alerts(r *report.Report, known *places) (all [][]piece) {
	const mostWarnings = 10
	lines := slices.Concat(r.Status(), r.Troubles(), r.Warnings[:min(len(r.Warnings), mostWarnings)])
	if n := len(r.Warnings) - mostWarnings; n > 0 {
		lines = append(lines, "--format json has "+text.Plural(n, "more warning")+".")
	}
	for _, line := range lines {
		all = append(all, known.sentence(line))
	}
	return all
}

// sheet is a report.Sheet without its empty columns.
type sheet struct {
	Name, More string
	Columns    []column
	Rows       []report.Row
}

type column struct {
	Title              string
	IsFigure, IsSorted bool
}

func compact(s *report.Sheet) sheet {
	out := sheet{Name: s.Name, More: s.More}
	for _, row := range s.Rows {
		out.Rows = append(out.Rows, report.Row{Subject: row.Subject})
	}
	for i, title := range s.Columns {
		filled := slices.IndexFunc(s.Rows, func(row report.Row) bool { return row.Cells[i].Text != "" || len(row.Cells[i].Sites) > 0 })
		if filled < 0 {
			continue
		}
		out.Columns = append(out.Columns, column{title, s.Rows[filled].Cells[i].IsFigure, title == s.SortedBy})
		for n, row := range s.Rows {
			out.Rows[n].Cells = append(out.Rows[n].Cells, row.Cells[i])
		}
	}
	return out
}

// joined returns the embedded files that match each pattern, in the order of their names.
func joined(patterns ...string) string {
	var all strings.Builder
	for _, pattern := range patterns {
		names, _ := fs.Glob(pageFiles, pattern)
		for _, name := range names {
			content, _ := pageFiles.ReadFile(name)
			all.Write(content)
		}
	}
	return all.String()
}
