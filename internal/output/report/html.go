package report

import (
	"cmp"
	"embed"
	"html/template"
	"io"
	"slices"

	"omptel/internal/output/timeline"
	"omptel/internal/text"
)

//go:embed page
var pageFiles embed.FS

// WriteHTML writes one page that needs no other file and no network.
func (r *Report) WriteHTML(w io.Writer) error {
	const mostSites, mostFindings, mostWarnings = 1000, 50, 20
	page, err := template.ParseFS(pageFiles, "page/page.html")
	if err != nil {
		return err
	}
	style, _ := pageFiles.ReadFile("page/page.css")
	script, _ := pageFiles.ReadFile("page/page.js")

	if len(r.timelines) > 0 {
		origin := slices.MinFunc(r.timelines, func(a, b *timeline.Timeline) int { return cmp.Compare(a.Start, b.Start) }).Start
		for _, t := range r.timelines {
			t.Finish(origin)
		}
	}
	notes := slices.Concat(r.troubles(), r.notes(), r.Warnings[:min(len(r.Warnings), mostWarnings)])
	if len(r.timelines) < len(r.Processes) {
		notes = append(notes, "The timeline shows the first "+text.Plural(len(r.timelines), "process")+"; --rank chooses others.")
	}
	type finding struct{ Headline, Remedy string }
	var findings []finding
	shown, hidden := r.importantFindings(mostFindings)
	for _, f := range shown {
		findings = append(findings, finding{f.headline(), f.Remedy})
	}
	sites, more := r.siteTable(mostSites)
	order := make([][]float64, len(sites.Rows)) // what each cell is sorted by; the first two are text
	for i, s := range r.Sites[:len(order)] {
		sites.Rows[i][0] = text.Shorten(sites.Rows[i][0], 160)
		order[i] = s.figures()
	}
	return page.Execute(w, map[string]any{
		"Title": r.title(), "Notes": notes, "Findings": findings, "Hidden": hidden, "More": more,
		"Totals": r.totalsTable().Compact(), "Devices": r.deviceTable().Compact(),
		"Data":  map[string]any{"timelines": r.timelines, "sites": sites, "order": order},
		"Style": template.CSS(style), "Script": template.JS(script),
	})
}

// figures has the values of siteTable's columns.
func (s *Site) figures() []float64 {
	imbalance := 0.0
	if s.Imbalance != nil {
		imbalance = s.Imbalance.Ratio
	}
	return []float64{
		0, 0, float64(s.Count), float64(s.Time), float64(s.KernelTime), float64(s.Waited),
		float64(s.H2D.Bytes), float64(s.D2H.Bytes), s.work.Copies().Bandwidth(), imbalance,
	}
}
