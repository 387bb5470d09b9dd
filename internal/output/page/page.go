// Package page writes a profile as one HTML page with a timeline. It imports profile and report.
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
	"omptel/internal/profile"
	"omptel/internal/profile/prose"
	"omptel/internal/text"
)

//go:embed *.html *.css *.js
var pageFiles embed.FS

// DefaultView is how much a page has unless --top says otherwise.
var DefaultView = report.View{Top: 500, Findings: 50}

// Write writes a page that needs no other file and no network. The timelines are those of some of
// its processes. The command is the one that makes this report, without the flags for its form and its times.
func Write(w io.Writer, r *profile.Profile, timelines []*timeline.Timeline, view report.View, command string) error {
	const mostShares = 6
	known := newPlaces(r.Stacks())
	page, err := template.New("page.html").Funcs(template.FuncMap{
		"place": known.of, "ids": known.ids, "lower": strings.ToLower, "line": text.Line,
		"timeOf": report.ShareCell, "join": strings.Join,
		"moment":  func(moments []profile.Moment) string { return momentOf(moments, timelines) },
		"next":    func(i int) int { return i + 1 },
		"percent": func(part, whole int64) int { return int(100 * float64(part) / float64(whole)) },
	}).ParseFS(pageFiles, "page.html")
	if err != nil {
		return err
	}

	for _, p := range r.Processes {
		if i := timelineOf(p, timelines); i >= 0 {
			timelines[i].Name = p.Name()
		}
	}
	timeline.Pack(timelines)
	undrawn := ""
	if len(timelines) < len(r.Processes) {
		undrawn = fmt.Sprintf("The timeline shows %d of %d processes; --rank chooses others.",
			len(timelines), len(r.Processes))
	}
	advice, hidden := r.Advice(view.Findings)
	var findings []finding
	for _, a := range advice {
		findings = append(findings, known.finding(a))
	}
	var sheets []sheet
	for _, s := range report.Sheets(r, view.Top) {
		sheets = append(sheets, compact(s))
	}
	shares, smaller := r.Shares(mostShares)
	return page.Execute(w, map[string]any{
		"Title": r.Title(), "Alerts": alerts(r, known), "Notes": r.Notes(), "Undrawn": undrawn,
		"Findings": findings, "Hidden": hidden, "Verdict": r.NoFindings(),
		"Shares": shares, "SharesRemark": smaller, "Slowest": r.SlowestRank(), "Ranks": r.Ranks,
		"Sheets": sheets, "Totals": report.TotalsTable(r).Compact(),
		// The template comes to the data last, when known has every place that it has asked for.
		"Data":  map[string]any{"timelines": timelines, "command": command, "source": known},
		"Style": template.CSS(joined("page.css", "timeline*.css")),
		"Scripts": []template.JS{
			template.JS(joined("timeline?*.js", "timeline.js")), template.JS(joined("page_*.js", "page.js")),
		},
	})
}

func timelineOf(p *profile.Process, timelines []*timeline.Timeline) int {
	return slices.IndexFunc(timelines, func(t *timeline.Timeline) bool { return t.Journal == p.Journal })
}

// momentOf is the first moment in a process that is drawn, as a TimelineMoment of timeline_highlight.js in JSON.
func momentOf(moments []profile.Moment, timelines []*timeline.Timeline) string {
	for _, m := range moments {
		if i := timelineOf(m.Process, timelines); i >= 0 {
			offset := timelines[i].Offset
			return fmt.Sprintf(`{"process":%d,"from":%d,"to":%d}`, i, offset+m.From, offset+m.To)
		}
	}
	return fmt.Sprintf(`{"rank":%d}`, moments[0].Process.Rank)
}

// alerts are what a reader must know before anything else.
func alerts(r *profile.Profile, known *places) (all [][]piece) {
	const mostWarnings = 10
	say := func(lines ...string) {
		for _, line := range lines {
			all = append(all, known.pieces(prose.Of(line)))
		}
	}
	say(r.Status()...)
	for _, line := range r.Troubles() {
		all = append(all, known.pieces(line))
	}
	say(profile.Top(r.Warnings, mostWarnings)...)
	if n := len(r.Warnings) - mostWarnings; n > 0 {
		say("--format json has " + text.Plural(n, "more warning") + ".")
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
		filled := slices.IndexFunc(s.Rows, func(row report.Row) bool {
			return row.Cells[i].Text != "" || len(row.Cells[i].Sites) > 0
		})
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
